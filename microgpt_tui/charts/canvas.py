"""A grid of styled cells. Whatever is drawn outside it is dropped."""

from __future__ import annotations

import copy
import itertools
from collections.abc import Callable
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style

from .. import glyphs
from .palette import Palette

Span = tuple[str, Style]


class Rect(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    def cut_top(self, height: int) -> tuple[Rect, Rect]:
        return self._replace(height=height), self._replace(y=self.y + height, height=self.height - height)

    def cut_left(self, width: int) -> tuple[Rect, Rect]:
        return self._replace(width=width), self._replace(x=self.x + width, width=self.width - width)

    def holds(self, x: int, y: int) -> bool:
        return self.x <= x < self.x + self.width and self.y <= y < self.y + self.height


class Hotspot(NamedTuple):
    area: Rect
    press: Callable[[int, int], object]  # given the cell within the area; a drag may leave it, and gets the nearest
    drags: bool


class Canvas:
    def __init__(self, width: int, height: int, palette: Palette) -> None:
        self.width = width
        self.height = height
        self.palette = palette
        self.chars = [[" "] * width for _ in range(height)]
        self.styles = [[palette.text] * width for _ in range(height)]
        self.hotspots: list[Hotspot] = []
        self.measurements: dict[type, object] = {}
        self._x = self._y = 0

    @property
    def area(self) -> Rect:
        return Rect(0, 0, self.width, self.height)

    def part(self, x: int = 0, y: int = 0, width: int = 10**6, height: int = 10**6) -> Canvas:
        """A window on the same cells."""
        x = max(0, x)
        y = max(0, y)
        part = copy.copy(self)
        part._x = self._x + x
        part._y = self._y + y
        part.width = max(0, min(width, self.width - x))
        part.height = max(0, min(height, self.height - y))
        return part

    def padded(self) -> Canvas:
        return self.part(1, 0, self.width - 2)

    def put(self, x: int, y: int, text: str, style: Style | None = None) -> int:
        """Returns the column after the text."""
        cells = glyphs.cells(text)
        start = max(0, x)
        stop = min(self.width, x + len(cells))
        if 0 <= y < self.height and start < stop:
            row = self.chars[self._y + y]
            left = self._x + start
            right = self._x + stop
            if not row[left]:  # never leave half of a wide character
                row[left - 1] = " "
            row[left:right] = cells[start - x : stop - x]
            row[left] = row[left] or " "
            if stop - x < len(cells) and not cells[stop - x]:
                row[right - 1] = " "
            if right < len(row) and not row[right]:
                row[right] = " "
            self.styles[self._y + y][left:right] = [style or self.palette.text] * (stop - start)
        return x + len(cells)

    def line(self, x: int, y: int, *spans: Span) -> int:
        for text, style in spans:
            x = self.put(x, y, text, style)
        return x

    def right(self, y: int, *spans: Span, margin: int = 0) -> int:
        """Returns the column where the text starts."""
        x = self.width - margin - span_width(*spans)
        self.line(x, y, *spans)
        return x

    def centre(self, y: int, text: str, style: Style | None = None) -> None:
        self.put(max(0, (self.width - glyphs.width(text)) // 2), y, text, style)

    def paragraph(self, y: int, text: str, style: Style | None = None) -> int:
        """Returns the row after it."""
        lines = wrap(text, self.width)
        for i, line in enumerate(lines):
            self.put(0, y + i, line, style)
        return y + len(lines)

    def clear(self) -> None:
        for y in range(self.height):
            self.put(0, y, " " * self.width)

    def box(self) -> Canvas:
        """Draw a border, and return what is inside it."""
        rule = "─" * (self.width - 2)
        faint = self.palette.faint
        self.put(0, 0, f"╭{rule}╮", faint)
        self.put(0, self.height - 1, f"╰{rule}╯", faint)
        for y in range(1, self.height - 1):
            self.put(0, y, "│", faint)
            self.put(self.width - 1, y, "│", faint)
        return self.part(1, 1, self.width - 2, self.height - 2)

    def row(self, y: int) -> list[str]:
        return self.chars[self._y + y][self._x : self._x + self.width]

    def on_press(self, press: Callable[[int, int], object], drags: bool = False) -> None:
        self.hotspots.append(Hotspot(Rect(self._x, self._y, self.width, self.height), press, drags))

    def on_click(self, function: Callable[..., object], *arguments: object) -> None:
        self.on_press(lambda *_: function(*arguments))

    def report(self, value: object) -> None:
        """Keep what drawing found out, such as how many heads fitted, for later keys. The last of each type stays."""
        self.measurements[type(value)] = value

    def segments(self, y: int) -> list[Segment]:
        """One row of the whole grid, with equal neighbours merged."""
        chars = self.chars[y]
        styles = self.styles[y]
        segments = []
        x = 0
        for _, run in itertools.groupby(styles, key=id):
            start = x
            x = x + len(list(run))
            segments.append(Segment("".join(chars[start:x]), styles[start]))
        return segments


def span_width(*spans: Span) -> int:
    return sum(glyphs.width(text) for text, _ in spans)


def wrap(text: str, width: int) -> list[str]:
    """At spaces where there are any, and counting cells."""
    lines = []
    cells = list(glyphs.cells(" ".join(text.split())))
    width = max(2, width)
    while len(cells) > width:
        cut = next((i for i in range(width, width // 3, -1) if cells[i] == " "), width - (not cells[width]))
        lines.append("".join(cells[:cut]))
        cells = cells[cut + (cells[cut] == " ") :]
    return [*lines, "".join(cells)]


def clamp(number: int, low: int, high: int) -> int:
    """`low` wins if the bounds cross."""
    return max(low, min(number, high))


def window(size: int, room: int, cursor: int) -> range:
    """The part of a long list to show, with the cursor near its middle."""
    start = clamp(cursor - room // 2, 0, size - room)
    return range(start, min(size, start + max(0, room)))
