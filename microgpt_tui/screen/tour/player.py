"""Lead from stop to stop."""

from collections.abc import Sequence

from ...charts.canvas import clamp
from ...training.commands import Command, Prepare, Show
from ...training.status import Status
from ..core.actions import UNTIL_NEXT_KEY, Action, Request, Say
from ..core.context import ViewContext
from .caption import Caption
from .stop import Stop

CLICKER = {"pagedown": 1, "pageup": -1}
ARROWS = {"right": 1, "down": 1, "left": -1, "up": -1}
CONFIRM_KEY = "y"


class TourPlayer:
    def __init__(self, stops: Sequence[Stop], arrows: bool = False) -> None:
        """With `arrows`, the arrow keys change the stop too."""
        self._stops = stops
        self._directions = CLICKER | ARROWS if arrows else CLICKER
        self._next_hint = "→ next" if arrows else "pagedown"
        self._wanted = 0  # the index of the stop that the worker is heading for
        self._request_id = 0
        self._arrived_id = 0
        self._is_confirming = False
        self.caption = Caption(stops, 0, self._next_hint)  # of the stop on the screen

    def opening_commands(self) -> list[Command]:
        last_steps = {stop.plan: 0 for stop in self._stops}
        for stop in self._stops:
            last_steps[stop.plan] = max(last_steps[stop.plan], stop.last_step)
        return [*(Prepare(plan, step) for plan, step in last_steps.items()), self._show(play=True)]

    def ask_to_quit(self) -> Say:
        self._is_confirming = True
        return Say(f"Quit the talk? {CONFIRM_KEY} quits, and any other key goes on.", seconds=UNTIL_NEXT_KEY)

    def takes(self, key: str) -> bool:
        return self._is_confirming or key in self._directions

    def press(self, key: str) -> Action:
        """Going back shows a stop as it ended, without playing it again."""
        was_confirming = self._is_confirming
        self._is_confirming = False
        if key not in self._directions:
            return Request.EXIT if was_confirming and key == CONFIRM_KEY else None
        before = self._wanted
        self._wanted = clamp(before + self._directions[key], 0, len(self._stops) - 1)
        return self._show(play=self._wanted > before)

    def arrives_with(self, status: Status) -> bool:
        """True once, when the worker has reached the wanted stop: so the whole screen changes at one time."""
        if status.request_id != self._request_id or self._arrived_id == self._request_id:
            return False
        self._arrived_id = self._request_id
        self.caption = Caption(self._stops, self._wanted, self._next_hint)
        return True

    def open_stop(self, _: ViewContext) -> Action:
        return tuple(self.caption.stop.actions())

    def _show(self, play: bool) -> Show:
        stop = self._stops[self._wanted]
        self._request_id += 1
        step = stop.step if play else stop.last_step
        return Show(
            stop.plan,
            step,
            play_to=stop.last_step if step < stop.last_step else None,
            pace=(stop.last_step - stop.step) / stop.seconds,
            request_id=self._request_id,
        )
