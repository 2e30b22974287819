"""Variables as rows of labelled figures. Those with an item for each of the same letters share a table."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rich.style import Style

from .... import glyphs
from ....arrays import Floats
from ....charts import heat
from ....charts.canvas import Span, clamp
from ....charts.palette import Palette

Row = list[Span]
MAX_NAME = 12
SCALED_BELOW = 0.05


class Figures(NamedTuple):
    name: str
    numbers: Floats
    style: Style
    letters: Sequence[str] = ()  # the letters along its first axis, if it has an item for each
    titles: Sequence[str] = ()  # the titles of a vector's items, if they have any

    @property
    def exponent(self) -> int:
        """Return the power of ten that makes very small or very large numbers readable, or 0 if they need none."""
        largest = float(np.abs(heat.finite(self.numbers)).max())
        if largest == 0 or SCALED_BELOW <= largest < 9.995:
            return 0
        return math.floor(math.log10(largest * 1.0005))

    @property
    def title(self) -> str:
        name = glyphs.shorten(self.name, MAX_NAME)
        return f"{name} ×1e{self.exponent}" if self.exponent else name


class Sheet:
    def __init__(self, palette: Palette, width: int, variables: Sequence[Figures]) -> None:
        self._palette = palette
        self._width = width
        self._variables = variables
        self._decimals = 3 if width >= 120 else 2
        self._pitch = self._decimals + 4
        self._name_width = max((glyphs.width(v.title) for v in variables if not v.letters), default=0)

    def rows(self, max_lines: int | None = None, max_letters: int | None = None) -> list[Row]:
        """Return the rows, with at most `max_lines` for a vector, and the latest `max_letters` letters in a table."""
        rows: list[Row] = []
        for variable in self._variables:
            alike = [other for other in self._variables if other.letters == variable.letters]
            if not variable.letters:
                rows += self._plain(variable, max_lines)
            elif variable is alike[0]:
                for group in self._side_by_side(alike):
                    rows += self._table(group, max_letters)
        return rows

    def _text(self, numbers: Floats, exponent: int) -> str:
        return "".join(f"{number:z{self._pitch}.{self._decimals}f}" for number in (numbers / 10.0**exponent).tolist())

    def _label(self, text: str, style: Style) -> Span:
        return text + " " * (self._name_width - glyphs.width(text)), style

    def _plain(self, variable: Figures, max_lines: int | None) -> list[Row]:
        dim = self._palette.dim
        if variable.numbers.ndim == 0:
            figure = f" {float(variable.numbers): z#.{self._decimals + 2}g}"
            return [[self._label(glyphs.shorten(variable.name, MAX_NAME), variable.style), (figure, variable.style)]]
        numbers = variable.numbers.ravel()
        exponent = variable.exponent
        per_line = max(1, (self._width - self._name_width - 1) // self._pitch)
        per_line = per_line if per_line < 8 or len(numbers) <= per_line else per_line // 4 * 4
        starts = range(0, len(numbers), per_line)
        rows: list[Row] = []
        for start in starts[:max_lines]:
            if variable.titles:
                titles = variable.titles[start : start + per_line]
                heading = "".join(" " * (self._pitch - glyphs.width(title)) + title for title in titles)
                rows.append([self._label("", dim), (heading, dim)])
            if start:
                label = self._label("" if variable.titles else f"[{start}]".rjust(self._name_width), dim)
            else:
                label = self._label(variable.title, variable.style)
            rows.append([label, (self._text(numbers[start : start + per_line], exponent), variable.style)])
        if max_lines is not None and len(starts) > max_lines:
            rows[-1].append(("…", dim))
        return rows

    def _column_width(self, variable: Figures) -> int:
        count = 1 if variable.numbers.ndim == 1 else variable.numbers.shape[1]
        return max(count * self._pitch, glyphs.width(variable.title) + 1) + 1

    def _side_by_side(self, variables: list[Figures]) -> list[list[Figures]]:
        groups: list[list[Figures]] = [[]]
        used = self._lead
        for variable in variables:
            if groups[-1] and used + self._column_width(variable) > self._width:
                groups.append([])
                used = self._lead
            groups[-1].append(variable)
            used += self._column_width(variable)
        return groups

    @property
    def _lead(self) -> int:
        """Return the width of a table's first column. It is that of the names, so that tables line up with vectors."""
        return max(2, self._name_width)

    def _table(self, variables: list[Figures], max_letters: int | None) -> list[Row]:
        dim = self._palette.dim
        letters = variables[0].letters
        count = len(letters)
        first = 0 if max_letters is None else clamp(count - max_letters, 0, count - 1)
        heading: Row = [((f"…{first}" if first else "").ljust(self._lead), dim)]
        rows = [[(letter + " " * (self._lead - glyphs.width(letter)), self._palette.key)] for letter in letters]
        for variable in variables:
            width = self._column_width(variable) - 1
            is_vector = variable.numbers.ndim == 1
            title = variable.title.rjust(width) if is_vector else f"  {variable.title}".ljust(width)
            heading.append((title + " ", variable.style))
            room = max(1, (self._width - self._lead - 1) // self._pitch)
            exponent = variable.exponent
            for index in range(first, count):
                numbers = np.atleast_1d(variable.numbers[index])
                text = self._text(numbers[:room], exponent)
                rows[index].append((text + "…" if len(numbers) > room else text.rjust(width) + " ", variable.style))
        return [heading, *rows[first:]]
