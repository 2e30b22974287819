"""Which view is open, and where keys go."""

from __future__ import annotations

import enum
from dataclasses import dataclass, replace

from .actions import Handler, update
from .state import State
from .text_field import TextField


class Overlay(enum.Enum):
    """A page in place of the view."""

    HELP = enum.auto()
    MODEL_DIFF = enum.auto()


@dataclass(frozen=True)
class Navigation(State):
    view: str = "live"
    zoom: int = 0  # the number of the pane that fills the view, or 0
    overlay: Overlay | None = None
    overlay_line: int = 0  # the first in sight
    typing: TextField | None = None

    def for_other_data(self) -> Navigation:
        return Navigation(self.view, self.zoom)


def show_view(name: str) -> Navigation:
    return Navigation(view=name)


def toggle_zoom(number: int) -> Handler:
    return update(Navigation, lambda now: replace(now, zoom=0 if now.zoom == number else number))


def type_into(field: TextField | None) -> Handler:
    return update(Navigation, lambda now: replace(now, typing=field))
