"""A vector as one row of coloured cells, on its own scale."""

from collections.abc import Sequence

import numpy as np

from ...arrays import Flags, Floats
from ...charts import attention, heat
from ...charts.canvas import Canvas, clamp
from ...charts.palette import Cell

MAX_CELL_WIDTH = 3
NOT_FINITE = "!"  # This stands for NaN or infinity, which have no place on a scale.


def draw_vector(canvas: Canvas, numbers: Floats) -> None:
    """Draw as many cells as fit.

    A single number is written out, and so is the count of a long vector's active units.
    """
    palette = canvas.palette
    if numbers.size == 1 and numbers.ndim == 0:
        canvas.put(0, 0, f"{float(numbers):.3g}", palette.text)
        return
    numbers = numbers.ravel()
    if not numbers.any():
        canvas.put(0, 0, "all 0", palette.dim)
        return
    is_after_relu = numbers.min() == 0
    if is_after_relu and len(numbers) > canvas.width:
        count = f"{np.count_nonzero(numbers)}/{len(numbers)}"
        spelled = f"{np.count_nonzero(numbers)} of {len(numbers)} active"
        canvas.put(0, 0, spelled if len(spelled) <= canvas.width else f"{count} on", palette.text)
        return
    levels = _signed_levels(canvas, numbers)
    if len(levels) > canvas.width:
        levels = levels[: canvas.width - 1]
        canvas.put(len(levels), 0, "…", palette.dim)
    width = clamp(canvas.width // len(numbers), 1, MAX_CELL_WIDTH)
    heat.row(canvas, 0, 0, levels, palette.signed, width)
    for i in np.flatnonzero(~np.isfinite(numbers[: len(levels)])).tolist():
        canvas.put(i * width, 0, NOT_FINITE.center(width), palette.dim)


def _signed_levels(canvas: Canvas, numbers: Floats) -> list[int]:
    shares = heat.signed_shares(numbers, heat.round_limit(numbers))
    levels: list[int] = heat.levels(shares, canvas.palette.signed).tolist()
    return levels


def draw_shares(canvas: Canvas, shares: Floats, is_visible: Flags) -> None:
    """Draw shares of attention, from 0 to 1, with a cell for each letter so far."""
    _by_letter(canvas, heat.levels(shares, canvas.palette.heat).tolist(), canvas.palette.heat, is_visible)


def draw_share_gradients(canvas: Canvas, gradients: Floats, is_visible: Flags) -> None:
    """Draw the gradients of shares on their own scale, with a cell for each letter so far."""
    if gradients.any():
        _by_letter(canvas, _signed_levels(canvas, gradients), canvas.palette.signed, is_visible)
    else:
        draw_vector(canvas, gradients)


def _by_letter(canvas: Canvas, levels: list[int], ramp: Sequence[Cell], is_visible: Flags) -> None:
    """Draw a cell for each letter or, if they do not all fit, for the latest."""
    width = clamp(canvas.width // len(levels), 1, MAX_CELL_WIDTH)
    first = 0
    if len(levels) > canvas.width:
        first = len(levels) - canvas.width + 1
        canvas = canvas.part(x=canvas.put(0, 0, "…", canvas.palette.dim))
    heat.row(canvas, 0, 0, levels[first:], ramp, width)
    attention.mark_unseen(canvas, is_visible[first:], width)
