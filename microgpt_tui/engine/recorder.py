"""Record what a program does to its `Value`s."""

import gc
from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NoReturn

import numpy as np

from ..arrays import Ints
from . import dependencies, rules
from .graph import CONSTANTS, DEPTH, NOTHING, OUTPUT, Graph, RecordingError, unknown_rule
from .value import Value, Vector, lift, recorder

Weights = Mapping[str, Sequence[Vector]]
Program = Callable[[Weights, Vector], Iterable[Value]]
"""Given weights and inputs, a program yields one output for each position."""
Sizes = Mapping[str, tuple[int, int]]
"""The rows and columns of each matrix of weights."""


_CHOOSE = "to choose, write `a if x > 0 else b`, max(xs), or top_k(xs, k) for a mask of the largest"


def _refusal(action: str, advice: str = _CHOOSE) -> Any:
    """Make a method for `Symbol` that says what cannot be done."""

    def refuse(*_: object) -> NoReturn:
        raise RecordingError(f"cannot {action} while recording, since one graph must serve any numbers; {advice}")

    return refuse


_refuse_branch = _refusal("branch on a Value, or sort by it,")


class Symbol(Value):
    """A `Value` with no number yet. It stands for whatever number a replay will put in its place."""

    __slots__ = ("group", "node")

    def __init__(self, node: int, group: int) -> None:
        self.node = node
        self.group = group

    def __bool__(self) -> bool:
        if decide := getattr(recorder.get(), "decide", None):
            return bool(decide(self))
        return bool(_refuse_branch())

    __float__ = _refusal(
        "turn a Value into a number", "write x.exp(), not float(x) or np.exp(x), and (x.log() * y).exp() for x ** y"
    )
    __int__ = __trunc__ = _refusal("turn a Value into a whole number", "write round(x) or math.floor(x)")
    __index__ = _refusal("index or count with a Value", "only a token can be an index; " + _CHOOSE)
    __hash__ = _refusal("look a Value up in a set or dict")
    data: Any = property(
        _refusal("read a Value's .data", "use the Value itself, or x.detach() to stop its gradient"),
        _refusal("set a Value's .data", "to change how weights move, define update_weight"),
    )
    grad: Any = property(
        _refusal("read a Value's .grad", "update_weight is given each weight's gradient"),
        _refusal("set a Value's .grad", "write x.detach() to stop a gradient, or use --clip"),
    )

    def __repr__(self) -> str:
        return f"Value(node {self.node})"

    def __format__(self, specification: str) -> str:
        return format(float(self), specification) if specification else str(self)


class Row(tuple[Symbol, ...]):
    """A row of weights. It is an operand at every position and cannot change, so it is looked up only once."""

    operand: tuple[int, int] | None = None


class Recorder:
    def __init__(self) -> None:
        self.table = array("q")  # group, first operand, second operand of each node
        self.items = array("i")
        self.list_starts = array("q", [0])
        self.lists: dict[tuple[int, ...], tuple[int, int]] = {}  # by their nodes
        self.groups: dict[tuple[rules.Rule, int, int], int] = {}
        self.constants: dict[float, Symbol] = {}
        self.labels: dict[str, list[tuple[int, list[int]]]] = {}  # for each use: the position then, and the nodes
        self.n_made: list[int] = []  # how many nodes there were at each output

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
            self.labels.setdefault(name, []).append((len(self.n_made), nodes))

    def _operand(self, x: Value | Vector) -> tuple[int, int]:
        """Return an operand's index and its group."""
        if type(x) is Symbol:
            return x.node, x.group
        if type(x) is Row:
            if x.operand is None:
                x.operand = self._list(x)
            return x.operand
        if isinstance(x, Value):
            return self._constant(x).node, CONSTANTS
        return self._list(x if type(x) is list else tuple(x))

    def _list(self, members: Sequence[Any]) -> tuple[int, int]:
        """Store a list once, however often it is used. Return its index, and the group of its deepest member."""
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
            self.constants[number] = self.add(CONSTANTS)
        return self.constants[number]


def named(name: str, values: Iterable[Value]) -> Vector:
    """Label values, so that they can be found in a replay."""
    values = list(values)
    if isinstance(active := recorder.get(), Recorder):
        active.name(name, values)
    return values


class FailingRecorder(Recorder):
    """A recorder that raises as a certain node is made, so that the traceback shows which line makes it."""

    def __init__(self, node: int, reason: str) -> None:
        super().__init__()
        self._node = node
        self._reason = reason

    def add(self, group: int, a: int = NOTHING, b: int = NOTHING) -> Symbol:
        if self.size == self._node:
            raise RecordingError(self._reason)
        return super().add(group, a, b)


def run(program: Program, matrices: Sizes, n_inputs: int, notes: Recorder) -> None:
    """Run `program` once, and leave what it does in `notes`."""
    token = recorder.set(notes)
    gc.disable()  # millions of new objects and no cycles: collecting would double the time
    try:
        weights = {
            name: [Row([notes.add(group) for _ in range(columns)]) for _ in range(rows)]
            for group, (name, (rows, columns)) in enumerate(matrices.items(), start=1)
        }
        for output in program(weights, [notes.add(len(matrices) + 1) for _ in range(n_inputs)]):
            notes.name(OUTPUT, [output])
            notes.n_made.append(notes.size)
        del weights
        notes.lists.clear()
    finally:
        gc.enable()
        recorder.reset(token)


def record(program: Program, matrices: Sizes, n_inputs: int, notes: Recorder | None = None) -> Graph:
    """Run `program` once, and return its graph."""
    notes = notes or Recorder()
    run(program, matrices, n_inputs, notes)
    table = np.array(notes.table).reshape(-1, 3)
    as_made = Graph(
        n_weights=sum(rows * columns for rows, columns in matrices.values()),
        n_inputs=n_inputs,
        n_positions=len(notes.n_made),
        group=table[:, 0].copy(),
        rule_of={group: rule for (rule, _, _), group in notes.groups.items()},
        operands=table[:, 1:].astype(np.int32),
        position=np.searchsorted(notes.n_made, np.arange(len(table)), side="right").astype(np.int32),
        latest_input=np.empty(0, np.int32),
        n_made=np.array(notes.n_made),
        items=np.array(notes.items),
        list_starts=np.array(notes.list_starts),
        constants={symbol.node: number for number, symbol in notes.constants.items()},
        names={},
    )
    graph = replace(as_made, latest_input=dependencies.latest_inputs(as_made))
    outputs = [node for _, [node] in notes.labels.get(OUTPUT, [])]
    graph = replace(graph, position=dependencies.positions(graph, outputs))
    names = {name: _by_position(graph, labelled) for name, labelled in notes.labels.items()}
    return replace(graph, names={name: places for name, places in names.items() if places})


def _by_position(graph: Graph, labelled: list[tuple[int, list[int]]]) -> dict[int, Ints]:
    """Place each labelled vector at the position that computes it, or where it was labelled if that is later."""
    positions = [max(labelled_at, int(graph.position[nodes].max())) for labelled_at, nodes in labelled]
    if len(positions) == graph.n_positions and all(position <= turn for turn, position in enumerate(positions)):
        positions = list(range(graph.n_positions))  # it has one for each, though some do not need their own input
    places: dict[int, list[int]] = {}
    for position, (_, nodes) in zip(positions, labelled):
        if position < graph.n_positions:
            places.setdefault(position, []).extend(nodes)
    return {position: np.array(places[position]) for position in sorted(places)}
