from dataclasses import replace
from pathlib import Path

import pytest

from microgpt_tui import folders, progress
from microgpt_tui.plan import Plan
from microgpt_tui.probes import past
from microgpt_tui.probes.story import tell_story
from microgpt_tui.storage import saves, stored_states
from microgpt_tui.storage.keeper import Keeper
from microgpt_tui.training import run as runs
from microgpt_tui.training.best import best_weights, setback
from microgpt_tui.training.history import Evaluation, best_of
from microgpt_tui.training.trainer import Trainer
from tests.support import plan_of
from tests.ui.driving import dashboard

PATH = Path("run.safetensors")
SHORT_LIST = "\n".join(plan_of().text.documents[:150])


@pytest.fixture
def kept(monkeypatch):
    monkeypatch.setattr(runs, "QUICK_SECONDS", 0)
    run = plan_of(steps=2000).start()
    Keeper(run, is_watchable=False, is_dashboard=False)
    saves.save(run.seek(2000), PATH)
    return run


@pytest.fixture
def replayed(monkeypatch):
    counts = []
    train = Trainer.train

    def counting(self, stop):
        steps = train(self, stop)
        counts.append(len(steps.losses))
        return steps

    monkeypatch.setattr(Trainer, "train", counting)
    return counts


def stored():
    return sorted((folders.state() / "states").glob("*/*.npy"))


def test_after_a_resume_any_look_back_replays_a_twentieth_at_most(kept, replayed):
    resumed = Plan.resume(PATH, {}).start()
    tell_story(resumed.snapshot(), "ann", 0.5)
    assert 0 < sum(replayed) <= 100
    for step in (1999, 777, 99):
        replayed.clear()
        weights = resumed.seek(step).state.weights
        assert sum(replayed) < 100
        assert (weights == kept.seek(step).state.weights).all()


def test_damaged_states_and_those_of_another_fork_are_not_used(kept):
    fork = kept.fork(999, {"lr": 0.05})
    Keeper(fork, is_watchable=False, is_dashboard=False)
    fork.seek(2000)
    assert len(stored()) == 19 + 10
    for i, path in enumerate(stored()[:3]):
        content = path.read_bytes()
        path.write_bytes([b"", content[:999], content[:-8] + bytes(7) + b"x"][i])
    states = Plan.resume(PATH, {}).start().keyframes.states
    assert len(states) >= 17
    assert all((state.weights == kept.seek(state.step).state.weights).all() for state in states)


def test_the_states_stay_within_their_budgets(kept, monkeypatch):
    size = stored()[0].stat().st_size
    monkeypatch.setattr(stored_states, "RUN_BYTES", 4 * size)
    monkeypatch.setattr(stored_states, "ALL_BYTES", 10 * size)
    other = plan_of(steps=500).start()
    Keeper(other, is_watchable=False, is_dashboard=False)
    assert len(stored_states.load(other.seek(500))) == 4
    assert len(stored()) == 10


def test_a_long_replay_tells_its_progress(monkeypatch):
    saves.save(plan_of(steps=100_000).start(rewindable=False).seek(100_000), PATH)
    monkeypatch.setattr(past, "QUIET_SECONDS", 0)
    seen = []
    replay = Trainer.replay
    monkeypatch.setattr(Trainer, "replay", lambda *args: (seen.append(progress.long_work().share), replay(*args)))
    tell_story(Plan.resume(PATH, {}).start().snapshot(), "ann", 0.5)
    assert seen == sorted(seen)
    assert seen[0] == 0 < 0.5 < seen[-1] < 1
    assert progress.long_work() is None


def test_the_best_is_by_accuracy_first_and_always_on_the_same_cases():
    assert best_of([Evaluation(1, 1.0, 0.5), Evaluation(2, 2.0, 0.9), Evaluation(3, 1.9, 0.9)]).step == 3
    assert best_of([Evaluation(1, 2.0), Evaluation(2, 1.9, part_loss=2.1), Evaluation(3, float("nan"))]).step == 1


def test_the_best_of_a_wound_back_or_forked_run_lies_in_its_own_past():
    run = plan_of(SHORT_LIST, steps=5000).start()
    best = run.seek(5000).best
    assert 0 < best.step < 2500
    early = best_weights(run.seek(best.step - 1))
    assert early.step < best.step
    assert (early.weights == run.seek(early.step).state.weights).all()
    assert run.fork(best.step - 1, {"lr": 0.0}).snapshot().best.step < best.step
    assert (run.fork(4000, {}).seek(5000).best.weights == best.weights).all()


def test_a_setback_within_the_sampling_error_is_not_told(trained):
    end = trained.newest
    last = end.history.evaluations[-1]
    assert 0.005 < last.error < 0.03
    for gap, is_told in ((0.9, False), (1.1, True)):
        better = last._replace(step=500, part_loss=last.loss - gap * last.error)
        assert bool(setback(replace(end, history=replace(end.history, evaluations=(better, last))))) == is_told


async def test_the_dashboard_tells_of_a_setback_marks_the_best_and_goes_there():
    async with dashboard(plan_of(SHORT_LIST, steps=5000)) as user:
        await user.go_to(5000)
        best = user.worker.status.snapshot.best.step
        assert "ended worse than its best" in user.text
        await user.press("b")
        assert f"step {best}/5000" in user.text
        assert f"◆ best, at {best}" in user.text
