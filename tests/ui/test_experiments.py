"""The Runs and Task views."""

import re
from pathlib import Path

import pytest

from microgpt_tui import folders
from microgpt_tui.probes.forward import held_out
from microgpt_tui.storage import checkpoint
from microgpt_tui.worker.commands import Open
from tests.support import CLEAN, command, plan_of

from .driving import dashboard

SMALL_MODULAR = {"data": "modular", "n_embd": 32, "batch_size": 64, "steps": 400}


async def also_run(user, plan):
    user.worker.send(Open(plan, play=False))
    await user.settle()
    await user.go_to(plan.settings.steps)


async def test_runs_appears_with_the_second_and_repeats_them_as_compare_does():
    async with dashboard(plan_of(steps=200)) as user:
        await user.go_to(200)
        assert "Runs" not in user.text and "Task" not in user.text
        await also_run(user, plan_of(steps=200, model="bigram"))
        await user.open("runs")
        for run in user.worker.status.runs:
            best = min(run.history.evaluations, key=lambda each: each.loss)
            final = run.history.evaluations[-1].loss
            assert re.search(rf"{run.setup.model.name} .* {final:.3f} +{best.loss:.3f} at {best.step}", user.text)
        await user.press("m")
        await user.until("m doubles")
        await user.press("m")
        await user.until("20 runs · m doubles")
        table = command("compare", "--steps", 200, "--model", "original", "bigram", "--seeds", 10).stdout
        assert all(line in user.text for line in table.splitlines()[:3])


async def test_a_fork_is_repeated_as_a_fork_and_a_long_repeat_can_be_stopped():
    async with dashboard(plan_of(steps=200)) as user:
        await user.go_to(100)
        await user.press("f", *"0.05", "enter")
        await user.until("done")
        await user.open("runs", "m")
        await user.until("m doubles")
        status = user.worker.status
        assert status.experiment.results.rows[1].outcomes[42].evaluations[-1] == status.run.history.evaluations[-1]
        user.worker.send(Open(plan_of(steps=5_000_000), play=False))
        await user.settle()
        await user.press("m")
        await user.until("of 15 runs")
        await user.press("m")
        await user.until("stopped after")


async def test_runs_are_shown_hidden_from_the_figures_too_and_dropped_without_loss():
    async with dashboard(plan_of(steps=50)) as user:
        await user.go_to(50)
        await also_run(user, plan_of(steps=50, model="gelu"))
        await also_run(user, plan_of(steps=50, model="bigram", seed=1))
        await user.open("runs", "up", "v", "up", "enter")
        assert "hidden: gelu" in user.text and "● 1  original" in user.text and "* evaluated on other" in user.text
        await user.press("e")
        await user.until("Exported")
        figure = Path("microgpt-step-50/01_loss_curve.svg").read_text(encoding="utf-8")
        assert "run 3: bigram" in figure and "gelu" not in figure
        await user.press("delete")
        assert [run.setup.model.name for run in user.worker.status.runs] == ["gelu", "bigram"]
        saved = [checkpoint.read(path) for path in folders.state().rglob("run-*.safetensors")]
        assert [run.step for run in saved if run.settings.model == "original"] == [50]
        await user.press("delete", "backspace")
        assert "only run" in user.text and len(user.worker.status.runs) == 1


@pytest.mark.parametrize("size", [(80, 24), (40, 12)])
async def test_runs_copes_with_diverged_unstarted_and_untested_runs(size):
    async with dashboard(plan_of(CLEAN, steps=20), size=size) as user:
        for plan in (plan_of(CLEAN, lr=1000.0), plan_of(data="reverse", steps=20), plan_of(lr=1000.0)):
            await also_run(user, plan)
        await user.open("runs")
        for _ in range(4):
            await user.press("down", "enter", "a", "x", "2", "3", "3", "m")
            await user.until(lambda: not user.worker.status.experiment.is_running)
            assert "cannot show" not in user.text


async def test_a_mistake_opens_where_it_first_goes_wrong():
    async with dashboard(plan_of(data="reverse"), size=(80, 24)) as user:
        await user.go_to(300)
        await user.open("task", "down")
        evaluation = held_out(user.worker.status.snapshot)
        assert f"{round(1000 * (1 - evaluation.accuracy))} of 1,000" in user.text and "Table" not in user.text
        question, answer, given = re.search(r"▸ (\w+=) +(\w+) +(\S+)", user.text).groups()
        assert answer == question[-2::-1] != given
        n_right = next(i for i, (ours, theirs) in enumerate(zip(given + "·", answer + "·")) if ours != theirs)
        right = question + answer[:n_right]
        await user.press("enter")
        assert f"prefix {right} " in user.text
        await user.open("task", "m")
        assert f"{right[:-1]}[{right[-1]}]" in user.text and f"next  {given[n_right]} " in user.text


async def test_the_table_has_every_sum_and_agrees_with_the_accuracy():
    async with dashboard(plan_of(**SMALL_MODULAR), size=(200, 50)) as user:
        await user.go_to(400)
        await user.open("task")
        evaluation = held_out(user.worker.status.snapshot)
        rows = [line[2:66].split()[1:] for line in user.text.splitlines()[5:36]]
    cells = {(a, b): cell for a, row in enumerate(rows) for b, cell in enumerate(row)}
    assert len(cells) == 961
    assert all(int(cell, 31) == (a + b) % 31 for (a, b), cell in cells.items() if cell not in "?·")
    assert list(cells.values()).count("?") == round(264 * (1 - evaluation.accuracy))
    assert list(cells.values()).count("·") == round(697 * (1 - evaluation.trained_accuracy))
