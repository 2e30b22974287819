"""Record what a program does to its `Value`s, as a graph in flat arrays."""

import gc
from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import NoReturn

import numpy as np

from ..arrays import Ints
from . import rules
from .value import Value, Vector, recorder

Weights = Mapping[str, Sequence[Vector]]
Program = Callable[[Weights, Vector], Iterable[Value]]
"""Given weights and inputs, yields one output for each position."""

OUTPUT = "output"
NOTHING = -1
LIST_OPERANDS = {rules.total: 1, rules.largest: 1, rules.log_sum_exp: 1, rules.pick: 1, rules.dot: 2}
"""How many of a rule's operands, from the first, are lists."""
DEPTH = 1 << 32


@dataclass(frozen=True, eq=False)
class Graph:
    """Nodes are numbered as they were made: the weights, then the inputs, then the rest by position."""

    n_weights: int
    n_inputs: int
    n_positions: int
    group: Ints  # [node] depth * DEPTH + a serial number; a group applies one rule to like operands
    rule_of: dict[int, rules.Rule]  # by group; leaves have none
    operands: Ints  # [node, 2] a node, a list or NOTHING
    position: Ints  # [node]
    items: Ints  # the nodes of all lists, end to end
    list_starts: Ints  # [list + 1]
    constants: dict[int, float]  # by node
    names: dict[str, dict[int, Ints]]  # name -> position -> nodes

    def members(self, list_index: int) -> Ints:
        return self.items[self.list_starts[list_index] : self.list_starts[list_index + 1]]


class Symbol(Value):
    """A `Value` with no number yet. It stands for whatever number a replay will put in its place."""

    __slots__ = ("group", "node")

    def __init__(self, node: int, group: int) -> None:
        self.node, self.group = node, group

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"a recorded graph must serve any numbers, so .{name} cannot be read while recording")


class Recorder:
    CONSTANTS = 0  # their group

    def __init__(self) -> None:
        self.table = array("q")  # group, first operand, second operand of each node
        self.items, self.list_starts = array("i"), array("q", [0])
        self.lists: dict[tuple[Value, ...], tuple[int, int]] = {}
        self.groups: dict[tuple[rules.Rule, int, int], int] = {}
        self.constants: dict[float, Symbol] = {}
        self.names: dict[str, dict[int, list[int]]] = {}
        self.position = 0

    def __call__(self, rule: rules.Rule, x: Value | Vector, y: Value | Vector | None = None) -> Symbol:
        a, a_group = self._operand(x)
        b, b_group = (NOTHING, 0) if y is None else self._operand(y)
        key = rule, a_group, b_group
        if (group := self.groups.get(key)) is None:
            group = self.groups[key] = (max(a_group, b_group) // DEPTH + 1) * DEPTH + len(self.groups)
        return self.add(group, a, b)

    @property
    def size(self) -> int:
        return len(self.table) // 3

    def add(self, group: int, a: int = NOTHING, b: int = NOTHING) -> Symbol:
        symbol = Symbol(len(self.table) // 3, group)
        self.table.extend((group, a, b))
        return symbol

    def name(self, name: str, values: Vector) -> None:
        self.names.setdefault(name, {}).setdefault(self.position, []).extend(s.node for s in self._symbols(values))

    def _operand(self, x: Value | Vector) -> tuple[int, int]:
        """Its index and its group. A list counts as its deepest member, and is stored once however often it is used."""
        if isinstance(x, Value):
            symbol = x if isinstance(x, Symbol) else self._constant(x.data)
            return symbol.node, symbol.group
        key = tuple(x)
        if (known := self.lists.get(key)) is None:
            symbols = self._symbols(key)
            self.items.extend(map(attrgetter("node"), symbols))
            self.list_starts.append(len(self.items))
            known = self.lists[key] = len(self.lists), max(map(attrgetter("group"), symbols))
        return known

    def _symbols(self, values: Vector) -> list[Symbol]:
        return [v if isinstance(v, Symbol) else self._constant(v.data) for v in values]

    def _constant(self, number: float) -> Symbol:
        if number not in self.constants:
            self.constants[number] = self.add(self.CONSTANTS)
        return self.constants[number]


def named(name: str, values: Vector) -> Vector:
    """Label values, so that they can be found in a replay."""
    if isinstance(active := recorder.get(), Recorder):
        active.name(name, values)
    return values


def record(program: Program, matrices: Mapping[str, tuple[int, int]], n_inputs: int) -> Graph:
    """Run `program` once, on weights of the given (rows, columns)."""
    notes = Recorder()
    token = recorder.set(notes)
    gc.disable()  # millions of new objects and no cycles: collecting would double the time
    try:
        weights = {
            name: [tuple([notes.add(group) for _ in range(columns)]) for _ in range(rows)]
            for group, (name, (rows, columns)) in enumerate(matrices.items(), start=1)
        }
        n_weights, ends = notes.size, []
        for output in program(weights, [notes.add(len(matrices) + 1) for _ in range(n_inputs)]):
            notes.name(OUTPUT, [output])
            notes.position += 1
            ends.append(notes.size)
        del weights
        notes.lists.clear()
    finally:
        gc.enable()
        recorder.reset(token)
    table = np.array(notes.table).reshape(-1, 3)
    return Graph(
        n_weights=n_weights,
        n_inputs=n_inputs,
        n_positions=len(ends),
        group=table[:, 0].copy(),
        rule_of={group: rule for (rule, _, _), group in notes.groups.items()},
        operands=table[:, 1:].astype(np.int32),
        position=np.searchsorted(ends, np.arange(len(table)), side="right").astype(np.int32),
        items=np.array(notes.items),
        list_starts=np.array(notes.list_starts),
        constants={symbol.node: number for number, symbol in notes.constants.items()},
        names={name: {at: np.array(nodes) for at, nodes in places.items()} for name, places in notes.names.items()},
    )
