"""Run the dashboard without a terminal."""

import asyncio
import contextlib
import time

from textual import events
from textual.keys import _character_to_key

from microgpt_tui.training.worker import Worker
from microgpt_tui.ui.app import Dashboard
from microgpt_tui.ui.looks import Looks
from microgpt_tui.ui.tour.guide import Guide
from tests.support import plan_of


class User:
    def __init__(self, app, pilot):
        self.app = app
        self.pilot = pilot
        self.worker = app.worker

    @property
    def text(self):
        return "\n".join("".join(row) for row in self.app.stage.canvas.chars)

    @property
    def picture(self):
        return self.app.stage.canvas.chars, self.app.stage.canvas.styles

    async def until(self, condition):
        holds = condition if callable(condition) else lambda: condition in self.text
        end = time.monotonic() + 60
        while not (self.app.stage.canvas and holds()):
            assert time.monotonic() < end, f"never came: {condition}\n{self.text}"
            await asyncio.sleep(0.002)

    async def _handled(self):
        done = asyncio.Event()
        self.app.call_later(done.set)
        await asyncio.wait_for(done.wait(), 60)

    async def settle(self):
        """Until the screen shows all that was asked for, or the run is playing."""
        await self._handled()
        await self.until(lambda: self.worker.idle and self.app.director.scene)
        await self._handled()
        await self.until(lambda: self.worker.status.playing or self.app.director.settled)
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

    def place(self, text):
        return next((row.index(text), y) for y, row in enumerate(self.text.splitlines()) if text in row)

    async def click(self, x, y):
        await self.pilot.click(offset=(x, y))
        await self.settle()


@contextlib.asynccontextmanager
async def dashboard(plan=None, size=(120, 36), stops=None, arrows=False):
    worker = Worker(pace=float("inf"))
    if not stops:
        worker.open(plan or plan_of(), play=False)
    app = Dashboard(worker, 0.5, Looks(), stops and Guide(stops, worker, arrows))
    async with app.run_test(size=size) as pilot:
        user = User(app, pilot)
        await user.settle()
        yield user
