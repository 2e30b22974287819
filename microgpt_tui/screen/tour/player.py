"""The player, which leads a tour from stop to stop."""

from collections.abc import Sequence

from ...charts.canvas import clamp
from ...plan import Plan
from ...worker.commands import Command, Prepare, Show
from ...worker.status import Status
from ..core.actions import UNTIL_NEXT_KEY, Action, Request, Say
from ..core.context import ViewContext
from ..core.navigation import Navigation
from ..views.runs import RUNS
from ..views.runs.curves import CURVES
from ..views.runs.state import RunsState
from .caption import Caption
from .stop import Stop

CLICKER = {"pagedown": 1, "pageup": -1}
ARROWS = {"right": 1, "down": 1, "left": -1, "up": -1}
CONFIRM_KEY = "y"
NOTES_KEY = "N"
BLANK_KEY = "b"  # Clickers send this key, so it does nothing.


class TourPlayer:
    def __init__(self, stops: Sequence[Stop], arrows: bool = False, first: int = 0) -> None:
        """Begin at the stop with the index `first`. With `arrows`, the arrow keys change the stop too."""
        self._stops = stops
        self._directions = CLICKER | ARROWS if arrows else CLICKER
        self._next_hint = "→ next" if arrows else "pagedown"
        self._wanted = first  # the index of the stop that the worker is heading for
        self._request_id = 0
        self._arrived_id = 0
        self._is_confirming = False
        self.caption = Caption(stops, first, self._next_hint)  # the caption of the stop on the screen

    def opening_commands(self) -> list[Command]:
        """Return the commands that show the first stop at once, and prepare the others' runs in their order."""
        steps: dict[Plan, range] = {}
        for stop in [*self._stops[self._wanted :], *self._stops[: self._wanted]]:
            for plan in (stop.plan, *stop.beside):
                known = steps.get(plan, range(stop.step, stop.last_step))
                steps[plan] = range(min(known.start, stop.step), max(known.stop, stop.last_step))
        return [self.go_to(self._wanted, play=True), Prepare(steps)]

    def ask_to_quit(self) -> Say:
        self._is_confirming = True
        return Say(f"Quit the talk? {CONFIRM_KEY} quits, and any other key goes on.", seconds=UNTIL_NEXT_KEY)

    def takes(self, key: str) -> bool:
        return self._is_confirming or key in self._directions or key in (NOTES_KEY, BLANK_KEY)

    def press(self, key: str) -> Action:
        """Return the action of a key that the tour takes.

        Going back shows a stop as it ended, without playing it again.
        """
        was_confirming = self._is_confirming
        self._is_confirming = False
        if key == NOTES_KEY:
            return self._notes
        if key not in self._directions:
            return Request.EXIT if was_confirming and key == CONFIRM_KEY else None
        index = clamp(self._wanted + self._directions[key], 0, len(self._stops) - 1)
        return self.go_to(index, play=index > self._wanted)

    def _notes(self, context: ViewContext) -> Action:
        notes = self.caption.filled(self.caption.stop.notes, context)
        return Say(notes or "This stop has no notes.", seconds=UNTIL_NEXT_KEY)

    def show_comparison(self, _: ViewContext) -> Action:
        return Navigation(RUNS.name.lower(), zoom=RUNS.panes.index(CURVES) + 1), RunsState(shows_accuracy=True)

    def arrives_with(self, status: Status) -> bool:
        """Take up the wanted stop if the worker has just reached it, and tell whether it has.

        This is true once for each request, so that the whole screen changes at one time.
        """
        if status.request_id != self._request_id or self._arrived_id == self._request_id:
            return False
        self._arrived_id = self._request_id
        self.caption = Caption(self._stops, self._wanted, self._next_hint)
        return True

    def open_stop(self, _: ViewContext) -> Action:
        return tuple(self.caption.stop.actions())

    def go_to(self, index: int, play: bool) -> Show:
        self._wanted = index
        stop = self._stops[index]
        self._request_id += 1
        step = stop.step if play else stop.last_step
        return Show(
            stop.plan,
            step,
            play_to=stop.last_step if step < stop.last_step else None,
            pace=(stop.last_step - stop.step) / stop.seconds,
            beside=stop.beside,
            request_id=self._request_id,
        )
