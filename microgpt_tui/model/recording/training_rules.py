"""Record the two functions of the training step that are not the model: a weight's update, and each step's rate."""

import functools
import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

from ...engine.formula import Formula, record_formula
from ...engine.value import Value
from ..optimizers import OPTIMIZERS, OWN
from .mistakes import Mistake, definition_of

UPDATE_WEIGHT = "update_weight"
RATE_AT = "rate_at"
WEIGHT, GRADIENT, STEP, RATE, DECAY, FIRST_STATE = range(6)  # the arguments of an optimiser's formula
LR = 2  # among those of a rate's formula, after the step and the number of steps
MAX_STATE = 8


class StateArray(NamedTuple):
    """A number that an optimiser keeps for each weight."""

    name: str
    initial: float
    meaning: str  # the comment on the line that sets it


@dataclass(frozen=True)
class Optimizer:
    name: str
    title: str
    about: str  # what it does to a weight, for the screen
    state: tuple[StateArray, ...]
    formula: Formula  # it gives the new weight, and then the new state
    uses_rate: bool  # other than for the decay, which is not the rule's


@functools.cache
def built_in_optimizer(name: str) -> Optimizer:
    rule, title, about = OPTIMIZERS[name]
    return _optimizer(rule, inspect.getsource(rule), name, title, about)


def may_be_in(source: str) -> bool:
    """Tell without running a file whether it names either function, other than in a comment."""
    return bool(re.search(rf"^[^#\n]*\b({UPDATE_WEIGHT}|{RATE_AT})\b", source, re.MULTILINE))


def own_optimizer(rule: Callable[..., Any], source: str) -> Optimizer:
    """Record a file's `update_weight`, or raise `Mistake`."""
    [first_line] = definition_of(rule) or [1]
    from_rule = "\n".join(source.split("\n")[first_line - 1 :])
    return _optimizer(rule, from_rule, OWN, UPDATE_WEIGHT, f"what {UPDATE_WEIGHT} does")


def own_rate(rate_at: Callable[..., Any]) -> Formula:
    """Record a file's `rate_at`, or raise `Mistake`."""
    _parameters(rate_at, f"{RATE_AT}(step, steps, lr)", 3)
    return record_formula(lambda *given: _numbers(rate_at, rate_at(*given), 1, "the rate"), 3)


def _optimizer(rule: Callable[..., Any], source: str, name: str, title: str, about: str) -> Optimizer:
    usage = f"{UPDATE_WEIGHT}(weight, gradient, step, rate), and then any state with its first value, as in m=0.0"
    kept = _parameters(rule, usage, 4)[4:]
    if len(kept) > MAX_STATE or not all(isinstance(each.default, Real) for each in kept):
        raise Mistake(f"it must be {usage}, for at most {MAX_STATE} numbers", definition_of(rule))
    state = tuple(StateArray(each.name, float(each.default), _comment_on(each.name, source)) for each in kept)
    expected = ", ".join(["the new weight", *(each.name for each in state)])

    def update(weight: Value, gradient: Value, step: Value, rate: Value, *numbers: Value) -> Sequence[Value]:
        results = rule(weight, gradient, step, rate, **{each.name: x for each, x in zip(state, numbers)})
        return _numbers(rule, results, 1 + len(state), expected)

    return optimizer_of(update, state, name, title, about)


def optimizer_of(
    update: Callable[..., Sequence[Value]], state: tuple[StateArray, ...], name: str, title: str, about: str
) -> Optimizer:
    """Record `update(weight, gradient, step, rate, *state)`, which returns the new weight and the new state."""

    def with_decay(weight: Value, gradient: Value, step: Value, rate: Value, decay: Value, *numbers: Value) -> Any:
        return update((1 - rate * decay) * weight, gradient, step, rate, *numbers)

    alone = record_formula(update, 4 + len(state))
    formula = record_formula(with_decay, FIRST_STATE + len(state))
    return Optimizer(name, title, about, state, formula, uses_rate=RATE in alone.arguments_of(alone.results))


def _parameters(function: Callable[..., Any], usage: str, n_given: int) -> list[inspect.Parameter]:
    try:
        signature = inspect.signature(function)
        signature.bind(*range(n_given))
    except (TypeError, ValueError):
        raise Mistake(f"it must be {usage}", definition_of(function)) from None
    return list(signature.parameters.values())


def _numbers(function: Callable[..., Any], results: Any, count: int, expected: str) -> Sequence[Value]:
    results = results if isinstance(results, tuple | list) else [results]
    if len(results) != count or not all(isinstance(result, Value | Real) for result in results):
        name = getattr(function, "__name__", "it")
        raise Mistake(f"{name} must return {expected}, on every path", definition_of(function))
    return list(results)


def _comment_on(name: str, source: str) -> str:
    found = re.search(rf"^ +{name} *[-+*]?=[^#\n]*(?:# *(.*))?$", source, re.MULTILINE)
    return (found and found[1]) or "kept from step to step"
