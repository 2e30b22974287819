"""Random numbers that are new in every replay."""

import math
import random
from collections.abc import Iterable

from .graph import DRAWS, IS_TRAINING, TRAINING_DRAWS, RecordingError
from .recorder import Recorder
from .value import Value, recorder


def is_training() -> Value:
    """Return 1 in a training step, and 0 when the model is evaluated or sampled."""
    return _leaf(IS_TRAINING) if recorder.get() else Value(1.0)


def uniform() -> Value:
    """Draw a number from 0 up to 1."""
    return _leaf(DRAWS) if recorder.get() else Value(random.random())


def normal() -> Value:
    """Draw from the standard normal distribution, by the method of Box and Muller."""
    return (-2 * (1 - uniform()).log()).sqrt() * (2 * math.pi * uniform()).cos()


def dropout(xs: Iterable[Value], p: float) -> list[Value]:
    """In training, zero each number with the probability p, and scale up the others to keep the mean."""
    if isinstance(p, Value) or not 0 <= p < 1:
        raise ValueError(f"dropout needs a plain number from 0 up to 1 as its probability, not {p!r}")
    if p == 0:
        return list(xs)
    rate = p * is_training()
    scale = 1 / (1 - rate)
    return [x * ((_training_draw() >= rate) * scale) for x in xs]


def _training_draw() -> Value:
    """Draw as `uniform` does, but only in training, so that samples can still share their work."""
    return _leaf(TRAINING_DRAWS) if recorder.get() else Value(random.random())


def _leaf(group: int) -> Value:
    active = recorder.get()
    if not isinstance(active, Recorder):
        raise RecordingError("only losses can draw random numbers, or ask whether it is training")
    return active.add(group)
