"""Lines in braille, with two by four dots to a cell."""

import numpy as np
from rich.style import Style

from ..arrays import Floats
from .canvas import Canvas

BITS = np.array([[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]])
BLOBS = "⠛⠶⣤"


def trace(canvas: Canvas, xs: Floats, ys: Floats) -> dict[tuple[int, int], str]:
    """The cells of a line through points that run from 0 to 1, rightwards and upwards."""
    if not (len(xs) and canvas.width and canvas.height):
        return {}
    x, y = xs.clip(0, 1) * (2 * canvas.width - 1), (1 - ys.clip(0, 1)) * (4 * canvas.height - 1)
    way = np.concatenate([[0], np.cumsum(np.maximum(np.abs(np.diff(x)), np.abs(np.diff(y))))])
    along = np.append(np.arange(0, way[-1]), way[-1])
    columns, rows = (np.interp(along, way, part).round().astype(int) for part in (x, y))
    grid = np.zeros((canvas.height, canvas.width), int)
    np.bitwise_or.at(grid, (rows // 4, columns // 2), BITS[rows % 4, columns % 2])
    filled = np.nonzero(grid)
    cells = zip(filled[1].tolist(), filled[0].tolist(), grid[filled].tolist())
    return {(column, row): chr(0x2800 + dots) for column, row, dots in cells}


def line(canvas: Canvas, xs: Floats, ys: Floats, style: Style) -> None:
    for (x, y), char in trace(canvas, xs, ys).items():
        canvas.put(x, y, char, style)


def cell(canvas: Canvas, x: float, y: float) -> tuple[int, int]:
    return round(min(1, max(0, x)) * (2 * canvas.width - 1)) // 2, _dot_row(canvas, y) // 4


def blob(canvas: Canvas, x: float, y: float, style: Style) -> None:
    canvas.put(*cell(canvas, x, y), BLOBS[(0, 1, 1, 2)[_dot_row(canvas, y) % 4]], style)


def level(canvas: Canvas, y: float, style: Style) -> int:
    """A dotted line across. Returns its row."""
    row, dot = divmod(_dot_row(canvas, y), 4)
    canvas.put(0, row, chr(0x2800 + BITS[dot, 0]) * canvas.width, style)
    return row


def _dot_row(canvas: Canvas, y: float) -> int:
    return round((1 - min(1, max(0, y))) * (4 * canvas.height - 1))
