"""The rule by which every chart of the loss, on the screen or in a figure, chooses what its axis covers.

The axis holds the latest value of every curve. A spike does not stretch it, and is marked where it is off the top.
A run that is far above the others would flatten them, so its latest value is written at the top instead.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints

Curve = tuple[Ints, Floats]  # A curve is its steps, and the values there.

OFF_TOP = "▲"
HIGHEST = 800.0  # Values are capped here, since a diverging run can score anything.
FAR_ABOVE = 2.0  # A run is far above the others at this many times the loss of an untrained model.
MOST_STRETCH = 2.0  # A peak may make the axis this many times as long.
SETTLED_AFTER = 0.15  # A curve counts as settled after this share of its steps.
LEAST_SPAN = 0.02


class Bounds(NamedTuple):
    low: float
    high: float


def whole_range(runs: Iterable[Sequence[Curve]], levels: Iterable[float] = ()) -> Bounds:
    """Return bounds for the curves of these runs from their starts, and for some level lines."""
    return _range(runs, list(levels), from_start=True)


def settled_range(runs: Iterable[Sequence[Curve]]) -> Bounds:
    """Return bounds for where the curves of these runs settle, with a margin, so that small differences show."""
    low, high = _range(runs, [], from_start=False)
    span = high - low
    return Bounds(max(0.0, low - 0.05 * span), high + 0.3 * span)


def _range(runs: Iterable[Sequence[Curve]], levels: list[float], from_start: bool) -> Bounds:
    begun = [[(steps, np.fmin(values, HIGHEST)) for steps, values in run if len(steps)] for run in runs]
    begun = [run for run in begun if run]
    near = _near_curves(begun)
    if not (near or levels):
        return Bounds(0.0, 1.0)
    low = min([*levels, *(values.min() for run in begun for _, values in run)])
    latest = [values[-1] for _, values in near]
    starts = [values[0] for _, values in near]
    starts = [start for start in starts if start <= FAR_ABOVE * min(starts)]
    ceiling = low + MOST_STRETCH * (max([*levels, *latest, *starts]) - low)
    if from_start:
        wanted = [*starts, *(values.max() for _, values in near)]
    else:
        wanted = [_settled_level(curve) for curve in near]
    high = max([*levels, *latest, *(value for value in wanted if value <= ceiling)])
    if from_start and len(begun) == 1:  # No other run could be flattened, so show at least half of each curve.
        high = max(high, *(np.median(values) for _, values in near))
    return Bounds(float(low), float(max(high, low + LEAST_SPAN)))


def _near_curves(runs: list[list[Curve]]) -> list[Curve]:
    """Return the curves of the runs that are not far above the others. One run at least is among them."""
    latest = [max(values[-1] for _, values in run) for run in runs]
    untrained = min((values[0] for run in runs for _, values in run), default=0.0)
    limit = FAR_ABOVE * max(untrained, min(latest, default=0.0))
    return [curve for run, value in zip(runs, latest) if value <= limit for curve in run]


def _settled_level(curve: Curve) -> float:
    steps, values = curve
    return float(np.percentile(values[steps >= SETTLED_AFTER * steps[-1]], 75, method="lower"))


def stretches(flags: NDArray[np.bool_]) -> list[slice]:
    """Return each longest stretch of indices at which the flags are set."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return [slice(start, stop) for start, stop in zip(edges[::2], edges[1::2])]


def clipped_peaks(curve: Curve, high: float) -> list[int]:
    """Return the step of the highest point of each stretch that is off the top."""
    steps, values = curve
    is_off = ~(values <= high)  # This is also true of NaN.
    return [int(steps[each][values[each].argmax()]) for each in stretches(is_off)]


def clipped_latest(curve: Curve, high: float) -> str | None:
    """Return the latest value as text, if it is off the top."""
    _, values = curve
    if not len(values) or values[-1] <= high:
        return None
    return f"{values[-1]:.2f}" if values[-1] < 1e4 else f"{values[-1]:.0e}"
