"""The types of a view, of its panes, and of the pictures that a pane can show."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ...charts.canvas import Canvas, Rect, Span, wrap
from .actions import Action
from .context import Asker, ViewContext
from .shortcuts import Shortcut

MAX_ABSENCE_WIDTH = 60


def _always(_: ViewContext) -> bool:
    return True


class Captions(NamedTuple):
    """The texts on a pane's border. Each is a list of ways to say it, and the first that fits is used."""

    top: Sequence[Sequence[Span]] = ()
    bottom: Sequence[Sequence[Span]] = ()


Draw = Callable[[Canvas, ViewContext], Captions]


class Picture(NamedTuple):
    """A way to draw a pane, with the questions whose answers it needs."""

    draw: Draw
    questions: Sequence[Asker] = ()


@dataclass(frozen=True, eq=False)
class Pane:
    """A titled part of a view, which may have other pictures for a tour's slides and for prose.

    `frame/body.py` chooses the picture, so a function that draws never asks which case it is in.
    """

    title: str
    about: str  # the text for the help
    draw: Draw
    questions: Sequence[Asker] = ()  # These are asked only while in sight. `draw` reads them by `context.answer`.
    shortcuts: Sequence[Shortcut] = ()  # the keys that the footer shows while the pane is zoomed
    applies: Callable[[ViewContext], bool] = _always  # whether the pane is offered
    large: Picture | None = None  # the picture on a slide
    prose: Picture | None = None  # the picture if the data is prose
    large_prose: Picture | None = None  # the picture on a slide of prose; without it, `prose` comes before `large`


Layout = dict[Pane, Rect]


@dataclass(frozen=True, eq=False)
class View:
    name: str
    about: str  # the line that says what you are looking at
    panes: Sequence[Pane]
    layout: Callable[[Rect, ViewContext], Layout]  # Panes that it leaves out are a number key away.
    shortcuts: Sequence[Shortcut]
    header: Callable[[Canvas, ViewContext], None] | None = None  # one more line, above the panes
    glossary: Mapping[str, str] = field(default_factory=dict)  # the terms that the help explains
    applies: Callable[[ViewContext], bool] = _always  # whether the view has a tab
    large_header: Callable[[Canvas, ViewContext], None] | None = None  # the header on a slide, if it differs
    prose_layout: Callable[[Rect, ViewContext], Layout] | None = None  # the layout for prose, if it differs


def on_click(canvas: Canvas, action: Action) -> None:
    canvas.on_press(lambda _x, _y: action)


def draw_absence(canvas: Canvas, why: str) -> None:
    """Say in the middle of the canvas why there is no picture."""
    lines = wrap(why, min(MAX_ABSENCE_WIDTH, canvas.width - 2))
    top = max(0, (canvas.height - len(lines)) // 2)
    for y, line in enumerate(lines, start=top):
        canvas.centre(y, line, canvas.palette.dim)
