"""The dashboard on a script of our own."""

from pathlib import Path

import numpy as np

from microgpt_tui.plan import Plan
from microgpt_tui.storage import checkpoint, saves
from microgpt_tui.storage.autosave import Autosave
from tests.support import command
from tests.terminal.emulator import Terminal
from tests.ui.driving import dashboard
from tests.ui.test_forms import fields

from .edited import script


async def test_model_shows_the_scripts_own_lines_and_a_save_repeats_the_run():
    async with dashboard(Plan.new({"model": script(), "steps": 80})) as user:
        await user.go_to(40)
        await user.open("model")
        await user.until("def predict(net, place, letter, past):")
        script(("CONTEXT = 8", "CONTEXT = eight"))
        await user.until("line 8: NameError")
        script(("0.7 *", "0.3 *"), ("WIDTH = 6", "WIDTH = 4"))
        await user.until("Reloaded gpt.py v2")
        assert "step 40/80" in user.text
        shown = user.worker.status.snapshot
    expected = Plan.new({"model": "gpt.py", "steps": 80}).start().seek(40)
    assert shown.setup.shape.n_embd == 4
    np.testing.assert_equal(shown.state.weights, expected.state.weights)


async def test_the_form_starts_the_same_script_again():
    async with dashboard(Plan.new({"model": script(), "steps": 80})) as user:
        await user.press("n")
        await user.until(lambda: "steps 80 as in this run" in fields(user))
        assert "optimizer" not in fields(user)
        await user.press(*"90", "enter")
        await user.until("done")
        assert "step 90/90" in user.text


def test_another_model_on_a_scripts_documents_resumes_without_the_script():
    run = Plan.new({"steps": 20}, Plan.new({"model": script()}).text).start()
    autosave = Autosave(run)
    autosave.reserve()
    path = autosave.save(run.seek(10)).path
    autosave.release()
    Path("gpt.py").unlink()
    np.testing.assert_equal(Plan.resume(path, {}).start().seek(20).state.weights, run.seek(20).state.weights)


def test_a_detached_run_does_not_run_the_script_again():
    command("train", "--model", script(), "--steps", 100, "--save", "untouched")
    with Terminal("--model", "gpt.py", "--steps", 100, "--paused") as terminal:
        terminal.wait("paused")
        Path("gpt.py").unlink()
        terminal.press("D")
        assert terminal.finish() == 0
    np.testing.assert_equal(checkpoint.read(saves.newest()).losses, checkpoint.read(Path("untouched")).losses)
