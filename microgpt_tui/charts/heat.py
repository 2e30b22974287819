"""Numbers as coloured cells."""

import itertools
from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, Ints
from .canvas import Canvas, Span
from .palette import Cell


def levels(shares: Floats, ramp: Sequence[Cell]) -> Ints:
    """Turn shares from 0 to 1 into levels on a ramp."""
    bounded = np.fmax(shares, 0).clip(max=1)  # `fmax` turns NaN into 0.
    highest = len(ramp) - 1
    return np.asarray((bounded * highest).round(), int)


def rounded(values: Floats) -> Floats:
    """Round values as `label` writes them. Colour the result, or one number could stand on two colours."""
    return np.where(values < 10, values.round(1), values.round())


def label(value: float) -> str:
    """Write a `rounded` value for a cell."""
    return f"{value:.1f}" if value < 10 else f"{value:.0f}"


def finite(values: Floats) -> Floats:
    """Put 0 in place of NaN and infinity, so that they set no scale."""
    return np.where(np.isfinite(values), values, 0.0)


def signed_shares(values: Floats, limit: float) -> Floats:
    return 0.5 + values / (2 * limit)


def round_limit(values: Floats) -> float:
    """Return the next round number that holds nearly all the values, so that a scale seldom moves."""
    values = finite(values)
    largest = float(np.abs(values).max())
    rms = float(np.sqrt(np.mean(values**2)))
    reach = min(largest, 3 * rms)
    if not 1e-30 < reach < 1e30:
        return 1.0
    decade = 10.0 ** np.floor(np.log10(reach))
    return float(next(step * decade for step in (1, 2, 3, 5, 7, 10, 20) if step * decade >= reach))


def row(
    canvas: Canvas, x: int, y: int, cells: Sequence[int], ramp: Sequence[Cell], width: int, height: int = 1
) -> None:
    for level, same in itertools.groupby(cells):
        char, style = ramp[level]
        size = width * len(list(same))
        for line in range(y, y + height):
            canvas.put(x, line, char * size, style)
        x += size


def legend(canvas: Canvas, low: str, ramp: Sequence[Cell], high: str) -> list[Span]:
    return [(f"{low} ", canvas.palette.dim), *ramp, (f" {high}", canvas.palette.dim)]
