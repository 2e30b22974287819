"""Grids of attention: a row for each letter, showing where it looks."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

import numpy as np

from .. import glyphs
from ..arrays import Flags, Floats, Ints
from ..model.recording.sight import Grid
from . import heat
from .canvas import Canvas, Span, clamp
from .palette import Cell

LABELS = 2  # The rows' letters take this many columns.
TEXT_ROWS = 2  # A grid has its title above it, and its letters below.
TITLE_WIDTH = 6  # No grid is narrower than this.
NUMBER_WIDTH = 4  # A narrower cell holds no number.
MAX_GAP = 4  # At most this many columns lie between grids.
UNSEEN = "/"  # This marks an earlier letter that a head cannot see.
OCTAVES = 2  # The relative scale runs from a quarter of an even share to four times an even share.
# Each is (width, height), largest first. A character is half as wide as it is high, so these look about square.
CELL_SIZES = [
    (12, 5), (11, 5), (10, 5), (9, 5),
    (10, 4), (9, 4), (8, 4), (7, 4),
    (8, 3), (7, 3), (6, 3), (5, 3),
    (6, 2), (5, 2), (4, 2), (3, 2),
    (4, 1), (3, 1), (2, 1),
]  # fmt: skip


class Fit(NamedTuple):
    cell_width: int
    cell_height: int
    across: int  # This and `down` count grids.
    down: int
    rows: int  # This and `columns` count the cells of one grid that are in sight.
    columns: int

    @property
    def grid_width(self) -> int:
        return max(TITLE_WIDTH, self.columns * self.cell_width)

    @property
    def grid_height(self) -> int:
        return self.rows * self.cell_height + TEXT_ROWS


def shares(grid: Grid, absolute: bool) -> Floats:
    """Put attention weights on a scale from 0 to 1, with NaN where the head cannot see.

    Early on they are all nearly even, so the scale shows how far from even they are, unless it is `absolute`.
    """
    return np.where(grid.is_visible, grid.shares if absolute else _log_scale(_times_even(grid)), np.nan)


def _times_even(grid: Grid) -> Floats:
    """Express each weight as a multiple of an even share among the letters that its row sees."""
    multiples: Floats = grid.shares * grid.is_visible.sum(axis=-1, keepdims=True)
    return multiples


def _log_scale(multiples: Floats) -> Floats:
    scaled: Floats = 0.5 + np.log2(multiples.clip(1e-9)) / (2 * OCTAVES)
    return scaled


def cell_values(grid: Grid, absolute: bool) -> Floats:
    """Return the cells' values, rounded as they are written. Both a cell's number and its colour come from these."""
    return grid.shares.round(2) if absolute else heat.rounded(_times_even(grid))


def cell_levels(values: Floats, absolute: bool, ramp: Sequence[Cell]) -> Ints:
    """Return the level on the ramp of each of the `cell_values`."""
    return heat.levels(values if absolute else _log_scale(values), ramp)


def _cell_label(value: float, absolute: bool, width: int) -> str:
    if absolute:
        return f"{value:.0%}"
    if width > NUMBER_WIDTH:
        return heat.label(value) + "×"
    return heat.label(value)  # With the ×, it would touch the next number.


def legend(canvas: Canvas, absolute: bool) -> list[Span]:
    if absolute:
        return heat.legend(canvas, "0%", canvas.palette.heat, "100%")
    most = 2**OCTAVES
    return heat.legend(canvas, f"1/{most}×", canvas.palette.heat, f"{most}× an even share")


def with_unseen(canvas: Canvas, ways: list[list[Span]]) -> list[list[Span]]:
    """Add to the ways of writing a legend those that explain the mark of a letter which a head cannot see."""
    dim = canvas.palette.dim
    explained = [[*way, (f" · {UNSEEN} cannot see", dim)] for way in ways]
    return [*explained, [*ways[-1], (f" {UNSEEN} unseen", dim)], *ways]


def mark_unseen(canvas: Canvas, is_visible: Flags, width: int) -> None:
    """Draw over the cells of a row that the head cannot see. The row fills the canvas's height."""
    for column in np.flatnonzero(~is_visible).tolist():
        cell = canvas.part(x=column * width, width=width)
        cell.clear()
        cell.put((width - 1) // 2, (canvas.height - 1) // 2, UNSEEN, canvas.palette.faint)


def fit(width: int, height: int, labels: Sequence[str], *wanted: int) -> Fit:
    """Choose the largest cells that show the first `wanted` number of grids, or failing that the next.

    If not even one grid fits, show as much of it as there is room for.
    """
    size = len(labels)
    label_width = max(map(glyphs.width, labels))
    rows = clamp(height - TEXT_ROWS, 1, size)
    for count in (*wanted, 1):
        for cell_width, cell_height in [*CELL_SIZES, (label_width, 1)]:
            down = _grids_down(height, size, cell_width, cell_height)
            if down == 0:
                continue
            across = _grids_across(width, size, cell_width)
            if across * down < count:
                continue
            if count == wanted[0]:  # All are in sight, so leave as few places empty as possible.
                down = ceil(count / across)
                across = ceil(count / down)
            return Fit(cell_width, cell_height, across, down, rows, columns=size)
    columns = max(1, (width - LABELS) // label_width)
    return Fit(cell_width=label_width, cell_height=1, across=1, down=1, rows=rows, columns=columns)


def _grids_across(width: int, size: int, cell_width: int) -> int:
    """Count the grids that fit side by side, with at least a column between them."""
    grid_width = max(TITLE_WIDTH, size * cell_width)
    return max(0, (width - LABELS + 1) // (grid_width + 1))


def _grids_down(height: int, size: int, cell_width: int, cell_height: int) -> int:
    whole = height // (size * cell_height + TEXT_ROWS)
    if cell_height == 1 and cell_width <= 2:  # Cells get no smaller, so a grid that is too tall scrolls.
        return max(1, whole)
    return whole


def grids(
    canvas: Canvas,
    fit: Fit,
    heads: Sequence[tuple[str, Grid]],
    labels: Sequence[str],
    absolute: bool,
    scroll: tuple[int, int] = (0, 0),
    numbers: bool = False,
) -> None:
    """Draw titled heads. A long word shows its end, or the part `scroll` rows and columns back from there."""
    palette = canvas.palette
    with_numbers = numbers and fit.cell_width >= NUMBER_WIDTH
    rows, columns = _in_sight(fit, len(labels), scroll)
    column_labels = labels[columns.start : columns.stop]
    corners = _corners(canvas, fit, len(heads))
    for i, (title, grid) in enumerate(heads):
        x, y = corners[i]
        is_leftmost = i % fit.across == 0
        canvas.put(x, y, title, palette.dim)
        values = cell_values(grid, absolute)
        levels = cell_levels(values, absolute, palette.heat)
        for line, row in enumerate(rows):
            top = y + 1 + line * fit.cell_height
            middle = top + (fit.cell_height - 1) // 2
            seen = slice(columns.start, min(row + 1, columns.stop))  # No letter looks ahead.
            row_levels = levels[row, seen].tolist()
            heat.row(canvas, x, top, row_levels, palette.heat, width=fit.cell_width, height=fit.cell_height)
            if is_leftmost:
                canvas.put(x - LABELS, middle, labels[row], palette.strong)
            if with_numbers:
                texts = [_cell_label(value, absolute, fit.cell_width) for value in values[row, seen].tolist()]
                _numbers(canvas, x, middle, texts, row_levels, width=fit.cell_width)
            mark_unseen(canvas.part(x, top, height=fit.cell_height), grid.is_visible[row, seen], fit.cell_width)
        _column_labels(canvas, x, y + fit.grid_height - 1, column_labels, width=fit.cell_width)


def _in_sight(fit: Fit, size: int, scroll: tuple[int, int]) -> tuple[range, range]:
    """Return the rows and the columns of a grid that are in sight."""
    rows_back, columns_back = scroll
    end = max(fit.rows, size - rows_back)
    first_column = max(0, end - fit.columns - columns_back)
    rows = range(end - fit.rows, end)
    columns = range(first_column, min(end, first_column + fit.columns))
    return rows, columns


def _corners(canvas: Canvas, fit: Fit, count: int) -> list[tuple[int, int]]:
    """Return the top left of each grid, with all of them centred on the canvas."""
    spare_width = canvas.width - LABELS - fit.across * fit.grid_width
    spare_height = canvas.height - fit.down * fit.grid_height
    gap_x = clamp(spare_width // fit.across, 1, MAX_GAP)
    gap_y = 1 if spare_height >= fit.down else 0
    left = LABELS + max(0, (spare_width - gap_x * (fit.across - 1)) // 2)
    top = max(0, (spare_height - gap_y * (fit.down - 1)) // 2)
    pitch_x = fit.grid_width + gap_x
    pitch_y = fit.grid_height + gap_y
    places = (divmod(i, fit.across) for i in range(count))
    return [(left + column * pitch_x, top + row * pitch_y) for row, column in places]


def _numbers(canvas: Canvas, x: int, y: int, texts: Sequence[str], levels: Sequence[int], width: int) -> None:
    for text, level in zip(texts, levels):
        _, style = canvas.palette.heat[level]
        canvas.put(x + (width - len(text)) // 2, y, text, style)
        x += width


def _column_labels(canvas: Canvas, x: int, y: int, labels: Sequence[str], width: int) -> None:
    for label in labels:
        canvas.put(x + (width - 1) // 2, y, label, canvas.palette.text)
        x += width
