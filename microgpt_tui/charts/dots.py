"""Lines in braille, with two by four dots to a cell, and bold ones in blocks."""

import numpy as np
from rich.style import Style

from ..arrays import Floats, Ints
from .canvas import Canvas

ACROSS = 2  # This and `DOWN` count the dots in a cell.
DOWN = 4
BLANK = 0x2800  # This is the code point of the cell with no dots.
BITS = np.array([[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]])  # [row, column] A dot adds this to `BLANK`.
BLOBS = "⠛⠶⣤"
BLOB_AT_ROW = (BLOBS[0], BLOBS[1], BLOBS[1], BLOBS[2])
LEVEL_AT_ROW = "⠁⠂⠄⡀"


def line_cells(canvas: Canvas, xs: Floats, ys: Floats) -> dict[tuple[int, int], str]:
    """Return the cells of a line through points that run from 0 to 1, rightwards and upwards."""
    if not (len(xs) and canvas.width and canvas.height):
        return {}
    dot_xs = xs.clip(0, 1) * (ACROSS * canvas.width - 1)
    dot_ys = (1 - ys.clip(0, 1)) * (DOWN * canvas.height - 1)
    dot_columns, dot_rows = _rasterize(dot_xs, dot_ys)
    grid = np.zeros((canvas.height, canvas.width), int)
    bits = BITS[dot_rows % DOWN, dot_columns % ACROSS]
    np.bitwise_or.at(grid, (dot_rows // DOWN, dot_columns // ACROSS), bits)
    rows, columns = np.nonzero(grid)
    cells = zip(columns.tolist(), rows.tolist(), grid[rows, columns].tolist())
    return {(column, row): chr(BLANK + dots) for column, row, dots in cells}


def _rasterize(xs: Floats, ys: Floats) -> tuple[Ints, Ints]:
    """Return the columns and rows of the dots along a polyline, with no gap between one and the next."""
    lengths = np.maximum(np.abs(np.diff(xs)), np.abs(np.diff(ys)))
    distances = np.concatenate([[0], np.cumsum(lengths)])
    total = distances[-1]
    samples = np.append(np.arange(0, total), total)
    columns = np.interp(samples, distances, xs).round().astype(int)
    rows = np.interp(samples, distances, ys).round().astype(int)
    return columns, rows


def line(canvas: Canvas, xs: Floats, ys: Floats, style: Style) -> None:
    for (x, y), char in line_cells(canvas, xs, ys).items():
        canvas.put(x, y, char, style)


def bold_line(canvas: Canvas, xs: Floats, ys: Floats, style: Style) -> None:
    """Draw a line in half blocks, which touch along their sides."""
    if not (len(xs) and canvas.width and canvas.height):
        return
    dot_xs = xs.clip(0, 1) * (ACROSS * canvas.width - 1)
    dot_ys = (1 - ys.clip(0, 1)) * (DOWN * canvas.height - 1)
    dot_columns, dot_rows = _rasterize(dot_xs, dot_ys)
    columns = dot_columns // ACROSS
    halves = dot_rows // 2
    grid = np.zeros((2 * canvas.height, canvas.width), int)
    grid[halves, columns] = 1
    grid[halves[1:], columns[:-1]] = 1  # This fills each corner.
    cells = grid[::2] + 2 * grid[1::2]
    for y, x in zip(*np.nonzero(cells)):
        canvas.put(int(x), int(y), " ▀▄█"[cells[y, x]], style)


def cell(canvas: Canvas, x: float, y: float) -> tuple[int, int]:
    return _dot_column(canvas, x) // ACROSS, _dot_row(canvas, y) // DOWN


def blob(canvas: Canvas, x: float, y: float, style: Style) -> None:
    column = _dot_column(canvas, x) // ACROSS
    row, dot = divmod(_dot_row(canvas, y), DOWN)
    canvas.put(column, row, BLOB_AT_ROW[dot], style)


def level(canvas: Canvas, y: float, style: Style) -> int:
    """Draw a dotted line across the canvas, and return its row."""
    row, dot = divmod(_dot_row(canvas, y), DOWN)
    canvas.put(0, row, LEVEL_AT_ROW[dot] * canvas.width, style)
    return row


def _dot_column(canvas: Canvas, x: float) -> int:
    from_left = min(1, max(0, x))
    return round(from_left * (ACROSS * canvas.width - 1))


def _dot_row(canvas: Canvas, y: float) -> int:
    from_top = 1 - min(1, max(0, y))
    return round(from_top * (DOWN * canvas.height - 1))
