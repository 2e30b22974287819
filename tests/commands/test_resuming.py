"""A resumed run keeps its id, training on is kept, and a command that does nothing says so."""

import re
from pathlib import Path

import pytest

from microgpt_tui.plan import Plan
from microgpt_tui.storage import checkpoint, saves
from microgpt_tui.storage.autosave import Autosave
from tests.support import FIXTURES, command, plan_of, refusal
from tests.ui.driving import dashboard

FILE = Path("run.safetensors")


def train(*words):
    """Run `train`, and return what it said on stderr."""
    result = command("train", "--quiet", *words)
    assert result.returncode == 0, result.stderr
    return result.stderr


def held(step=20):
    """Return the autosave of a run that a dashboard has open."""
    snapshot = plan_of(steps=60).start().seek(step)
    autosave = Autosave(snapshot, is_dashboard=True)
    autosave.save(snapshot)
    return autosave


def steps_by_id():
    return {saves.short_id(path): checkpoint.read(path).step for path in saves.own_files()}


def id_in(said):
    return re.search(r"its id is (\S+)", said)[1]


def test_a_run_that_the_first_release_saved_keeps_its_file_and_id():
    saves.private_folder(saves.RUNS)
    saves.own_file("run-85db82c2df").write_bytes((FIXTURES / "version-1-autosave.safetensors").read_bytes())
    assert id_in(train("--resume")) == "85db82"
    assert steps_by_id() == {"85db82": 60}


@pytest.mark.parametrize("flags", [[], ["--save", FILE]])
def test_the_second_of_two_like_runs_keeps_its_id(flags):
    names = [saves.short_id(autosave.path) for autosave in [held(10), held(20)]]
    train("--resume", names[1], *flags)
    assert steps_by_id() == {names[0]: 10, names[1]: 60}


async def test_a_dashboard_keeps_the_id_of_a_resumed_run_and_gives_a_fork_another():
    second = [autosave.path for autosave in [held(10), held(20)]][1]
    async with dashboard(Plan.resume(second, {})) as user:
        await user.go_to(30)
    assert [saved.path for saved in user.worker.stop_and_save()] == [second]
    async with dashboard(Plan.resume(second, {"lr": 0.1})) as user:
        await user.go_to(40)
    user.worker.stop_and_save()
    assert sorted(steps_by_id().values()) == [10, 30, 40]


async def test_a_run_that_is_open_in_a_dashboard_goes_on_as_a_copy():
    autosave = held()
    name = saves.short_id(autosave.path)
    refused = command("train", "--resume", name, "--handed-over")
    assert refused.returncode == 1 and "taken its file" in refused.stderr
    assert f"goes on as a copy, {name}-2" in train("--resume", name)
    assert steps_by_id() == {name: 20, f"{name}-2": 60}
    async with dashboard(Plan.resume(autosave.path, {})) as user:
        await user.until(f"goes on as a copy, {name}-2")


def test_training_on_is_kept_under_a_new_id_however_short_it_is():
    train("--steps", 200, "--save", FILE)
    before = FILE.read_bytes()
    first = id_in(train("--resume", FILE, "--steps", 260))
    second = id_in(train("--resume", first, "--steps", 261))
    assert steps_by_id() == {first: 260, second: 261}
    assert FILE.read_bytes() == before


def test_going_on_from_a_file_is_kept_too():
    saves.save(plan_of(steps=60).start().seek(20), FILE)
    name = id_in(train("--resume", FILE))
    assert steps_by_id() == {name: 60}


@pytest.mark.parametrize("flags", [[], ["--steps", 50], ["--lr", 0.01]])
def test_with_nothing_to_train_it_says_so_and_saves_nothing(flags):
    train("--steps", 50, "--save", FILE)
    before = FILE.stat().st_ino
    said = train("--resume", FILE, "--save", FILE, *flags)
    assert "nothing to train" in said and "saved" not in said
    assert FILE.stat().st_ino == before
    assert "saved to copy" in train("--resume", FILE, "--save", "copy", *flags)


def forked(start, step):
    """Save, at `step`, a fork that changes the rate and the batch at step 10 and ends at step 100."""
    fork = plan_of(**start).start().fork(10, {"lr": 0.003, "batch_size": 4, "steps": 100})
    saves.save(fork.seek(step), FILE)
    return fork.schedule


@pytest.mark.parametrize("step", [30, 100])
@pytest.mark.parametrize("start", [{}, {"steps": 50}])
@pytest.mark.parametrize(("flag", "field", "value"), [("--lr", "lr", 0.01), ("--batch-size", "batch_size", 1)])
def test_going_back_to_a_value_of_step_0_is_a_fork(start, step, flag, field, value):
    forked(start, step)
    train("--resume", FILE, flag, value, "--save", FILE)
    saved = checkpoint.read(FILE)
    last = saved.schedule.segments[-1]
    assert (last.first_step, getattr(last, field)) == (step, value) and saved.step > step


@pytest.mark.parametrize("step", [30, 70, 100])
@pytest.mark.parametrize(
    ("start", "flags"),
    [
        ({"steps": 50, "lr": 0.01, "batch_size": 1}, "--steps 50 --lr 0.01 --batch-size 1"),
        ({"steps": 50, "preset": "small"}, "--steps 50 --preset small"),
    ],
)
def test_the_command_that_started_a_run_goes_on_with_it(start, flags, step):
    schedule = forked(start, step)
    said = train(*flags.split(), "--resume", FILE, "--save", FILE)
    saved = checkpoint.read(FILE)
    assert (saved.schedule, saved.step) == (schedule, 100)
    assert "stays as it was forked at step 10, with --steps 100" in said


def test_another_preset_is_still_refused():
    forked({}, 30)
    assert "--preset cannot change" in refusal("train", "--resume", FILE, "--preset", "small")
