"""The state that says which view is open, and where keys go."""

from __future__ import annotations

import enum
from dataclasses import dataclass, replace

from .actions import Handler, update
from .context import ViewContext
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
    overlay_line: int = 0  # the overlay's first line in sight
    typing: TextField | None = None

    def for_other_data(self) -> Navigation:
        return Navigation(self.view, self.zoom)


def is_slide(context: ViewContext) -> bool:
    """Tell whether a tour shows one picture without the dashboard around it: a zoomed pane, or the model's diff."""
    navigation = context.state(Navigation)
    has_one_picture = navigation.overlay is Overlay.MODEL_DIFF if navigation.overlay else navigation.zoom > 0
    return context.on_tour and has_one_picture


def show_view(name: str) -> Navigation:
    return Navigation(view=name)


def toggle_zoom(number: int) -> Handler:
    return update(Navigation, lambda now: replace(now, zoom=0 if now.zoom == number else number))


def type_into(field: TextField | None) -> Handler:
    return update(Navigation, lambda now: replace(now, typing=field))
