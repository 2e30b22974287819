"""The dashboard with other models, and with a file that is edited as it runs."""

import re
from pathlib import Path

import numpy as np
import pytest

from microgpt_tui.errors import UserError
from microgpt_tui.model.model import find_model
from microgpt_tui.model.variants import VARIANTS
from microgpt_tui.screen.tour import script
from microgpt_tui.storage import checkpoint
from microgpt_tui.worker.commands import Seek
from tests.model.edits import REORDERED, RNN, UNUSUAL, USUAL, edited, saved
from tests.support import plan_of, stays_in_view

from .driving import dashboard

SQUARED = edited(("unit.relu()", "unit.relu() ** 2"))
WITHOUT_ATTENTION = {"no-attention", "bigram", "an RNN"}


def prose(text):
    return " ".join(re.sub("[│─╭╮╰╯]", " ", text).split())


async def save(user, source, shows):
    saved(source)
    await user.until(lambda: shows in prose(user.text))
    await user.settle()


@pytest.mark.parametrize("name", [*VARIANTS, *USUAL, *REORDERED, "a sliding window", "sin, cos, abs and powers"])
async def test_every_pane_works_with_every_model_or_says_what_is_absent(name):
    model = name if name in VARIANTS else saved((USUAL | UNUSUAL | REORDERED)[name])
    async with dashboard(plan_of(model=model, steps=30), size=(80, 24)) as user:
        await user.go_to(20)
        absent = set()
        for view_name, view in user.views.items():
            keys = [each.bindings[0].key for each in view.shortcuts]
            await user.open(view_name, *(key for key in keys if stays_in_view(view, key)))
            if view.name == "Model":
                await user.press("4")  # y has zoomed on Why
            for number, pane in enumerate(view.panes, start=1):
                await user.press(str(number))
                assert "cannot show" not in user.text and "working" not in user.text
                if "This model has no" in user.text:
                    absent.add(pane.title)
    expected = {"Attention", "Heads", "Summary", "Word"} if name in WITHOUT_ATTENTION else set()
    assert absent == (expected | {"Letters"} if name == "an RNN" else expected)


async def test_a_save_repeats_the_run_with_its_forks_as_far_as_the_step_shown():
    choices = {"seed": 5, "n_embd": 8, "batch_size": 2}
    async with dashboard(plan_of(model=saved(edited()), **choices)) as user:
        await user.go_to(100)
        await user.press("f", *"0.02", "enter")
        await user.until("done")
        await user.go_to(400)
        await user.press("w", *"zoe", "enter")
        before = re.search(r"held-out (\d\.\d\d)", user.text)[1]
        await save(user, SQUARED, "Reloaded my_gpt.py v2")
        status = user.worker.status
        assert "step 400/1000" in user.text and "paused" in user.text and " zoe " in user.text
        assert "● my_gpt.py v2, lr 0.02, from 100" in user.text and "2 my_gpt.py, lr 0.02, from 100" in user.text
        old, new = map(float, re.search(r"at step 400: (\S+) → (\d\.\d+)", user.text).groups())
        assert old == pytest.approx(float(before), abs=0.0056) and f"held-out {new:.1f}"[:-1] in user.text
    expected = plan_of(model="my_gpt.py", **choices).start().fork(100, {"lr": 0.02}).seek(400)
    np.testing.assert_equal(status.snapshot.state.weights, expected.state.weights)


async def test_a_mistake_leaves_the_last_good_run_and_the_next_save_tries_again():
    async with dashboard(plan_of(model=saved(edited())), size=(80, 24)) as user:
        await user.go_to(50)
        await save(user, "def [/b]\x1b", "my_gpt.py, line 1: SyntaxError")
        await user.press("right")
        assert "step 51/1000" in user.text and "not reloaded" in user.text and "q quit" in user.text
        await save(user, edited(append="\nwhile True: pass\n"), "recording my_gpt.py…")
        await user.press("right")
        assert "step 52/1000" in user.text
        Path("my_gpt.py").unlink()
        await user.until(lambda: "no such file" in prose(user.text))
        assert "not one of" not in prose(user.text)
        saved(edited())
        await user.until(lambda: "not reloaded" not in user.text)
        assert len(user.worker.status.runs) == 1
        await save(user, RNN + "print('hello', 1)", "It printed, last: hello 1")
        assert "step 52/1000" in user.text and "my_gpt.py v2" in user.text.splitlines()[0]


