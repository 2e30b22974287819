"""The worker through its commands and its status alone."""

import dataclasses
import gc
import threading
import time
import weakref

import pytest

from microgpt_tui.model.model import Model, built_in
from microgpt_tui.plan import Plan
from microgpt_tui.storage import checkpoint, holders, saves
from microgpt_tui.storage.autosave import Autosave
from microgpt_tui.training.run import Run
from microgpt_tui.worker import pace, playhead
from microgpt_tui.worker.commands import (
    ChangePace,
    DropRun,
    Follow,
    Fork,
    Move,
    Open,
    Play,
    Prepare,
    Reload,
    Seek,
    SeekNewest,
    Show,
    SwitchRun,
    TogglePlay,
)
from microgpt_tui.worker.run_kind import RunKind
from microgpt_tui.worker.worker import Worker
from tests.model.edits import edited
from tests.support import plan_of


@pytest.fixture
def worker():
    worker = Worker(pace.UNLIMITED)
    worker.start()
    yield worker
    worker.stop()


def after(worker, *commands, resting=True):
    """The status once they have all been carried out."""
    for command in commands:
        worker.send(command)
    end = time.monotonic() + 60
    while not worker.idle or (resting and worker.status.playing):
        assert time.monotonic() < end
        time.sleep(0.001)
    return worker.status


def test_moves_add_up_even_if_they_come_faster_than_the_seeks(worker):
    assert after(worker, Open(plan_of(), play=False), Seek(900), *[Move(-1)] * 50, Move(7)).snapshot.step == 857
    assert after(worker, Move(-5000)).snapshot.step == 0
    assert after(worker, Seek(950), Seek(3), SeekNewest()).snapshot.step in (857, 950)
    assert after(worker, Move(5000)).snapshot.done


def test_playing_stops_at_the_end_and_says_so_when_asked_for_more(worker):
    status = after(worker, Open(plan_of(steps=50), play=False), TogglePlay())
    assert status.snapshot.step == 50 and status.notice is None
    assert "last step" in after(worker, TogglePlay()).notice.text


def test_runs_are_known_by_id_and_switched_at_the_same_step(worker):
    first = after(worker, Open(plan_of(steps=50), play=True)).run
    second = after(worker, Open(plan_of(steps=80, seed=1), play=True)).run
    status = after(worker, Fork(first.id, 20, {"lr": 0.03}))
    assert [run.id for run in status.runs] == [first.id, second.id, status.run.id]
    assert status.run.setup is first.setup and status.run.plan.choices["lr"] == 0.03
    status = after(worker, Seek(30), SwitchRun())
    assert (status.run.id, status.snapshot.step) == (first.id, 30)


def test_a_status_holds_nothing_that_changes(worker):
    def parts(value):
        yield value
        if dataclasses.is_dataclass(value):
            assert value.__dataclass_params__.frozen
            for field in dataclasses.fields(value):
                yield from parts(getattr(value, field.name))
        elif isinstance(value, tuple):
            for item in value:
                yield from parts(item)

    status = after(worker, Open(plan_of(), play=False), Seek(100))
    weights = status.snapshot.state.weights.copy()
    after(worker, Seek(1000))
    assert not any(isinstance(part, Run | Worker | list) for part in parts(status))
    assert status.run.history.last_step == 100 and (status.snapshot.state.weights == weights).all()


def test_a_tours_quick_run_is_trained_whole_and_never_saved(worker):
    plan = plan_of()
    status = after(
        worker, Prepare({plan: range(300)}), Show(plan, 100, play_to=200, pace=pace.UNLIMITED, beside=(), request_id=7)
    )
    assert (status.snapshot.step, status.snapshot.history.last_step, status.request_id) == (200, 1000, 7)
    assert worker.stop_and_save() == []


def test_the_pace_goes_up_and_down_a_ladder(worker):
    plan = plan_of()
    after(worker, Show(plan, 0, play_to=None, pace=20, beside=(), request_id=1))
    assert after(worker, ChangePace(faster=True)).pace == 50
    assert after(worker, ChangePace(faster=False), ChangePace(faster=False)).pace == 10


