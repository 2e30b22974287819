"""Grids of attention: a row for each letter, showing where it looks."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

import numpy as np

from .. import glyphs
from ..arrays import Floats, Ints
from . import heat
from .canvas import Canvas, Span
from .palette import Cell

CELL_SIZES = [(wide, high) for high in (5, 4, 3, 2, 1) for wide in range(2 * high + 2, max(1, 2 * high - 2), -1)]
LABELS = 2  # columns for the rows' letters
NUMBER_WIDTH = 4  # of the narrowest cell that holds a number
OCTAVES = 2  # the relative scale runs from a quarter of an even share to four times one


class Fit(NamedTuple):
    cell_width: int
    cell_height: int
    across: int  # grids
    down: int
    rows: int  # of a grid, in sight
    columns: int


def shares(attention: Floats, absolute: bool) -> Floats:
    """Weights on a scale from 0 to 1. Early on they are all nearly even, so by default it shows how far from even."""
    return attention if absolute else _log_scale(_times_even(attention))


def _times_even(attention: Floats) -> Floats:
    """Each weight as a multiple of an even share of its row."""
    letters_seen = np.arange(1, attention.shape[-1] + 1)
    return attention * letters_seen[:, None]


def _log_scale(multiples: Floats) -> Floats:
    scaled: Floats = 0.5 + np.log2(multiples.clip(1e-9)) / (2 * OCTAVES)
    return scaled


def cell_values(attention: Floats, absolute: bool) -> Floats:
    """What the cells say, rounded as it is written. Both a cell's number and its colour come from this."""
    return attention.round(2) if absolute else heat.rounded(_times_even(attention))


def cell_levels(values: Floats, absolute: bool, ramp: Sequence[Cell]) -> Ints:
    """The colours of `cell_values`."""
    return heat.levels(values if absolute else _log_scale(values), ramp)


def _cell_label(value: float, absolute: bool, width: int) -> str:
    if absolute:
        return f"{value:.0%}"
    if width > NUMBER_WIDTH:
        return heat.label(value) + "×"
    return heat.label(value)  # with its sign it would touch the next


def legend(canvas: Canvas, absolute: bool) -> list[Span]:
    low, high = ("0%", "100%") if absolute else (f"1/{2**OCTAVES}×", f"{2**OCTAVES}× an even share")
    return heat.legend(canvas, low, canvas.ink.heat, high)


def fit(width: int, height: int, labels: Sequence[str], *wanted: int) -> Fit:
    """The largest cells that show the first `wanted` number of grids, or the next; else as much as can be shown."""
    size, narrow = len(labels), max(map(glyphs.width, labels))
    for count in (*wanted, 1):
        for cell_width, cell_height in [*CELL_SIZES, (narrow, 1)]:
            across = max(0, (width - LABELS + 1) // (max(6, size * cell_width) + 1))
            down = max(cell_height == 1 and cell_width <= 2, height // (size * cell_height + 2))
            if across * down >= count:
                down = ceil(count / across) if count == wanted[0] else down
                across = ceil(count / down) if count == wanted[0] else across
                return Fit(cell_width, cell_height, across, down, min(size, max(1, height - 2)), size)
    return Fit(narrow, 1, 1, 1, min(size, max(1, height - 2)), max(1, (width - LABELS) // narrow))


def grids(
    canvas: Canvas, fit: Fit, heads: Sequence[tuple[str, Floats]], labels: Sequence[str], absolute: bool,
    scroll: tuple[int, int] = (0, 0), numbers: bool = False,
) -> None:  # fmt: skip
    """Draw titled heads. Of a long word it shows the end, or `scroll` rows and columns back from there."""
    ink, (cell_width, cell_height, across, down, n_rows, n_columns) = canvas.ink, fit
    last_row = max(n_rows, len(labels) - scroll[0])
    first_column = max(0, last_row - n_columns - scroll[1])
    rows, columns = range(last_row - n_rows, last_row), range(first_column, min(last_row, first_column + n_columns))
    width, height = max(6, n_columns * cell_width), n_rows * cell_height + 2
    gap = max(1, min(4, (canvas.width - LABELS - across * width) // across))
    air = int(canvas.height >= down * (height + 1))
    left = LABELS + max(0, (canvas.width - LABELS - across * (width + gap) + gap) // 2)
    top = max(0, (canvas.height - down * (height + air) + air) // 2)
    for i, (title, weights) in enumerate(heads):
        x, y = left + i % across * (width + gap), top + i // across * (height + air)
        canvas.put(x, y, title, ink.dim)
        values = cell_values(weights, absolute)
        cells = cell_levels(values, absolute, ink.heat)
        for line, r in enumerate(rows):
            at, seen = y + 1 + line * cell_height, cells[r, columns.start : min(r + 1, columns.stop)].tolist()
            heat.row(canvas, x, at, seen, ink.heat, cell_width, cell_height)
            at += (cell_height - 1) // 2
            if i % across == 0:
                canvas.put(x - LABELS, at, labels[r], ink.strong)
            for c, level in enumerate(seen if numbers and cell_width >= NUMBER_WIDTH else []):
                number = _cell_label(values[r, columns.start + c], absolute, cell_width)
                canvas.put(x + c * cell_width + (cell_width - len(number)) // 2, at, number, ink.heat[level][1])
        for c, column in enumerate(columns):
            canvas.put(x + c * cell_width + (cell_width - 1) // 2, y + height - 1, labels[column], ink.text)
