"""Whatever fails, the screen says so, the log has the traceback, and the dashboard goes on."""

from dataclasses import replace

import pytest

from microgpt_tui import folders
from microgpt_tui.training import saves
from microgpt_tui.training.options import Option
from microgpt_tui.training.plan import Plan
from microgpt_tui.training.worker import Worker
from microgpt_tui.ui import chrome, dialogs, help, keys
from microgpt_tui.ui.next_run import NextRun
from microgpt_tui.ui.panes import samples
from microgpt_tui.ui.tour import guide, script
from tests.support import plan_of

from .driving import dashboard


def broken(*_):
    raise ArithmeticError("oops")


def times_logged():
    return (folders.state() / "faults.log").read_text().count("in broken")


def shows_the_fault(text):
    return all(word in text for word in ("ArithmeticError:", "oops", "(logged"))


async def test_data_that_takes_no_cells_shows_in_every_view():
    async with dashboard(plan_of("\u200b\n")) as user:
        for _ in keys.VIEWS:
            await user.press("tab")
            assert "cannot show" not in user.text


@pytest.mark.parametrize(
    ("owner", "name", "key"),
    [
        (samples, "column_width", "+"),
        (samples, "shown_samples", "+"),
        (samples, "grid", "+"),
        (chrome, "status", "+"),
        (chrome, "views", "+"),
        (chrome, "footer", "+"),
        (help, "draw", "?"),
        (Worker, "toggle", "space"),
        (dialogs, "fork", "f"),
        (saves, "save_beside", "s"),
    ],
)
async def test_a_fault_in_a_part_of_the_screen_or_a_key(monkeypatch, owner, name, key):
    async with dashboard() as user:
        with monkeypatch.context() as patch:
            patch.setattr(owner, name, broken)
            await user.press(key)
            await user.until(lambda: shows_the_fault(user.text))
            logged = times_logged()
            await user.press(key, key)
            assert 0 < logged == times_logged()
        await user.press("right")
        assert "step 1/1000" in user.text and "oops" not in user.text


@pytest.mark.parametrize("part", ["layout", "header"])
async def test_a_fault_in_a_view_leaves_the_footer_and_the_other_views(monkeypatch, part):
    monkeypatch.setitem(keys.VIEWS, "live", replace(keys.VIEWS["live"], **{part: broken}))
    async with dashboard(size=(80, 24)) as user:
        assert shows_the_fault(user.text) and "q quit" in user.text and times_logged()
        await user.press("tab")
        assert "oops" not in user.text


async def test_a_fault_in_a_click(monkeypatch):
    monkeypatch.setattr(keys, "show_view", broken)
    async with dashboard() as user:
        await user.click(*user.place("Weights"))
        assert shows_the_fault(user.text) and times_logged() == 1


@pytest.mark.parametrize(
    ("owner", "name"), [(guide, "facts"), *((guide.Guide, name) for name in ("draw", "height", "questions"))]
)
async def test_a_fault_in_a_caption(monkeypatch, owner, name):
    stops = script.read(script.BUILT_IN)[:1]
    monkeypatch.setattr(owner, name, broken)
    async with dashboard(stops=stops) as user:
        await user.until(lambda: shows_the_fault(user.text))
        assert times_logged()


@pytest.mark.parametrize(("owner", "name"), [(Plan, "new"), (Option, "parse"), (NextRun, "_recipe")])
async def test_a_form_can_be_tried_again_after_a_fault_in_its_check(monkeypatch, owner, name):
    async with dashboard() as user:
        with monkeypatch.context() as patch:
            patch.setattr(owner, name, broken)
            await user.press("n", "enter")
            await user.until(lambda: shows_the_fault(str(user.app.screen.query_one("#note").content)))
            await user.until(lambda: not (user.app.type_ahead.waiting or user.app.screen.checking))
        await user.press("enter")
        await user.until(lambda: len(user.worker.status.runs) == 2)