def test_stopping_saves_each_run_and_the_one_shown_last(worker):
    after(worker, Open(plan_of(steps=50), play=True))
    after(worker, Open(plan_of(steps=80), play=True))
    after(worker, Open(plan_of(steps=90), play=False), SwitchRun(), Seek(20))
    saved = [checkpoint.read(each.path) for each in worker.stop_and_save()]
    assert [(each.step, each.shown_step) for each in saved] == [(80, 80), (50, 20)]


def test_a_run_that_cannot_start_leaves_the_one_before(worker, monkeypatch):
    shown = after(worker, Open(plan_of(), play=False), Seek(5))
    with monkeypatch.context() as patch:
        patch.setattr(Run, "__init__", lambda *_: 1 / 0)
        status = after(worker, Open(plan_of(seed=1), play=True))
    assert "ZeroDivisionError" in status.error and status.run.id == shown.run.id
    status = after(worker, Move(1))
    assert (status.error, status.snapshot.step) == ("", 6)


def test_play_never_cuts_a_long_seek_short(worker, monkeypatch):
    monkeypatch.setattr(playhead, "LONG_SEEK_SECONDS", 0)
    after(worker, Open(plan_of(steps=20_000), play=False), Seek(19_000))
    status = after(worker, Reload(built_in("gelu")), Play())
    assert status.snapshot.done and "at step 19,000" in status.notice.text


def test_a_reload_that_overtakes_another_compares_with_the_run_that_was_shown(worker):
    shown = after(worker, Open(plan_of(steps=20_000), play=True))
    status = after(worker, Reload(built_in("gelu")), Reload(built_in("no-mlp")))
    assert f"at step 20,000: {shown.snapshot.history.evaluations[-1].loss:.3f} →" in status.notice.text


def test_an_edit_that_diverges_says_so_and_the_next_goes_back_to_the_step(worker):
    after(worker, Open(plan_of(), play=False), Seek(400))
    status = after(worker, Reload(Model("log.py", edited(("unit.relu()", "unit.log()")))))
    assert status.snapshot.step == 0 and "but the first loss is out of bounds" in status.notice.text
    assert after(worker, Seek(0), Reload(built_in("gelu"))).snapshot.step == 400
    assert after(worker, Seek(0), Reload(built_in("no-mlp"))).snapshot.step == 0


def test_a_reload_in_a_tour_stops_where_the_stop_does(worker):
    stop = Show(plan_of(), 100, play_to=200, pace=500, beside=(), request_id=1)
    status = after(worker, stop, Reload(built_in("gelu")))
    assert (status.run.setup.model.name, status.snapshot.step) == ("gelu", 200)


def test_a_superseded_run_is_saved_if_the_part_before_its_fork_took_long(worker):
    first = after(worker, Open(plan_of(steps=100, batch_size=2048, precision=64), play=True)).run
    after(worker, Fork(first.id, 100, {"steps": 110, "batch_size": 1}))
    after(worker, Reload(built_in("gelu")))
    after(worker, Reload(built_in("bigram")))
    assert "gelu" in [checkpoint.read(each.path).settings.model for each in worker.stop_and_save()]


def test_a_reload_while_playing_still_compares_the_losses(worker):
    after(worker, Open(plan_of(steps=50_000), play=False), Seek(100))
    status = after(worker, Play(), Reload(built_in("gelu")))
    assert status.snapshot.done and "Held-out loss at step" in status.notice.text


@pytest.fixture
def no_collections():
    """Only counting references may free anything, since a full collection may never come."""
    gc.disable()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(gc, "enable", lambda: None)
        yield
    gc.enable()


def opening(kind):
    if kind == "watched":
        start = plan_of().start().seek(9)
        path = Autosave(start).save(start).path
        return Follow(Plan.resume(path, {}), path)
    return Open(plan_of(**{"long": {"steps": 10**6}, "diverged": {"lr": 1000}}[kind]), play=False)


@pytest.mark.parametrize("kind", ["long", "diverged", "watched"])
def test_a_dropped_run_is_freed_at_once(worker, kind, no_collections):
    status = after(worker, opening(kind), Seek(500))
    run_id = status.run.id
    parts = [weakref.ref(part) for part in (worker._store.find(run_id), status.snapshot.state)]
    del status
    assert len(after(worker, Open(plan_of(seed=1), play=False), DropRun(run_id)).runs) == 1
    end = time.monotonic() + 10  # A watcher's thread ends in its own time.
    while any(part() for part in parts):
        assert time.monotonic() < end
        time.sleep(0.001)


