import re
from pathlib import Path

import pytest

from microgpt_tui import folders
from microgpt_tui.commands import saved_labels
from microgpt_tui.plan import Plan
from microgpt_tui.storage import checkpoint, saves
from microgpt_tui.storage.autosave import Autosave
from microgpt_tui.storage.checkpoint import Checkpoint
from tests.support import command, plan_of, refusal
from tests.terminal.emulator import Terminal

SHORT_LIST = "\n".join(plan_of().text.documents[:150])


def autosaved(plan, step=5):
    snapshot = plan.start().seek(step)
    return saves.short_id(Autosave(snapshot).save(snapshot).path)


def of_folder(**choices):
    Path("notes").mkdir(exist_ok=True)
    Path("notes/a.txt").write_text("ann\nbo\n")
    return Plan.new({"data": "notes"} | choices)


def copies():
    return list((folders.state() / "data").glob("*.txt"))


def test_ids_work_wherever_a_checkpoint_does():
    name = autosaved(plan_of(model="gelu", steps=9))
    assert re.search(rf"{name} +names +gelu +5/9 +\d\.\d{{3}} +\d+ s +\d+ kB +stopped", command("runs").stdout)
    assert command("sample", name).stdout == command("sample", saves.newest()).stdout != ""
    assert "tanh" in command("model", name).stdout
    assert "step    9" in command("train", "--resume", name).stdout
    assert re.search(rf"{name} .* 9/9 .* finished", command("runs").stdout)
    assert "not training" in refusal("runs", "stop", name)


def test_data_goes_with_the_last_run_that_needs_it():
    first = autosaved(of_folder())
    second = autosaved(of_folder(seed=1))
    command("runs", "remove", first)
    assert len(copies()) == len(saves.own_files()) == 1
    command("runs", "remove", second)
    assert copies() == saves.own_files() == []


def test_data_stays_if_a_checkpoint_elsewhere_or_an_unreadable_run_may_need_it():
    saves.own_file("run-newer").parent.mkdir(parents=True)
    saves.own_file("run-newer").write_text("?")
    command("runs", "remove", autosaved(of_folder()))
    assert "unreadable" in command("runs").stdout
    command("runs", "remove", "newer")
    saves.save(of_folder().start().seek(1), Path("mine.safetensors"))
    command("runs", "remove", autosaved(of_folder()))
    assert saves.own_files() == []
    assert len(copies()) == 1


def test_nothing_outside_the_state_folder_is_removed_and_a_mistake_removes_nothing():
    name = autosaved(plan_of())
    command("train", "--steps", 1, "--save", "mine.safetensors")
    for other in ("mine.safetensors", "../../mine", "nonsense"):
        assert "not the id of a run" in refusal("runs", "remove", name, other)
    assert Path("mine.safetensors").exists()
    assert len(saves.own_files()) == 1


def test_a_run_that_ends_worse_says_so_and_sample_takes_its_best_weights():
    Path("list.txt").write_text(SHORT_LIST)
    result = command("train", "--data", "list.txt", "--steps", 5000, "--save", "run.safetensors")
    step = int(
        re.search(r"ended worse than its best: .* at step ([\d,]+); .* run.safetensors --best", result.stderr)[1]
    )
    saved = checkpoint.read(Path("run.safetensors"))
    assert step == min(saved.evaluations, key=lambda evaluation: evaluation.loss).step
    saves.save(Plan.new({"data": "list.txt", "steps": 5000}).start().seek(step), Path("then.safetensors"))
    best = command("sample", "run.safetensors", "--best").stdout
    assert best == command("sample", "then.safetensors").stdout != command("sample", "run.safetensors").stdout
    assert "worse" not in command("train").stderr
    command("train", "--holdout", 0, "--steps", 1, "--save", "none.safetensors")
    assert "nothing was held out" in refusal("sample", "none.safetensors", "--best")


@pytest.mark.parametrize(
    ("step", "flags", "changes"),
    [
        (100, ["--steps", 300], {"steps": 300, "lr": 0.005}),
        (
            100,
            ["--batch-size", 2, "--weight-decay", 0.1],
            {"steps": 200, "lr": 0.005, "batch_size": 2, "weight_decay": 0.1},
        ),
        (40, ["--lr", 0.02], {"lr": 0.02}),
    ],
)
def test_training_on_is_a_fork(step, flags, changes):
    run = plan_of(steps=100).start()
    saves.save(run.seek(step), Path("run.safetensors"))
    command("train", "--resume", "run.safetensors", *flags, "--save", "on.safetensors")
    fork = run.fork(step, changes).seek(10**6)
    saved = checkpoint.read(Path("on.safetensors"))
    assert saved.schedule == fork.schedule
    assert (saved.state(run.setup.layout).weights == fork.state.weights).all()
    assert "must be more than" in refusal("train", "--resume", "run.safetensors", "--steps", 30)


def test_the_start_of_an_id_will_do_if_it_fits_one_run():
    path = saves.find(autosaved(plan_of()))
    for stem in ("run-abc1230000", "run-abc1230000-2", "run-abd4560000"):
        saves.own_file(stem).write_bytes(path.read_bytes())
    assert [saves.find(given).stem for given in ("abc123", "abc123-", "abd", "abd45600", "abe")] == [
        "run-abc1230000",
        "run-abc1230000-2",
        "run-abd4560000",
        "run-abd4560000",
        "abe",
    ]
    assert saves.find_id("") is None
    assert "abc123-2, abc123, abd456" in refusal("runs", "remove", "ab")
    Path("abd").write_text("a file of mine")
    assert "not the id" in refusal("runs", "remove", "abd")
    assert command("runs", "remove", "abd4").stderr == "removed abd456\n"
    assert len(saves.own_files()) == 3


def test_runs_are_told_apart_by_what_differs():
    def saved(run):
        return Checkpoint.of(run.seek(6))

    run = plan_of(steps=9).start()
    fork = run.fork(3, {"lr": 0.002, "batch_size": 2})
    others = [{"seed": 1}, {"n_embd": 8}, {"data": "reverse", "seed": 2}]
    runs = [
        run,
        fork,
        fork.fork(5, {"steps": 20}),
        run.fork(0, {"lr": 0.03}),
        *(plan_of(**each).start() for each in others),
    ]
    assert saved_labels.differences(list(map(saved, runs))) == [
        "lr 0.01",
        "lr 0.01; from step 3: lr 0.002, batch 2",
        "lr 0.01; from step 3: lr 0.002, batch 2; from step 5: lr 0.002, steps 20",
        "lr 0.03",
        "seed 1",
        "width 8",
        "",
    ]
    edited = [saved(plan_of(content).start()) for content in ("ann\nbo\n", "ann\ncy\n")]
    first, second = saved_labels.differences(edited)
    assert first.startswith("data #") and first != second


@pytest.mark.parametrize("width", [60, 80, 120])
def test_what_differs_is_never_cut_off(width):
    run = plan_of(steps=9).start()
    fork = run.fork(3, {"lr": 0.002, "batch_size": 2}).seek(5)
    Autosave(fork).save(fork)
    with Terminal("runs", size=(width, 24)) as terminal:
        terminal.finish()
        assert "from step 3: lr 0.002, batch 2" in terminal.text
        assert ("differences" in terminal.text) == (width == 120)
