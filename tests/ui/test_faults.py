"""Whatever fails, the screen says so, the log has the traceback, and the dashboard goes on."""

from dataclasses import replace

import pytest

from microgpt_tui import folders
from microgpt_tui.plan import Plan
from microgpt_tui.screen.frame import footer, help, status_bar
from microgpt_tui.screen.tour import caption, script
from microgpt_tui.screen.views import VIEWS
from microgpt_tui.screen.views.graph import keys as graph_keys
from microgpt_tui.screen.views.live import samples as samples_pane
from microgpt_tui.screen.widgets import samples
from microgpt_tui.settings.parsers import AnyText
from microgpt_tui.storage import saves
from microgpt_tui.ui.dialogs import fork
from microgpt_tui.ui.dialogs.new_run import NextRun
from microgpt_tui.worker import commands
from tests.support import plan_of

from .driving import dashboard


def broken(*_, **__):
    raise ArithmeticError("oops")


def times_logged():
    return (folders.state() / "faults.log").read_text().count("in broken")


def shows_the_fault(text):
    return all(word in text for word in ("ArithmeticError:", "oops", "(logged"))


async def test_data_that_takes_no_cells_shows_in_every_view():
    async with dashboard(plan_of("\u200b\n")) as user:
        for view in user.views:
            await user.open(view)
            assert "cannot show" not in user.text


@pytest.mark.parametrize(
    ("owner", "name", "key"),
    [
        (samples, "column_width", "+"),
        (samples_pane, "shown_samples", "+"),
        (samples, "grid", "+"),
        (status_bar, "draw_status", "+"),
        (status_bar, "draw_tabs", "+"),
        (footer, "draw_footer", "+"),
        (help, "_panes", "?"),
        (commands, "Move", "shift+left"),
        (fork, "fork_form", "f"),
        (saves, "save_beside", "s"),
    ],
)
async def test_a_fault_in_a_part_of_the_screen_or_a_key(monkeypatch, owner, name, key):
    async with dashboard(faults=True) as user:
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
    monkeypatch.setitem(VIEWS, "live", replace(VIEWS["live"], **{part: broken}))
    async with dashboard(size=(80, 24), faults=True) as user:
        assert shows_the_fault(user.text) and "q quit" in user.text and times_logged()
        await user.open("data")
        assert "oops" not in user.text


async def test_a_fault_in_a_click(monkeypatch):
    monkeypatch.setattr(status_bar, "Seek", broken)
    async with dashboard(faults=True) as user:
        await user.click(60, 0)
        assert shows_the_fault(user.text) and times_logged() == 1


async def test_a_fault_in_a_probe_that_a_key_waits_for(monkeypatch):
    monkeypatch.setattr(graph_keys, "trail_to_weight", broken)
    async with dashboard(faults=True) as user:
        await user.open("graph", "d")
        assert shows_the_fault(user.text) and times_logged() == 1
        await user.press("right")
        assert "step 1/1000" in user.text


@pytest.mark.parametrize(
    ("owner", "name"), [(caption, "facts"), *((caption.Caption, name) for name in ("draw", "height", "ask"))]
)
async def test_a_fault_in_a_caption(monkeypatch, owner, name):
    stops = script.read(script.BUILT_IN)[:1]
    monkeypatch.setattr(owner, name, broken)
    async with dashboard(stops=stops, faults=True) as user:
        await user.until(lambda: shows_the_fault(user.text))
        assert times_logged()


@pytest.mark.parametrize(("owner", "name"), [(Plan, "new"), (AnyText, "parse"), (NextRun, "_recipe")])
async def test_a_form_can_be_tried_again_after_a_fault_in_its_check(monkeypatch, owner, name):
    async with dashboard(faults=True) as user:
        with monkeypatch.context() as patch:
            patch.setattr(owner, name, broken)
            await user.press("n", "enter")
            await user.until(lambda: shows_the_fault(str(user.app.screen.query_one("#note").content)))
            await user.until(lambda: not (user.app.keyboard.type_ahead.waiting or user.app.screen.checking))
        await user.press("enter")
        await user.until(lambda: len(user.worker.status.runs) == 2)
