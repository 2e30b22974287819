"""Record what a program does to its `Value`s, as a graph in flat arrays."""

import gc
from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np

from ..arrays import Ints
from ..errors import UserError
from . import rules
from .value import Value, Vector, lift, recorder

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

    def sources(self, node: int) -> Ints:
        """The nodes that a computed node takes as operands, with those in its lists."""
        n_lists = LIST_OPERANDS.get(self.rule_of[int(self.group[node])], 0)
        operands = [operand for operand in self.operands[node].tolist() if operand != NOTHING]
        return np.concatenate([self.members(x) if side < n_lists else [x] for side, x in enumerate(operands)])

    def named_nodes(self, name: str) -> Ints:
        """At all positions."""
        return np.concatenate(list(self.names[name].values()))

    def nodes_by_group(self) -> list[Ints]:
        """The groups by depth, and their nodes by position."""
        order = np.argsort(self.group, kind="stable")
        return np.split(order, np.flatnonzero(np.diff(self.group[order])) + 1)


class RecordingError(UserError):
    """The program does something that cannot be replayed."""


def unknown_rule(rule: rules.Rule) -> RecordingError:
    name = getattr(rule, "__name__", rule)
    return RecordingError(f"the engine cannot compile the rule {name}: build it from the operations of Value")


def _refusal(action: str, advice: str = "use relu, abs, largest or pick") -> Any:
    """A method for `Symbol` that says what cannot be done."""

    def refuse(*_: object) -> NoReturn:
        raise RecordingError(f"cannot {action} while recording, since one graph must serve any numbers; {advice}")

    return refuse


class Symbol(Value):
    """A `Value` with no number yet. It stands for whatever number a replay will put in its place."""

    __slots__ = ("group", "node")

    def __init__(self, node: int, group: int) -> None:
        self.node = node
        self.group = group

    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = _refusal("compare a Value")
    __bool__ = _refusal("branch on a Value")
    __float__ = _refusal(
        "turn a Value into a number", "write x.exp(), not math.exp(x), and (x.log() * y).exp() for x ** y"
    )
    __int__ = __round__ = __trunc__ = _refusal("round a Value", "a rounded number would have no gradient anyway")
    __index__ = _refusal("index or count with a Value", "write pick(xs, token), not xs[token]")
    __hash__ = _refusal("look a Value up in a set or dict")
    data: Any = property(_refusal("read a Value's .data"), _refusal("set a Value's .data"))
    grad: Any = property(_refusal("read a Value's .grad"), _refusal("set a Value's .grad"))

    def __repr__(self) -> str:
        return f"Value(node {self.node})"

    def __format__(self, specification: str) -> str:
        return format(float(self), specification) if specification else str(self)


class Row(tuple[Symbol, ...]):
    """A row of weights. It is an operand at every position and cannot change, so it is looked up only once."""

    operand: tuple[int, int] | None = None


class Recorder:
    CONSTANTS = 0  # their group

    def __init__(self) -> None:
        self.table = array("q")  # group, first operand, second operand of each node
        self.items = array("i")
        self.list_starts = array("q", [0])
        self.lists: dict[tuple[int, ...], tuple[int, int]] = {}  # by their nodes
        self.groups: dict[tuple[rules.Rule, int, int], int] = {}
        self.constants: dict[float, Symbol] = {}
        self.names: dict[str, dict[int, list[int]]] = {}
        self.position = 0

    def __call__(self, rule: rules.Rule, x: Value | Vector, y: Value | Vector | None = None, *more: object) -> Symbol:
        if more:
            raise unknown_rule(rule)
        a, a_group = self._operand(x)
        b, b_group = (NOTHING, 0) if y is None else self._operand(y)
        key = rule, a_group, b_group
        if (group := self.groups.get(key)) is None:
            if rule.__module__ != rules.__name__:
                raise unknown_rule(rule)
            group = self.groups[key] = (max(a_group, b_group) // DEPTH + 1) * DEPTH + len(self.groups)
        return self.add(group, a, b)

    @property
    def size(self) -> int:
        return len(self.table) // 3

    def add(self, group: int, a: int = NOTHING, b: int = NOTHING) -> Symbol:
        symbol = Symbol(len(self.table) // 3, group)
        self.table.fromlist([group, a, b])
        return symbol

    def name(self, name: str, values: Vector) -> None:
        if not isinstance(name, str):
            raise RecordingError("named takes a label first, and then a list of Values")
        if nodes := [symbol.node for symbol in self._symbols(values)]:
            self.names.setdefault(name, {}).setdefault(self.position, []).extend(nodes)

    def _operand(self, x: Value | Vector) -> tuple[int, int]:
        """Its index and its group."""
        if type(x) is Symbol:
            return x.node, x.group
        if type(x) is Row:
            if x.operand is None:
                x.operand = self._list(x)
            return x.operand
        if isinstance(x, Value):
            return self._constant(x).node, self.CONSTANTS
        return self._list(x if type(x) is list else tuple(x))

    def _list(self, members: Sequence[Any]) -> tuple[int, int]:
        """A list counts as its deepest member, and is stored once however often it is used."""
        try:
            nodes = tuple([symbol.node for symbol in members])
        except AttributeError:  # there are constants among them
            return self._list(self._symbols(members))
        if (known := self.lists.get(nodes)) is None:
            if not nodes:
                raise RecordingError("this list of Values is empty")
            self.items.extend(nodes)
            self.list_starts.append(len(self.items))
            known = self.lists[nodes] = len(self.lists), max([symbol.group for symbol in members])
        return known

    def _symbols(self, values: Vector) -> list[Symbol]:
        return [v if isinstance(v, Symbol) else self._constant(lift(v)) for v in values]

    def _constant(self, value: Value) -> Symbol:
        number = float(value.data)
        if number not in self.constants:
            self.constants[number] = self.add(self.CONSTANTS)
        return self.constants[number]


def named(name: str, values: Iterable[Value]) -> Vector:
    """Label values, so that they can be found in a replay."""
    values = list(values)
    if isinstance(active := recorder.get(), Recorder):
        active.name(name, values)
    return values


class FailingRecorder(Recorder):
    """Raises as a certain node is made, so that the traceback shows which line makes it."""

    def __init__(self, node: int, reason: str) -> None:
        super().__init__()
        self._node = node
        self._reason = reason

    def add(self, group: int, a: int = NOTHING, b: int = NOTHING) -> Symbol:
        if self.size == self._node:
            raise RecordingError(self._reason)
        return super().add(group, a, b)


def record(
    program: Program, matrices: Mapping[str, tuple[int, int]], n_inputs: int, notes: Recorder | None = None
) -> Graph:
    """Run `program` once, on weights of the given (rows, columns)."""
    notes = notes or Recorder()
    token = recorder.set(notes)
    gc.disable()  # millions of new objects and no cycles: collecting would double the time
    try:
        weights = {
            name: [Row([notes.add(group) for _ in range(columns)]) for _ in range(rows)]
            for group, (name, (rows, columns)) in enumerate(matrices.items(), start=1)
        }
        n_weights = notes.size
        ends = []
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
