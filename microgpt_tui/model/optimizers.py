"""How a weight moves, given its gradient. Training runs a kernel that is tested against each plain rule here."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

Rule = Callable[[float, list[float], int], tuple[float, list[float]]]
"""From a gradient, the weight's state and the update's number from 1: the step for a rate of 1, and the new state."""

# The original's constants.
BETA1 = 0.85
BETA2 = 0.99
EPSILON = 1e-8

ADAM_KERNEL = 0
SGD_KERNEL = 1


class StateArray(NamedTuple):
    """A number that an optimiser keeps for each weight."""

    name: str
    meaning: str
    is_signed: bool

    def format(self, number: float) -> str:
        return f"{number:+.4g}" if self.is_signed else f"{number:.4g}"


@dataclass(frozen=True, eq=False)
class Optimizer:
    name: str  # in settings and checkpoints
    title: str
    state: tuple[StateArray, ...]
    formula: str  # of the update, for the screen
    rule: Rule
    kernel: int  # its branch in optimizer_kernels.py

    def step(
        self, weight: float, gradient: float, state: list[float], number: int, rate: float, decay: float
    ) -> tuple[float, list[float]]:
        """The new weight and state. The decay is decoupled: it shrinks the weight, whatever its gradient."""
        direction, state = self.rule(gradient, state, number)
        return weight * (1 - rate * decay) + rate * direction, state


def adam(gradient: float, state: list[float], number: int) -> tuple[float, list[float]]:
    m, v = state
    m = BETA1 * m + (1 - BETA1) * gradient
    v = BETA2 * v + (1 - BETA2) * gradient**2
    unbiased_m = m / (1 - BETA1**number)  # both start at 0, which this makes up for
    unbiased_v = v / (1 - BETA2**number)
    return -unbiased_m / (unbiased_v**0.5 + EPSILON), [m, v]


def sgd(gradient: float, state: list[float], number: int) -> tuple[float, list[float]]:
    return -gradient, state


ADAM = Optimizer(
    name="adam",
    title="Adam",
    state=(
        StateArray("m", "running mean of gradients", is_signed=True),
        StateArray("v", "running mean of their squares", is_signed=False),
    ),
    formula="-rate × m / sqrt(v), unbiased",
    rule=adam,
    kernel=ADAM_KERNEL,
)
SGD = Optimizer(name="sgd", title="SGD", state=(), formula="-rate × gradient", rule=sgd, kernel=SGD_KERNEL)
OPTIMIZERS = {optimizer.name: optimizer for optimizer in (ADAM, SGD)}
