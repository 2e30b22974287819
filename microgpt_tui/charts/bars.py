"""Bars, sliders and histograms."""

import math
from collections.abc import Callable

import numpy as np
from rich.style import Style

from ..arrays import Floats, Ints
from . import dots
from .canvas import Canvas, clamp

EIGHTHS = 8  # The block characters divide a cell into this many steps.
RISING = " ▁▂▃▄▅▆▇█"
GROWING = " ▏▎▍▌▋▊▉█"


def sparkline(shares: Floats) -> str:
    """Turn shares from 0 to 1 into a row of blocks. Even 0 shows, as the lowest block."""
    bounded = np.nan_to_num(shares).clip(0, 1)
    heights = 1 + (bounded * (EIGHTHS - 1)).round().astype(int)
    return "".join(RISING[height] for height in heights)


def bar(share: float, width: int) -> str:
    bounded = min(1, max(0, share))
    whole, part = divmod(round(bounded * width * EIGHTHS), EIGHTHS)
    return "█" * whole + GROWING[part].strip()


def leftward_bar(share: float, width: int) -> str:
    """Make a bar that grows to the left. It has half cells, since no eighths grow that way."""
    whole, half = divmod(round(min(1, max(0, share)) * width * 2), 2)
    return "▐" * half + "█" * whole


def slider(canvas: Canvas, share: float, choose: Callable[[float], object], reached: float = 0.0) -> None:
    """Draw a track across the first row, bold as far as `reached`, with a knob that the mouse can drag."""
    last = canvas.width - 1
    if last > 0:
        knob = round(min(1, share) * last)
        canvas.put(0, 0, "─" * canvas.width, canvas.palette.faint)
        canvas.put(0, 0, "━" * round(reached * last), canvas.palette.dim)
        canvas.put(0, 0, "━" * knob + "●", canvas.palette.accent)
        canvas.on_press(lambda x, _: choose(x / last), drags=True)


def columns(canvas: Canvas, shares: Floats, style: Style) -> None:
    """Draw a column for each share of the full height. Anything above zero shows."""
    heights = np.ceil(shares.clip(0, 1) * canvas.height * EIGHTHS).astype(int)
    for y in range(canvas.height):
        rows_below = canvas.height - 1 - y
        filled = (heights - rows_below * EIGHTHS).clip(0, EIGHTHS)
        canvas.put(0, y, "".join([RISING[height] for height in filled.tolist()]), style)


def signed_columns(canvas: Canvas, values: Floats, low: float, high: float, pitch: int) -> int:
    """Draw columns up and down from zero, on an axis from `low` to `high`. Return the row that stands on zero."""
    per_row = max(high - low, 1e-30) / max(1, canvas.height - (low < 0 < high))
    rows_above = clamp(math.ceil(high / per_row), 0, canvas.height)
    shares = np.repeat(values / per_row, pitch)
    if pitch > 1:
        shares[pitch - 1 :: pitch] = 0  # This leaves a gap between bars.
    columns(canvas.part(height=rows_above), shares / max(1, rows_above), canvas.palette.accent)
    halves = np.ceil(-2 * shares)  # No block characters hang from above in eighths.
    for y in range(canvas.height - rows_above):
        filled = (halves - 2 * y).clip(0, 2).astype(int)
        canvas.put(0, rows_above + y, "".join(" ▀█"[each] for each in filled.tolist()), canvas.palette.secondary)
    return max(0, rows_above - 1)


def histogram(canvas: Canvas, counts: Ints, limit: float, outline: Ints | None = None, top: float = 0) -> None:
    """Draw a histogram from -limit to limit, with an axis in the last row.

    The `outline` of an earlier histogram is drawn on the same scale.
    """
    plot = canvas.part(height=canvas.height - 1)
    top = top or _top_count(counts, outline)
    columns(plot, stretched(counts, plot.width) / top, canvas.palette.accent)
    if outline is not None and plot.width:
        _outline(plot, stretched(outline, plot.width) / top)
    axis(canvas.part(y=canvas.height - 1), left=f"-{limit:.3g}", middle="0", right=f"{limit:.3g}")


def _top_count(counts: Ints, outline: Ints | None) -> int:
    """Choose the count at full height. A tall outline is cut off before it flattens the bars."""
    tallest = int(counts.max())
    if outline is not None:
        tallest = clamp(int(outline.max()), tallest, 4 * tallest)
    return max(1, tallest)


def _outline(plot: Canvas, heights: Floats) -> None:
    shown = np.flatnonzero(heights > 0)
    centres = (shown + 0.5) / plot.width
    for (x, y), char in dots.line_cells(plot, centres, heights[shown]).items():
        under = plot.row(y)[x]
        if under == " ":
            plot.put(x, y, char, plot.palette.secondary)
        elif under == "█":  # The top of a bar stays, since it tells the height.
            plot.put(x, y, char, plot.palette.on_bar)


def axis(canvas: Canvas, left: str, middle: str, right: str) -> None:
    canvas.put(0, 0, left, canvas.palette.dim)
    if canvas.width > len(left + middle + right) + 3:
        canvas.centre(0, middle, canvas.palette.dim)
    canvas.right(0, (right, canvas.palette.dim))


def stretched(counts: Ints, width: int) -> Floats:
    """Resample counts to `width` bins. They are unchanged if there is a bin for each column."""
    old_edges = np.arange(len(counts) + 1)
    new_edges = np.linspace(0, len(counts), width + 1)
    cumulative = np.concatenate([[0], np.cumsum(counts)])
    rebinned = np.diff(np.interp(new_edges, old_edges, cumulative))
    return np.asarray(rebinned * (width / len(counts)))