async def test_quick_runs_that_a_reload_replaced_are_neither_saved_nor_piled_up():
    async with dashboard(plan_of(model=saved(edited()), steps=200_000)) as user:
        await user.go_to(100_000)
        await user.go_to(30)
        for number in range(2, 7):
            await save(user, edited(("unit.relu()", f"unit.relu() * {number}")), f"Reloaded my_gpt.py v{number}")
        assert [run.setup.model.revision for run in user.worker.status.runs] == [1, 4, 5, 6]
    files = [checkpoint.read(each.path) for each in user.worker.stop_and_save()]
    assert [(each.step, "relu() * 6" in each.model_source) for each in files] == [(100_000, False), (30, True)]


async def test_a_reload_forgets_the_nodes_and_heads_that_are_gone():
    async with dashboard(plan_of(model=saved(edited()))) as user:
        await user.open("prompt", "x")
        await user.open("graph", "d")
        assert "a weight has no inputs" in user.text
        await save(user, RNN, "Reloaded")
        assert "the mean of the token losses" in user.text
        await user.open("prompt")
        assert "no attention" in user.text and "cannot show" not in user.text


async def test_the_model_is_named_and_its_difference_shown():
    async with dashboard(plan_of(model="no-mlp"), size=(80, 24)) as user:
        assert "names · no-mlp" in user.text and "E edit  M diff" in user.text
        await user.press("M")
        assert re.search(r"- +x = add\(x, mlp\(", user.text) and "or M closes" in user.text
        await user.press("?")
        assert "Help: Live" in user.text
        await user.press("M", "M")
        assert "Attention" in user.text


async def test_the_new_run_form_takes_a_model_and_tells_its_mistakes_in_place():
    def note():
        return str(user.app.screen.query_one("#note").content)

    async with dashboard(size=(80, 24)) as user:
        saved("x = (")
        await user.press("n", *["down"] * 9, *"my_gpt.py", "enter")
        await user.until(lambda: "my_gpt.py, line 1: SyntaxError" in note())
        saved(RNN)
        await user.press("down", *"sgd", "enter")
        await user.until("done")
        assert "● my_gpt.py, optimizer sgd" in user.text and "1 original, optimizer adam" in user.text
        await save(user, SQUARED, "Reloaded my_gpt.py v2")


@pytest.mark.parametrize("model", ["bigram", "my_gpt.py"])
@pytest.mark.slow
async def test_the_built_in_talk_works_with_any_model(model):
    saved(RNN)
    stops = script.read(script.BUILT_IN, find_model(model))
    assert {stop.plan.model.name for stop in stops} == {model, "no-attention"}
    async with dashboard(stops=stops, size=(80, 24)) as user:
        for stop in stops:
            user.worker.send(Seek(stop.last_step))
            await user.settle()
            assert stop.text or stop.plan.model.name in user.text
            assert "cannot show" not in user.text
            assert "failed" not in user.text
            await user.press("pagedown")


def test_a_tour_runs_a_file_only_if_the_user_names_it_too():
    def read(model, given=None):
        Path("tour.toml").write_text(f"[runs.a]\nmodel = '{model}'\n[[stop]]\ncaption = 'a'\nhead = 1")
        return script.read(Path("tour.toml"), given and find_model(given))[0].plan.model

    saved(edited(append="\nopen('ran', 'w').close()\n"))
    for given in (None, saved(edited(), "other.py")):
        with pytest.raises(UserError, match="only if it is also given with --model"):
            read("my_gpt.py", given)
    with pytest.raises(UserError, match="only 0 heads"):
        read("bigram")
    assert not Path("ran").exists()
    assert read("gelu", "other.py").name == "gelu" and read("my_gpt.py", "my_gpt.py").name == "my_gpt.py"
