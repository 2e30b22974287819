"""Confidence intervals, which tell whether a difference is more than the noise between seeds."""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

CONFIDENCE = 0.95
MIN_SEEDS = 3
INTEGRATION_POINTS = 200_000


class Interval(NamedTuple):
    middle: float
    low: float
    high: float


def interval_of_mean(differences: Sequence[float], n_comparisons: int) -> Interval:
    """Return Student's interval, widened after Bonferroni so that all the comparisons hold together."""
    count = len(differences)
    mean = float(np.mean(differences))
    standard_error = float(np.std(differences, ddof=1)) / math.sqrt(count)
    margin = critical_t(1 - (1 - CONFIDENCE) / n_comparisons, count - 1) * standard_error
    return Interval(mean, mean - margin, mean + margin)


@functools.cache
def critical_t(confidence: float, degrees_of_freedom: int) -> float:
    """Return the two-sided critical value of Student's t.

    With t = √ν tan θ, the density of θ is cos θ to the power of ν - 1, on a finite range.
    """
    edges = np.linspace(0, math.pi / 2, INTEGRATION_POINTS + 1)
    middles = (edges[1:] + edges[:-1]) / 2
    mass = np.cumsum(np.cos(middles) ** (degrees_of_freedom - 1))
    angle = np.interp(confidence * mass[-1], mass, edges[1:])
    return math.sqrt(degrees_of_freedom) * math.tan(angle)
