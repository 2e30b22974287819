"""A function of a few scalars, recorded once so that it can be applied to whole arrays.

Such a function is small and has no side effects, so it may branch freely: every path through it is recorded.
"""

import functools
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats
from . import rules
from .choices import where
from .graph import RecordingError
from .paths import Paths
from .recorder import Symbol
from .value import Value, apply, lift, recorder

ON_ARRAYS: dict[rules.Rule, Callable[..., Any]] = {
    rules.add: np.add,
    rules.multiply: np.multiply,
    rules.power: np.power,
    rules.exp: np.exp,
    rules.log: np.log,
    rules.relu: lambda a: np.maximum(a, 0.0),
    rules.sqrt: np.sqrt,
    rules.absolute: np.abs,
    rules.tanh: np.tanh,
    rules.sigmoid: lambda a: (1 + np.tanh(a / 2)) / 2,
    rules.sin: np.sin,
    rules.cos: np.cos,
    rules.erf: np.vectorize(math.erf, otypes=[float]),
    rules.detach: np.positive,
    rules.rounded: np.rint,
    rules.less: lambda a, b: 1.0 * (a < b),
    rules.at_most: lambda a, b: 1.0 * (a <= b),
    rules.equal: lambda a, b: 1.0 * (a == b),
    rules.keep_if: lambda a, condition: np.where(condition, a, 0.0),
    rules.keep_unless: lambda a, condition: np.where(condition, 0.0, a),
}


@dataclass(frozen=True)
class Table:
    """A rule that looks a number up by its index, between two neighbours in a line, and beyond the ends at those."""

    numbers: bytes  # in float64

    def __call__(self, index: Any) -> Any:
        numbers = np.frombuffer(self.numbers)
        return np.interp(index, np.arange(len(numbers)), numbers)


class Argument(NamedTuple):
    number: int


class Operation(NamedTuple):
    rule: rules.Rule
    operands: tuple[int, ...]  # earlier nodes


Node = Argument | Operation | float


class Formula(NamedTuple):
    nodes: tuple[Node, ...]
    results: tuple[int, ...]

    def needed_for(self, wanted: Iterable[int]) -> list[int]:
        """List in their order the nodes that these are computed from, with themselves."""
        needed = set(wanted)
        for index, node in reversed(list(enumerate(self.nodes))):
            if index in needed and isinstance(node, Operation):
                needed.update(node.operands)
        return sorted(needed)

    def arguments_of(self, wanted: Iterable[int]) -> set[int]:
        """Return the numbers of the arguments that these nodes depend on."""
        return {node.number for index in self.needed_for(wanted) if isinstance(node := self.nodes[index], Argument)}

    def on_values(self, arguments: Sequence[Value], wanted: Sequence[int]) -> list[Value]:
        """Make the wanted nodes anew from other arguments, as a part of whatever is being recorded."""
        values: dict[int, Value] = {}
        for index in self.needed_for(wanted):
            match self.nodes[index]:
                case Argument(number):
                    values[index] = arguments[number]
                case Operation(rule, operands):
                    values[index] = apply(rule, *(values[operand] for operand in operands))
                case constant:
                    values[index] = Value(constant)
        return [values[index] for index in wanted]

    def apply(self, arguments: Sequence[Floats | float], wanted: Sequence[int] | None = None) -> Floats:
        """Return [node, element] the values of the wanted nodes, or else of the results."""
        wanted = self.results if wanted is None else wanted
        values: dict[int, Any] = {}
        with np.errstate(all="ignore"):  # a side that is not taken may be anything
            for index in self.needed_for(wanted):
                match self.nodes[index]:
                    case Argument(number):
                        values[index] = arguments[number]
                    case Operation(rule, operands):
                        values[index] = ON_ARRAYS.get(rule, rule)(*(values[operand] for operand in operands))
                    case constant:
                        values[index] = constant
        found = np.empty((len(wanted), *np.broadcast_shapes((1,), *map(np.shape, arguments))))
        for row, index in zip(found, wanted):
            row[:] = values[index]
        return found


def record_formula(function: Callable[..., Sequence[Value | float]], n_arguments: int) -> Formula:
    """Record a function that always returns as many numbers."""
    notes = _FormulaRecorder()
    token = recorder.set(notes)
    try:
        arguments = [notes.symbol(Argument(number)) for number in range(n_arguments)]
        results = notes.merged(lambda: function(*arguments), notes.merge, advice="write a loop as a formula")
        nodes = tuple(notes.node_of(result) for result in results)
    finally:
        recorder.reset(token)
    return Formula(tuple(notes.nodes), nodes)


class _FormulaRecorder(Paths):
    """A recorder in which equal expressions are one node, so that paths share their work."""

    def __init__(self) -> None:
        super().__init__()
        self.nodes: list[Node] = []
        self._index: dict[tuple[type, Node], int] = {}

    def __call__(self, rule: rules.Rule, *operands: Any) -> Value:
        if rule in ON_ARRAYS or isinstance(rule, Table):
            return self.symbol(Operation(rule, tuple(map(self.node_of, operands))))
        if rule is rules.total:
            return functools.reduce(Value.__add__, map(lift, operands[0]))
        if rule is rules.dot:
            return self(rules.total, [lift(x) * y for x, y in zip(*operands)])
        if rule is rules.largest:
            return functools.reduce(lambda x, y: where(y > x, y, x), map(lift, operands[0]))
        raise RecordingError(f"{rule.__name__} is for the model; here, work with single numbers")

    def symbol(self, node: Node) -> Symbol:
        index = self._index.setdefault((type(node), node), len(self.nodes))
        if index == len(self.nodes):
            self.nodes.append(node)
        return Symbol(index, group=0)

    def node_of(self, value: Value | float) -> int:
        return (value if isinstance(value, Symbol) else self.symbol(float(lift(value).data))).node

    def merge(
        self, condition: Symbol, if_true: Sequence[Value | float], if_false: Sequence[Value | float]
    ) -> Sequence[Value | float]:
        pairs = zip(if_true, if_false)
        return [a if self.node_of(a) == self.node_of(b) else where(condition, a, b) for a, b in pairs]
