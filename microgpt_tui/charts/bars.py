"""Bars, sliders and histograms."""

from collections.abc import Callable

import numpy as np
from rich.style import Style

from ..arrays import Floats, Ints
from . import dots
from .canvas import Canvas

RISING, GROWING = " ▁▂▃▄▅▆▇█", " ▏▎▍▌▋▊▉█"


def sparkline(shares: Floats) -> str:
    """Shares run from 0 to 1."""
    return "".join(RISING[i] for i in (np.nan_to_num(shares).clip(0, 1) * 7).round().astype(int) + 1)


def bar(share: float, width: int) -> str:
    whole, part = divmod(round(min(1, max(0, share)) * width * 8), 8)
    return "█" * whole + GROWING[part].strip()


def slider(canvas: Canvas, share: float, choose: Callable[[float], object], reached: float = 0.0) -> None:
    """A track across the first row, with a knob that the mouse can drag. It is bold as far as `reached`."""
    last = canvas.width - 1
    if last > 0:
        knob = round(min(1, share) * last)
        canvas.put(0, 0, "─" * canvas.width, canvas.ink.faint)
        canvas.put(0, 0, "━" * round(reached * last), canvas.ink.dim)
        canvas.put(0, 0, "━" * knob + "●", canvas.ink.accent)
        canvas.on_press(lambda x, _: choose(x / last), drags=True)


def columns(canvas: Canvas, shares: Floats, style: Style) -> None:
    """One column for each share of the full height. Anything above zero shows."""
    eighths = np.ceil(shares.clip(0, 1) * canvas.height * 8).astype(int)
    for y in range(canvas.height):
        filled = (eighths - 8 * (canvas.height - 1 - y)).clip(0, 8).tolist()
        canvas.put(0, y, "".join([RISING[i] for i in filled]), style)


def histogram(canvas: Canvas, counts: Ints, limit: float, outline: Ints | None = None, top: float = 0) -> None:
    """From -limit to limit, with an axis in the last row, and the `outline` of an earlier one on the same scale."""
    plot, ink = canvas.part(height=canvas.height - 1), canvas.ink
    top = top or max(1, counts.max(), 0 if outline is None else min(outline.max(), 4 * counts.max()))
    columns(plot, stretched(counts, plot.width) / top, ink.accent)
    if outline is not None and plot.width:
        heights = stretched(outline, plot.width) / top
        shown = np.flatnonzero(heights > 0)
        for (x, y), char in dots.trace(plot, (shown + 0.5) / plot.width, heights[shown]).items():
            if (under := plot.row(y)[x]) in " █":
                plot.put(x, y, char, ink.held if under == " " else ink.on_bar)
    axis(canvas.part(y=canvas.height - 1), f"-{limit:.3g}", "0", f"{limit:.3g}")


def axis(canvas: Canvas, left: str, middle: str, right: str) -> None:
    canvas.put(0, 0, left, canvas.ink.dim)
    if canvas.width > len(left + middle + right) + 3:
        canvas.centre(0, middle, canvas.ink.dim)
    canvas.right(0, (right, canvas.ink.dim))


def stretched(counts: Ints, width: int) -> Floats:
    """Unchanged if there is a bin for each column."""
    edges = np.linspace(0, len(counts), width + 1)
    sums = np.interp(edges, np.arange(len(counts) + 1), np.concatenate([[0], np.cumsum(counts)]))
    return np.asarray(np.diff(sums) * (width / len(counts)))
