"""Which view is open, and where keys go."""

from __future__ import annotations

from dataclasses import dataclass, replace

from .actions import Handler, update
from .state import State
from .text_field import TextField


@dataclass(frozen=True)
class Navigation(State):
    view: str = "live"
    zoom: int = 0  # the number of the pane that fills the view, or 0
    help_line: int | None = None  # the first in sight, while the help is open
    typing: TextField | None = None

    def for_another_model(self) -> Navigation:
        return Navigation(self.view, self.zoom)


def show_view(name: str) -> Navigation:
    return Navigation(view=name)


def toggle_zoom(number: int) -> Handler:
    return update(Navigation, lambda now: replace(now, zoom=0 if now.zoom == number else number))


def type_into(field: TextField | None) -> Handler:
    return update(Navigation, lambda now: replace(now, typing=field))
