"""Compile an optimiser's recorded rule into a loop over the weights."""

import functools
import math
from typing import Any

import numpy as np

from ...arrays import Flags, Floats
from ...engine import formula_code, jit, replay
from ...engine.lanes import Lanes, Pointer, if_equal, load, splat, store
from ...engine.tape import PADDING
from ..recording.training_rules import FIRST_STATE, GRADIENT, WEIGHT, Optimizer
from .steps import Updates

LOOP = """
def generated(weights, grads, n_shards, stride, state, trainable, has_frozen, shared, scale, start, stop):
{before}
    for i in range(start, stop, lanes.width(weights)):
        argument_{weight} = lanes.load(weights + i)
        argument_{gradient} = take_gradient(grads + i, n_shards, stride, scale)
{body}
"""


class Updater:
    """An optimiser with the memory for its state, for the weights of one network."""

    def __init__(self, optimizer: Optimizer, weights: Floats, clip: float = 0.0, frozen: Flags | None = None) -> None:
        """`clip` is the longest that a gradient may be, or 0. `frozen` tells for each weight whether it holds still."""
        n_weights = len(weights)
        self._formula = optimizer.formula
        self._code = formula_code.code_of(optimizer.formula, _varying(optimizer))
        self._kernel = _compiled(_source(self._code), weights.dtype)
        self._memory = rows_like(weights, len(optimizer.state))
        self._trainable = rows_like(weights, 0 if frozen is None else 1)
        if frozen is not None:
            self._trainable[0, :n_weights] = ~frozen
        self._clip = float(clip)
        self._n_weights = n_weights
        self.state = self._memory[:, :n_weights]  # [array, weight]

    def updates(self, first_step: int, rates: Floats, weight_decay: float) -> Updates:
        """Prepare an update for each of the rates."""
        steps = np.arange(first_step, first_step + len(rates), dtype=float)
        shared = self._formula.apply([math.nan, math.nan, steps, rates, weight_decay], self._code.shared)
        by_step = np.ascontiguousarray(shared.T)
        return Updates(self._kernel, self._n_weights, self._memory, by_step, self._trainable, self._clip)


def rows_like(weights: Floats, count: int) -> Floats:
    """Allocate rows of zeros with a place for each weight, and the padding that the kernels need."""
    padded = math.ceil(len(weights) / PADDING) * PADDING
    return replay.aligned(count * padded, weights.dtype).reshape(count, padded)


def _varying(optimizer: Optimizer) -> list[int]:
    return [WEIGHT, GRADIENT, *range(FIRST_STATE, FIRST_STATE + len(optimizer.state))]


def _source(code: formula_code.Code) -> str:
    """Write the loop. It holds none of the rule's constants, so changing one compiles nothing."""
    places = {WEIGHT: "weights + i"}
    places |= {FIRST_STATE + row: f"state + {row} * stride + i" for row in range(len(code.results) - 1)}
    body = [f"argument_{number} = lanes.load({place})" for number, place in places.items() if number != WEIGHT]
    body += code.lines
    for (number, place), result in zip(places.items(), code.results):
        body.append(f"move({place}, argument_{number}, {result}, trainable + i, has_frozen)")
    return LOOP.format(
        weight=WEIGHT,
        gradient=GRADIENT,
        before="\n".join(f"    shared_{i} = lanes.splat(weights, shared[{i}])" for i in range(len(code.shared))),
        body="\n".join(f"        {line}" for line in body),
    )


@functools.cache
def _compiled(source: str, dtype: Any) -> int:
    """Return the address of the loop's machine code."""
    scope = formula_code.KERNELS | {"__name__": __name__, "take_gradient": _take_gradient, "move": _move}
    numbers = jit.pointer_to(dtype)
    arguments = numbers, numbers, int, int, numbers, numbers, int, jit.pointer_to(np.float64), float, int, int
    address: int = jit.routine_of(source, scope, jit.signature_of(*arguments)).address
    return address


@jit.inline
def _take_gradient(at: Pointer, n_shards: int, stride: int, scale: float) -> Lanes:
    """Sum the shards' gradients, scale the sum if it is clipped, and clear them."""
    gradient = load(at)
    store(at, splat(at, 0.0))
    for _ in range(1, n_shards):
        at = at + stride
        gradient += load(at)
        store(at, splat(at, 0.0))
    return gradient * scale


@jit.inline
def _move(at: Pointer, old: Lanes, new: Lanes, trainable: Pointer, has_frozen: int) -> None:
    store(at, if_equal(load(trainable), splat(at, 0.0), old, new) if has_frozen else new)
