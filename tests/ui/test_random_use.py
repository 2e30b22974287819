"""Random keys, clicks and resizes must never crash, hang, or change the run."""

import itertools
import os
import random

import numpy as np
import pytest

from microgpt_tui import folders
from microgpt_tui.model.model import built_in
from microgpt_tui.model.variants import VARIANTS
from microgpt_tui.plan import Plan
from microgpt_tui.screen.core.navigation import Navigation
from microgpt_tui.screen.frame import keymap
from microgpt_tui.storage.keeper import Keeper
from microgpt_tui.worker.commands import Follow, Open, Reload
from tests.support import FIXTURES, ODD_DATA, PROSE, plan_of, slow_if

from .driving import dashboard

ROUNDS = int(os.environ.get("RANDOM_USE_ROUNDS", "1"))
CASES = {
    "default": (None, {}),
    "one letter": ("a", {"n_embd": 1, "n_head": 1, "block_size": 1}),
    "no width": ("\u200b", {}),
    "one line": (ODD_DATA["paragraph"], {"n_head": 1}),
    "eight layers": (ODD_DATA["wide"], {"n_layer": 8, "batch_size": 3}),
    "diverging": (None, {"lr": 3.0}),
    "a task": (None, {"data": "addition", "block_size": 7, "n_layer": 1}),
    "a table": (None, {"data": "modular", "n_embd": 8, "batch_size": 4}),
    "an own task": ("\n".join(f"{n}は{n * n}" for n in range(200)), {"answer_after": "は"}),
    "a bigram with SGD": (None, {"model": "bigram", "optimizer": "sgd", "weight_decay": 0.1, "warmup": 9}),
    "no attention": (None, {"model": "no-attention", "n_layer": 6}),
    "prose": (PROSE, {"prose": True, "n_embd": 8, "block_size": 9, "batch_size": 2}),
    "odd prose": (ODD_DATA["coloured log"] + ODD_DATA["wide"], {"prose": True, "n_embd": 4, "block_size": 1}),
    "float32": (None, {"precision": 32}),
    "float64 batches": (None, {"precision": 64, "batch_size": 32, "n_embd": 32}),
    "watched": (None, {}),
    "a script": (None, {"model": str(FIXTURES / "small_gpt.py")}),
    "many symbols": (ODD_DATA["thousand symbols"], {}),
    "fine-tuned": (ODD_DATA["wide"], {"parent": str(FIXTURES / "version-1.safetensors"), "freeze": ("w*",)}),
    "a fine-tuned table": (None, {"parent": str(FIXTURES / "version-1.safetensors"), "data": "modular"}),
    "fine-tuned prose": (PROSE, {"parent": str(FIXTURES / "version-1.safetensors"), "prose": True}),
}
ONCE_FAILED = [("a task", 7)]  # a click on the command palette asked for the editor
SESSIONS = sorted({*itertools.product(CASES, range(ROUNDS)), *ONCE_FAILED})
QUICK_CASES = {"default", "prose"}
SIZES = [(80, 24), (80, 24), (120, 36), (200, 50), (60, 18), (40, 12), (20, 8), (3, 3), (250, 7), (30, 60)]


async def let_the_palette_finish(user):
    """Wait for its search, or else what the next key or click meets would depend on time."""
    if "Palette" in str(user.app.screen):
        await user.pilot.pause()
        await user.until(lambda: all(search.is_finished for search in user.app.workers))
        await user.pilot.pause()
        await user.settle()


@pytest.mark.parametrize(("case", "seed"), [slow_if(case not in QUICK_CASES, case, seed) for case, seed in SESSIONS])
async def test_random_use(case, seed, monkeypatch):
    monkeypatch.setenv("VISUAL", "true")  # the command palette can ask for it, whatever is installed
    content, choices = CASES[case]
    plan = Plan.new({"steps": 60} | choices) if case == "a script" else plan_of(content, steps=60, **choices)
    rng = random.Random(f"{case}{seed}")
    log = folders.state() / "faults.log"
    trainer = plan.start()
    keeper = Keeper(trainer, is_watchable=True, is_dashboard=False)
    opening = None
    if case == "watched":
        keeper.autosave.reserve()
        path = keeper.autosave.save(trainer.seek(1)).path
        opening = Follow(Plan.resume(path, {}), path)
    async with dashboard(plan, opening=opening) as user:
        first = user.worker._store.find(user.worker.status.run.id)
        if plan.start().setup.corpus.task:  # from the last views, which few random keys would reach
            user.worker.send(Open(plan, play=True))
            await user.settle()
            await user.until(lambda: not user.worker.status.playing)
            await user.settle()
            await user.open("runs")
        for _ in range(220):
            luck = rng.random()
            states = user.app.presenter.states
            (width, height) = user.app.size
            known = [
                key for each in keymap.shortcuts(states) for binding in each.bindings for key in binding.keys.split()
            ]
            if opening and trainer.step < 60 and rng.random() < 0.4:
                keeper.feed.publish(path, trainer.seek(trainer.step + 1))
            if luck > 0.99:
                user.worker.send(Reload(built_in(rng.choice(list(VARIANTS)))))
                await user.settle()
            elif luck < 0.05:
                await user.pilot.resize_terminal(*rng.choice(SIZES))
            elif luck < 0.13:
                await user.click(rng.randrange(width), rng.randrange(height - 1))
            elif (states.get(Navigation).typing or len(user.app.screen_stack) > 1) and luck < 0.7:
                typed = rng.choice(["enter", "escape", "backspace", "down", *"a2さ\u0301["])
                await user.press("escape" if typed == "enter" and "Palette" in str(user.app.screen) else typed)
            else:
                await user.press(
                    rng.choice([key for key in [*known, *["tab"] * 5] if key not in ("q", "e", "E", "D", "ctrl+z")])
                )
            await user.until(lambda: not user.app.keyboard.type_ahead.waiting)
            await let_the_palette_finish(user)
            assert not log.exists(), log.read_text(encoding="utf-8")
            assert "cannot show" not in user.text and not user.worker.status.error
    end = first.seek(60)
    assert end.step > 1 or case == "diverging"
    np.testing.assert_equal(end.state.weights, plan.start().seek(end.step).state.weights)
