"""How a weight moves, given its gradient. These rules are recorded and compiled, as a file's own rule is."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from ..api import Value

# The original's constants.
BETA1 = 0.85
BETA2 = 0.99
EPSILON = 1e-8

OWN = "own"  # what a file's own optimiser and schedule are called


def adam(weight: Value, gradient: Value, step: Value, rate: Value, m: Any = 0.0, v: Any = 0.0) -> Any:
    m = (1 - BETA1) * gradient + BETA1 * m  # running mean of gradients
    v = (1 - BETA2) * gradient * gradient + BETA2 * v  # running mean of their squares
    # Both start at 0, so at first they are too small by these factors.
    m_bias = 1 - BETA1 ** (step + 1)
    root_bias = (1 - BETA2 ** (step + 1)) ** 0.5
    return weight - rate * root_bias / m_bias * (m / (v**0.5 + EPSILON * root_bias)), m, v


def sgd(weight: Value, gradient: Value, step: Value, rate: Value) -> Value:
    return weight - rate * gradient


class BuiltIn(NamedTuple):
    rule: Callable[..., Any]
    title: str
    about: str  # what it does to a weight, for the screen


OPTIMIZERS = {
    "adam": BuiltIn(adam, "Adam", "-rate × m / sqrt(v), unbiased"),
    "sgd": BuiltIn(sgd, "SGD", "-rate × gradient"),
}
