"""Attention on a sentence: a row for each head, showing where one letter looks."""

from collections.abc import Sequence

from .. import glyphs
from ..model.recording.sight import Grid
from . import attention
from .canvas import Canvas, clamp

MAX_CELL_WIDTH = 3


def letters_in_sight(width: int, labels: Sequence[str], position: int) -> tuple[range, int]:
    """Choose the letters to show and the width of a cell. The letters up to `position` get room first."""
    narrowest = max(map(glyphs.width, labels))
    cell_width = clamp(width // len(labels), narrowest, MAX_CELL_WIDTH)
    room = max(1, width // cell_width)
    start = max(0, position + 1 - room)
    return range(start, min(len(labels), start + room)), cell_width


def spaced(label: str) -> str:
    return " " if label == glyphs.SPACE else label


def sentence(canvas: Canvas, labels: Sequence[str], letters: range, position: int, cell_width: int) -> None:
    palette = canvas.palette
    for column, i in enumerate(letters):
        style = palette.chosen if i == position else palette.strong if i < position else palette.faint
        canvas.put(column * cell_width + (cell_width - 1) // 2, 0, spaced(labels[i]), style)


def head(canvas: Canvas, grid: Grid, labels: Sequence[str], seen: range, cell_width: int, absolute: bool) -> None:
    """Draw where the last letter of `seen` looks.

    Cells of plain colour repeat their letters, so that the row can be read.
    """
    ramp = canvas.palette.heat
    values = attention.cell_values(grid, absolute)[seen.stop - 1, seen.start : seen.stop]
    for column, level in enumerate(attention.cell_levels(values, absolute, ramp).tolist()):
        char, style = ramp[level]
        for y in range(canvas.height):
            canvas.put(column * cell_width, y, char * cell_width, style)
        if char == " ":
            label = spaced(labels[seen.start + column])
            canvas.put(column * cell_width + (cell_width - 1) // 2, (canvas.height - 1) // 2, label, style)
    attention.mark_unseen(canvas, grid.is_visible[seen.stop - 1, seen.start : seen.stop], cell_width)
