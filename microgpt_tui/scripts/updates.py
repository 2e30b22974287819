"""Turn what a script does to one weight at each step into one rule, with tables for the numbers that change."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats
from ..engine import rules
from ..engine.formula import ON_ARRAYS, Argument, Formula, Node, Operation, Table, record_formula
from ..engine.recorder import Symbol
from ..engine.value import Value, apply, lift
from ..model.optimizers import OWN
from ..model.recording.training_rules import Optimizer, StateArray, optimizer_of

OF_ALL_WEIGHTS = -1  # the node of a sum over all weights, and of whatever is computed from one


class Update(NamedTuple):
    formula: Formula  # of the weight, its gradient and its state; equal constants are kept apart
    clip: float  # what it compares the length of the whole gradient with, or 0


class NotFollowed(Exception):
    """The script's update is not one rule for each weight by itself."""


class Rule(NamedTuple):
    optimizer: Optimizer
    rate_at: Formula
    lr: float
    clip: float


class UpdateRecorder:
    """A recorder for one update at a time."""

    def __init__(self) -> None:
        self._nodes: list[Node] = []
        self._clip = 0.0
        self._limit = 0.0  # in the latest comparison with a sum over all weights

    def begin(self, n_state: int) -> list[Symbol]:
        self._nodes = [Argument(number) for number in range(2 + n_state)]
        self._clip = 0.0
        return [Symbol(number, group=0) for number in range(2 + n_state)]

    def end(self, results: list[Any]) -> Update | None:
        """Return the update, or None if the weight has not changed yet."""
        if isinstance(results[0], Symbol) and results[0].node == 0:
            return None
        nodes = tuple(map(self._node, results))
        return Update(Formula(tuple(self._nodes), nodes), self._clip)

    def __call__(self, rule: rules.Rule, *operands: Any) -> Value:
        nodes = tuple(map(self._node, operands)) if rule in ON_ARRAYS else (OF_ALL_WEIGHTS,)
        if OF_ALL_WEIGHTS not in nodes:
            self._nodes.append(Operation(rule, nodes))
            return Symbol(len(self._nodes) - 1, group=0)
        is_over_limit = rule is rules.less and not isinstance(operands[0], Symbol)
        self._limit = operands[0].data if is_over_limit else 0.0
        return Symbol(OF_ALL_WEIGHTS, group=int(is_over_limit))

    def decide(self, condition: Symbol) -> bool:
        """Take a test of the whole gradient's length for clipping, and go the way that does not clip."""
        if not (condition.node == OF_ALL_WEIGHTS and condition.group):
            raise NotFollowed
        self._clip = self._limit
        return False

    def _node(self, value: Any) -> int:
        if isinstance(value, Symbol):
            return value.node
        self._nodes.append(float(lift(value).data))
        return len(self._nodes) - 1


def rule_of(updates: Sequence[Update], state_names: list[str], first_state: list[float]) -> Rule:
    """Raises `NotFollowed`."""
    first = updates[0].formula
    if OF_ALL_WEIGHTS in first.results:
        raise NotFollowed("its update depends on all the weights at once")
    constants = [index for index, node in enumerate(first.nodes) if isinstance(node, float)]
    if any(_form(update.formula) != _form(first) for update in updates):
        raise NotFollowed("its update is not the same at every step")
    columns = np.array([[update.formula.nodes[index] for index in constants] for update in updates]).T
    by_step = {index: np.ascontiguousarray(column) for index, column in zip(constants, columns)}
    rate_node = _rate_node(first, by_step)
    rates = by_step[rate_node]
    lr = float(rates.max())

    def update(weight: Value, gradient: Value, step: Value, rate: Value, *state: Value) -> Sequence[Value]:
        changing = {index: _looked_up(column, step) for index, column in by_step.items() if np.ptp(column)}
        given = changing | {rate_node: rate}
        formula = _with_arguments(first, list(given), n_before=2 + len(state))
        return formula.on_values([weight, gradient, *state, *given.values()], formula.results)

    def rate_at(step: Value, steps: Value, peak: Value) -> list[Value]:
        """With another number of steps, the same curve is stretched."""
        after_last = max(0.0, 2 * rates[-1] - rates[-2:][0])
        return [_looked_up(np.append(rates, after_last) / lr, step * (len(rates) / steps)) * peak]

    state = tuple(StateArray(name, number, "kept from step to step") for name, number in zip(state_names, first_state))
    optimizer = optimizer_of(update, state, OWN, "the script", "what the script's loop does")
    return Rule(optimizer, record_formula(rate_at, 3), lr, updates[0].clip)


def _form(formula: Formula) -> object:
    return [None if isinstance(node, float) else node for node in formula.nodes], formula.results


def _looked_up(numbers: Floats, index: Value) -> Value:
    return apply(Table(numbers.tobytes()), index)


def _with_arguments(formula: Formula, constants: list[int], n_before: int) -> Formula:
    """Make further arguments of some constants."""
    arguments = {index: Argument(n_before + i) for i, index in enumerate(constants)}
    return formula._replace(nodes=tuple(arguments.get(index, node) for index, node in enumerate(formula.nodes)))


def _rate_node(formula: Formula, by_step: dict[int, Floats]) -> int:
    """Find the rate: the constant that doubles the weight's move when it is doubled, and changes no state."""
    point = [0.0, 0.7, *[0.2] * (len(formula.results) - 1)]
    candidates = []
    for index, column in by_step.items():
        once, twice = _with_arguments(formula, [index], len(point)).apply([*point, np.array([0.5, 1.0])]).T
        is_proportional = once[0] != 0 and np.isclose(twice[0], 2 * once[0]) and np.array_equal(once[1:], twice[1:])
        if is_proportional and column.min() >= 0 and column.max() > 0:
            candidates.append(index)
    if not candidates:
        raise NotFollowed("no learning rate was found in its update")
    # Adam's correction of its bias is such a factor too, but never below 1.
    return max(candidates, key=lambda index: (by_step[index].max() < 1, index))
