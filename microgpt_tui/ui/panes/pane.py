"""What every pane is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...charts.canvas import Span
from ..prober import Question
from ..scene import Scene


class Captions(NamedTuple):
    """For the border. Each is a list of ways to say it; the first that fits is used."""

    top: Sequence[Sequence[Span]] = ()
    bottom: Sequence[Sequence[Span]] = ()


@dataclass(frozen=True, eq=False)
class Pane:
    title: str
    about: str  # for the help
    draw: Callable[..., Captions]  # given a canvas, the scene, and an answer to each question
    ask: Callable[[Scene, int, int], Sequence[Question]] = lambda *_: ()  # given the canvas's width and height
    hints: Sequence[tuple[str, str]] = ()  # keys for the footer, while it is zoomed
