import threading
from dataclasses import replace
from pathlib import Path

import pytest

from microgpt_tui.plan import Plan
from microgpt_tui.settings.settings import checked
from microgpt_tui.ui import type_ahead
from microgpt_tui.ui.dialogs.new_run import FIELDS, NextRun
from microgpt_tui.worker.status import RunSummary
from tests.support import ODD_DATA, PROSE, plan_of

from .driving import dashboard

CHOSEN = {"n_layer": 2, "n_embd": 8, "n_head": 2, "block_size": 5, "steps": 30, "lr": 0.03, "batch_size": 2}


def fields(user):
    return " ".join(str(user.app.screen.query_one("#fields").content).split())


def summary(run):
    return RunSummary(0, run.setup, run.schedule, run.history, None)


@pytest.fixture(scope="module")
def shown():
    return summary(plan_of(seed=5, holdout=7, **CHOSEN).start())


@pytest.mark.parametrize("choices", [CHOSEN | {"holdout": 7}, {"content": ODD_DATA["paragraph"], "n_embd": 4}])
async def test_a_new_seed_changes_nothing_else(choices):
    plan = plan_of(**choices)
    async with dashboard(plan) as user:
        await user.press("n", "up", "up", "up", "7", "enter")
        await user.until(lambda: len(user.worker.status.runs) == 2)
        assert user.worker.status.run.setup.settings == replace(plan.settings, seed=7)


@pytest.mark.parametrize(
    ("typed", "changes"),
    [
        ({}, {}),
        ({"n_embd": 16}, {"lr": 0.015}),
        ({"batch_size": 32}, {"lr": 0.06}),
        ({"n_embd": 16, "lr": 0.1}, {}),
        ({"n_embd": 8, "n_head": 1}, {}),
        ({"preset": "small"}, {"n_embd": 32, "n_head": 4, "batch_size": 32, "steps": 3000, "lr": 0.006}),
        ({"data": "japanese-names"}, {"block_size": 16, "holdout": 920, "split": True}),
        (
            {"data": "addition", "steps": 9},
            {"n_embd": 32, "n_head": 4, "batch_size": 16, "lr": 0.003}
            | {"block_size": 16, "holdout": 1000, "split": True},
        ),
    ],
)
def test_what_follows_from_a_choice_and_that_the_hints_say_so(shown, typed, changes):
    typed = checked(typed)
    settings = vars(NextRun(shown).plan(typed).settings).copy()
    expected = vars(shown.setup.settings) | changes | typed
    expected.pop("preset", None)
    assert settings.pop("data") == expected.pop("data")
    assert settings == pytest.approx(expected)
    hints = NextRun(shown).hints(typed)
    for name in {*CHOSEN, "seed"} - set(typed):
        if name == "block_size" and "data" in typed:
            assert hints[name].startswith("fitted to the data")
        else:
            assert float(hints[name].split()[0]) == pytest.approx(settings[name])


def test_a_typed_context_cuts_long_lines_as_the_flag_does():
    shown = summary(plan_of().start())
    assert NextRun(shown).plan({"block_size": 4}).settings == plan_of(block_size=4).settings


def test_after_a_fork_it_starts_from_the_fork():
    fork = plan_of().start().fork(0, {"steps": 50, "lr": 0.02, "batch_size": 3})
    assert NextRun(summary(fork)).plan({}).settings == plan_of(steps=50, lr=0.02, batch_size=3, precision=64).settings


async def test_the_hints_follow_what_is_typed():
    async with dashboard() as user:
        await user.press("n")
        await user.until(lambda: "width 16 as in this run" in fields(user))
        await user.press("down", *"medium")
        await user.until(lambda: "width 48 from the preset medium" in fields(user))


async def test_fields_keep_their_text_and_are_reached_by_tab_or_a_click_in_a_low_terminal():
    async with dashboard(size=(80, 12)) as user:
        await user.press("n", "tab", "tab", "3", "shift+tab", "down", "2", "down", "down")
        await user.until(lambda: "layers 2 width" in fields(user) and user.app.screen.query_one("Input").offset.y == 4)
        await user.pilot.click("#fields", offset=(3, 3))
        await user.press("8", *["down"] * (FIELDS.index("seed") - 3), *"[/b]")
        entry = user.app.screen.query_one("Input")
        await user.until(lambda: 0 < entry.region.y < 11)
        await user.press("up")
        await user.until(lambda: "seed [/b]" in fields(user))
        await user.press("enter")
        await user.until(lambda: "seed must be" in str(user.app.screen.query_one("#note").content))
        await user.press("7", "enter")
        await user.until(lambda: len(user.worker.status.runs) == 2)
        settings = user.worker.status.run.setup.settings
        assert (settings.n_layer, settings.n_embd, settings.seed) == (2, 8, 7)


async def test_a_key_after_a_gap_cancels_a_form_whose_data_is_slow(monkeypatch):
    arrived = threading.Event()
    async with dashboard() as user:
        monkeypatch.setattr(Plan, "new", lambda *_: arrived.wait())
        monkeypatch.setattr(type_ahead, "BURST_SECONDS", 3600)
        await user.press("n", "enter", "x")
        await user.until(lambda: user.app.screen.checking and len(user.app.keyboard.type_ahead.waiting) == 1)
        monkeypatch.setattr(type_ahead, "BURST_SECONDS", 0)
        await user.press("escape")
        await user.until(lambda: len(user.app.screen_stack) == 1)
    arrived.set()


def test_a_change_between_list_and_prose_brings_that_kind_of_recipe(shown):
    Path("play.txt").write_text(PROSE)
    prose = NextRun(shown).plan(checked({"data": "play.txt", "prose": "yes"}))
    assert (
        replace(prose.settings, seed=42, temperature=0.8, split=True)
        == Plan.new({"data": "play.txt", "prose": True}).settings
    )
    names = NextRun(summary(prose.start())).plan(checked({"data": "names"}))
    assert replace(names.settings, seed=42) == plan_of().settings