def test_the_first_start_spares_later_collections_and_no_later_start_keeps_garbage(worker, no_collections):
    class Garbage:
        pass

    gc.unfreeze()
    n_loaded = len(gc.get_objects())
    after(worker, Open(plan_of(), play=False))
    garbage = Garbage()
    garbage.cycle = garbage
    is_kept = weakref.ref(garbage)
    del garbage
    after(worker, Open(plan_of(n_embd=24), play=False))
    assert len(gc.get_objects()) < n_loaded / 20
    gc.collect()
    assert not is_kept()


def test_stopping_waits_for_a_slow_step_and_saves_it(worker, monkeypatch):
    after(worker, Open(plan_of(), play=False), Seek(5))
    train = Run._train
    has_begun = threading.Event()

    def slow(run, stop):
        has_begun.set()
        time.sleep(0.2)
        train(run, stop)

    monkeypatch.setattr("microgpt_tui.worker.worker.STOP_SECONDS", 0)
    monkeypatch.setattr(Run, "_train", slow)
    worker.send(Move(1))
    assert has_begun.wait(60)
    [saved] = worker.stop_and_save()
    assert checkpoint.read(saved.path).step == 6


def test_stopping_does_not_wait_for_a_recording_and_no_run_starts_after_it(worker, monkeypatch):
    after(worker, Open(plan_of(), play=False), Seek(5))
    first_snapshot = Plan.first_snapshot
    has_begun = threading.Event()
    may_end = threading.Event()

    def slow(plan, recording):
        has_begun.set()
        may_end.wait(20)
        has_begun.clear()
        return first_snapshot(plan, recording)

    monkeypatch.setattr(Plan, "first_snapshot", slow)
    worker.send(Open(plan_of(seed=1), play=True))
    assert has_begun.wait(60)
    [saved] = worker.stop_and_save()
    assert has_begun.is_set()
    may_end.set()
    worker._thread.join()
    assert saves.own_files() == [saved.path]
    assert not list(holders.record_of(saved.path).parent.parent.iterdir())


def test_quick_reloads_make_way_for_later_ones_but_the_first_version_stays(worker):
    after(worker, Open(plan_of(steps=20), play=True))
    for name in ("gelu", "no-mlp", "bigram", "no-norm", "no-position"):
        status = after(worker, Reload(built_in(name)))
    assert [(run.setup.model.name, run.kind) for run in status.runs] == [
        ("original", RunKind.SUPERSEDED_OWN),
        ("bigram", RunKind.SUPERSEDED_RELOAD),
        ("no-norm", RunKind.SUPERSEDED_RELOAD),
        ("no-position", RunKind.RELOADED),
    ]
    assert len(worker.stop_and_save()) == 1


def test_playing_a_followed_run_keeps_up_with_its_trainer_and_goes_no_further(worker):
    trained = plan_of().start()
    trainer = Autosave(trained.newest)
    path = trainer.save(trained.seek(10)).path

    def heard(condition):
        end = time.monotonic() + 60
        while not (worker.idle and condition(worker.status)):
            assert time.monotonic() < end
            time.sleep(0.001)
        return worker.status

    status = after(worker, Follow(Plan.resume(path, {}), path), resting=False)
    assert (status.run.kind, status.snapshot.step, status.playing) == (RunKind.FOLLOWED, 10, True)
    trainer.save(trained.seek(20))
    assert heard(lambda status: status.snapshot.step == 20).playing
    after(worker, Seek(5))
    trainer.save(trained.seek(30))
    assert heard(lambda status: status.run.history.last_step == 30).snapshot.step == 5
    status = after(worker, SeekNewest(), resting=False)
    assert (status.snapshot.step, status.playing) == (30, True)
    trainer.release()
    assert "has stopped" in heard(lambda status: not status.playing).notice.text
    status = after(worker, Seek(500), TogglePlay())
    assert status.snapshot.step == 30 and "no further" in status.notice.text
    assert worker.stop_and_save() == []
