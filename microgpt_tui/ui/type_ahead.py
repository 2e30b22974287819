"""A queue for keys that come in a burst, as after a stall over SSH, so that they do what they do when typed slowly."""

import asyncio
import math
from collections import deque
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from textual import events
from textual.app import App

Typed = events.Key | events.Paste
BURST_SECONDS = 0.5  # A key after a longer gap is a reply to what is on the screen.
POLL_SECONDS = 0.002


class Waiting(NamedTuple):
    event: Typed
    after_gap: bool


class TypeAhead:
    def __init__(self, app: App[None], take: Callable[[Typed], Awaitable[None]], busy: Callable[[Typed], bool]) -> None:
        """Start with no keys waiting.

        `busy` tells whether slow work has yet to change what a key will do. A key after a gap ends that wait.
        """
        self.waiting: deque[Waiting] = deque()
        self._app = app
        self._take = take
        self._busy = busy
        self._last_time = -math.inf
        self._held = False  # While this is set, a call of `_go_on` is scheduled.

    def add(self, event: Typed) -> None:
        self.waiting.append(Waiting(event, event.time - self._last_time > BURST_SECONDS))
        self._last_time = event.time

    def add_first(self, event: Typed) -> None:
        """Put a key at the front of the queue, because it stands for what was just clicked or chosen."""
        self.waiting.appendleft(Waiting(event, after_gap=True))

    async def release(self) -> None:
        """Hand on the keys whose turn it is."""
        while self.waiting and not self._held:
            if self._busy(self.waiting[0].event) and not any(key.after_gap for key in self.waiting):
                self._hold()
                return
            in_dialog = len(self._app.screen_stack) > 1
            await self._take(self.waiting.popleft().event)
            if in_dialog or len(self._app.screen_stack) > 1:
                self._hold()

    def _hold(self) -> None:
        self._held = True
        asyncio.get_running_loop().call_later(POLL_SECONDS, self._app.call_later, self._go_on)

    async def _go_on(self, second_look: bool = False) -> None:
        """Release the next keys once the widgets are through with the last one.

        Each widget has its own queue, and bindings run in the app's.
        """
        widgets = (widget for dialog in self._app.screen_stack[1:] for widget in dialog.walk_children(with_self=True))
        if any(widget.message_queue_size for widget in widgets):
            self._hold()
        elif not second_look:
            # This call queues behind whatever the widgets have passed up to the app.
            self._app.call_later(self._go_on, second_look=True)
        else:
            self._held = False
            await self.release()
