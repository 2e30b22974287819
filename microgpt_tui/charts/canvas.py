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
        top = self._replace(height=height)
        rest = self._replace(y=self.y + height, height=self.height - height)
        return top, rest

    def cut_left(self, width: int) -> tuple[Rect, Rect]:
        left = self._replace(width=width)
        rest = self._replace(x=self.x + width, width=self.width - width)
        return left, rest

    def holds(self, x: int, y: int) -> bool:
        in_columns = self.x <= x < self.x + self.width
        in_rows = self.y <= y < self.y + self.height
        return in_columns and in_rows


class Hotspot(NamedTuple):
    area: Rect
    # `press` gets the cell within the area. A drag that has left the area gives it the nearest one.
    press: Callable[[int, int], object]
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
        self._x = 0  # These say where a part lies on the whole canvas.
        self._y = 0

    @property
    def area(self) -> Rect:
        return Rect(0, 0, self.width, self.height)

    def part(self, x: int = 0, y: int = 0, width: int = 10**6, height: int = 10**6) -> Canvas:
        """Return a window on the same cells."""
        x = max(0, x)
        y = max(0, y)
        part = copy.copy(self)
        part._x = self._x + x
        part._y = self._y + y
        part.width = max(0, min(width, self.width - x))
        part.height = max(0, min(height, self.height - y))
        return part

    def padded(self) -> Canvas:
        return self.part(x=1, width=self.width - 2)

    def put(self, x: int, y: int, text: str, style: Style | None = None) -> int:
        """Write a text, and return the column after it."""
        cells = glyphs.cells(text)
        start = max(0, x)
        stop = min(self.width, x + len(cells))
        if 0 <= y < self.height and start < stop:
            row = self.chars[self._y + y]
            left = self._x + start
            right = self._x + stop
            # The second cell of a wide character is empty. A space replaces any half that would be left alone.
            if not row[left]:  # The text starts inside an old wide character.
                row[left - 1] = " "
            row[left:right] = cells[start - x : stop - x]
            if not row[left]:  # The left edge cuts a new one.
                row[left] = " "
            if stop - x < len(cells) and not cells[stop - x]:  # The right edge cuts a new one.
                row[right - 1] = " "
            if right < len(row) and not row[right]:  # The text ends inside an old one.
                row[right] = " "
            style = style or self.palette.text
            self.styles[self._y + y][left:right] = [style] * (stop - start)
        return x + len(cells)

    def line(self, x: int, y: int, *spans: Span) -> int:
        for text, style in spans:
            x = self.put(x, y, text, style)
        return x

    def right(self, y: int, *spans: Span, margin: int = 0) -> int:
        """Write spans against the right edge, and return the column where they start."""
        x = self.width - margin - span_width(*spans)
        self.line(x, y, *spans)
        return x

    def centre(self, y: int, text: str, style: Style | None = None) -> None:
        spare = max(0, self.width - glyphs.width(text))
        self.put(spare // 2, y, text, style)

    def paragraph(self, y: int, text: str, style: Style | None = None) -> int:
        """Write a text wrapped to the canvas, and return the row after it."""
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
        return self.part(x=1, y=1, width=self.width - 2, height=self.height - 2)

    def row(self, y: int) -> list[str]:
        return self.chars[self._y + y][self._x : self._x + self.width]

    def on_press(self, press: Callable[[int, int], object], drags: bool = False) -> None:
        self.hotspots.append(Hotspot(Rect(self._x, self._y, self.width, self.height), press, drags))

    def report(self, value: object) -> None:
        """Keep what drawing found out, such as how many heads fitted, for later keys. The last of each type stays."""
        self.measurements[type(value)] = value

    def segments(self, y: int) -> list[Segment]:
        """Return one row of the whole grid, with neighbours of the same style merged."""
        chars = self.chars[y]
        styles = self.styles[y]
        segments = []
        start = 0
        for _, run in itertools.groupby(styles, key=id):
            stop = start + len(list(run))
            text = "".join(chars[start:stop])
            segments.append(Segment(text, styles[start]))
            start = stop
        return segments


def span_width(*spans: Span) -> int:
    return sum(glyphs.width(text) for text, _ in spans)


def wrap(text: str, width: int) -> list[str]:
    """Wrap a text to a width in cells, at spaces where there are any."""
    lines = []
    single_spaced = " ".join(text.split())
    cells = list(glyphs.cells(single_spaced))
    width = max(2, width)
    while len(cells) > width:
        cut = _line_break(cells, width)
        lines.append("".join(cells[:cut]))
        if cells[cut] == " ":
            cut += 1
        cells = cells[cut:]
    lines.append("".join(cells))
    return lines


def _line_break(cells: list[str], width: int) -> int:
    """Choose where a line ends: at the last space that leaves it over a third full, or else where no more fits."""
    for i in range(width, width // 3, -1):
        if cells[i] == " ":
            return i
    if not cells[width]:  # This is the second half of a wide character.
        return width - 1
    return width


def clamp(number: int, low: int, high: int) -> int:
    """Keep a number within bounds. If they cross, `low` wins."""
    return max(low, min(number, high))


def window(size: int, room: int, cursor: int) -> range:
    """Choose the part of a long list to show, with the cursor near its middle."""
    start = clamp(cursor - room // 2, 0, size - room)
    stop = min(size, start + max(0, room))
    return range(start, stop)
