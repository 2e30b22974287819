"""A vector as one row of coloured cells, on its own scale."""

import numpy as np

from ...arrays import Floats
from ...charts import heat
from ...charts.canvas import Canvas, clamp

MAX_CELL_WIDTH = 3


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
    levels = heat.levels(heat.signed_shares(numbers, heat.round_limit(numbers)), palette.signed).tolist()
    if len(levels) > canvas.width:
        levels = levels[: canvas.width - 1]
        canvas.put(len(levels), 0, "…", palette.dim)
    heat.row(canvas, 0, 0, levels, palette.signed, clamp(canvas.width // len(numbers), 1, MAX_CELL_WIDTH))


def draw_shares(canvas: Canvas, shares: Floats) -> None:
    """Draw shares of attention, from 0 to 1. If they do not all fit, draw those of the latest letters."""
    palette = canvas.palette
    levels = heat.levels(shares, palette.heat).tolist()
    x = 0
    if len(levels) > canvas.width:
        levels = levels[len(levels) - canvas.width + 1 :]
        x = canvas.put(0, 0, "…", palette.dim)
    heat.row(canvas, x, 0, levels, palette.heat, clamp(canvas.width // len(shares), 1, MAX_CELL_WIDTH))
