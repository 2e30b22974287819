"""Run the dashboard without a terminal."""

import asyncio
import contextlib
import time

from textual import events
from textual.keys import _character_to_key

from microgpt_tui import folders
from microgpt_tui.screen.core.navigation import show_view
from microgpt_tui.screen.frame.keymap import offered_views
from microgpt_tui.screen.presenter import Presenter
from microgpt_tui.screen.tour.player import TourPlayer
from microgpt_tui.ui.app import Dashboard
from microgpt_tui.ui.appearance import Appearance
from microgpt_tui.worker.commands import Open
from microgpt_tui.worker.worker import Worker
from tests.support import plan_of


class User:
    def __init__(self, app, pilot):
        self.app = app
        self.pilot = pilot
        self.worker = app.worker

    @property
    def text(self):
        return "\n".join("".join(row) for row in self.app.canvas_widget.canvas.chars)

    @property
    def picture(self):
        return self.app.canvas_widget.canvas.chars, self.app.canvas_widget.canvas.styles

    async def until(self, condition):
        holds = condition if callable(condition) else lambda: condition in self.text
        end = time.monotonic() + 60
        while not (self.app.canvas_widget.canvas and holds()):
            assert time.monotonic() < end, f"never came: {condition}\n{self.text}"
            await asyncio.sleep(0.002)

    async def _handled(self):
        done = asyncio.Event()
        self.app.call_later(done.set)
        await asyncio.wait_for(done.wait(), 60)

    async def settle(self):
        """Until the screen shows all that was asked for, or the run is playing."""
        await self._handled()
        await self.until(lambda: self.worker.idle and self.app.presenter.context)
        await self._handled()
        await self.until(lambda: self.worker.status.playing or self.app.presenter.is_settled)
        await asyncio.sleep(0)
        await self._handled()

    async def press(self, *keys):
        for key in keys:
            printable = " " if key == "space" else key if len(key) == 1 else None
            self.app.post_message(events.Key(_character_to_key(key) if len(key) == 1 else key, printable))
            await self.settle()
            if len(self.app.screen_stack) > 1:
                await self.pilot.pause(0)

    async def go_to(self, step):
        await self.press("g", *str(step), "enter")

    @property
    def views(self):
        """Return the views that have a tab now, by name."""
        return offered_views(self.app.presenter.context)

    def click_tab(self, name):
        """Do what a click on a view's tab does, without waiting for the view."""
        assert name in self.views, f"{name} has no tab\n{self.text}"
        self.app._click(show_view(name))

    async def open(self, name, *keys):
        """Open a view by its name, and press the keys there."""
        self.click_tab(name)
        await self.settle()
        await self.press(*keys)

    def place(self, text):
        return next((row.index(text), y) for y, row in enumerate(self.text.splitlines()) if text in row)

    async def click(self, x, y):
        await self.pilot.click(offset=(x, y))
        await self.settle()


@contextlib.asynccontextmanager
async def dashboard(plan=None, size=(120, 36), stops=None, arrows=False, faults=False, opening=None):
    """The dashboard survives faults, so unless the test causes `faults`, any in the log fails it."""
    worker = Worker(pace=float("inf"))
    tour = TourPlayer(stops, arrows) if stops else None
    for command in tour.opening_commands() if tour else [opening or Open(plan or plan_of(), play=False)]:
        worker.send(command)
    app = Dashboard(Presenter(worker, 0.5, tour), Appearance("dark", ascii=False, fps=12))
    async with app.run_test(size=size) as pilot:
        user = User(app, pilot)
        await user.settle()
        yield user
    log = folders.state() / "faults.log"
    assert faults or not log.exists(), log.read_text(encoding="utf-8")
