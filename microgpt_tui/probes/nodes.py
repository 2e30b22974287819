"""How did this node get its gradient? The scalar graph of the next document."""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints
from ..engine import rules
from ..engine.graph import LIST_OPERANDS, NOTHING, OUTPUT, Graph
from ..engine.value import Value, Vector, apply
from ..model import labels
from ..training.snapshot import Snapshot
from .parameters import Update, next_documents, update
from .scratch import scratch_network

LOSS = -1  # the mean of the positions' losses, which the training loop takes outside the tape
MAX_EDGES = 60


class Node(NamedTuple):
    id: int
    name: str
    operation: str
    value: float
    grad: float
    position: int | None
    requires_grad: bool  # whether a weight can be reached from it

    @property
    def label(self) -> str:
        return self.name or self.operation


class Edge(NamedTuple):
    """Its contribution to the input's gradient is slope * the consumer's gradient."""

    other: Node
    slope: float
    contribution: float


class Edges(NamedTuple):
    """The largest contributions first, and what the others add up to."""

    largest: list[Edge]
    n_rest: int
    rest: float


class Neighbourhood(NamedTuple):
    document: str
    batch_size: int
    trail: list[Node]
    node: Node
    inputs: Edges
    consumers: Edges
    update: Update | None


def neighbourhood(snapshot: Snapshot, member: int, trail: tuple[int, ...]) -> Neighbourhood:
    """Around the last node of `trail` that lies within one `member` of the next batch."""
    graph = _document_graph(snapshot, member % len(next_documents(snapshot)))
    nodes = [graph.node(node) for node in graph.reached(trail)]
    last = nodes[-1]
    return Neighbourhood(
        document=graph.text,
        batch_size=graph.batch_size,
        trail=nodes,
        node=last,
        inputs=graph.inputs(last.id),
        consumers=graph.consumers(last.id),
        update=update(snapshot, last.id) if last.operation == "weight" else None,
    )


def trail_to_weight(snapshot: Snapshot, member: int, trail: tuple[int, ...]) -> tuple[int, ...]:
    """`trail`, continued downwards along the largest contributions."""
    graph = _document_graph(snapshot, member % len(next_documents(snapshot)))
    path = graph.reached(trail)
    while onward := [edge.other.id for edge in graph.inputs(path[-1]).largest if edge.other.requires_grad]:
        path.append(onward[0])
    return tuple(path)


class DocumentGraph:
    """One document's values and gradients, from a replay. Local derivatives come from eager `Value`s."""

    def __init__(self, snapshot: Snapshot, member: int) -> None:
        setup = snapshot.setup
        tape = setup.recording.tape
        batch = next_documents(snapshot)
        network = scratch_network(snapshot)
        self.batch_size = len(batch)
        self.text = setup.corpus.texts[batch[member]]
        self._setup = setup
        self._graph = tape.graph
        self._loss = network.trace(setup.corpus.train, batch[member], len(batch))
        self._values = network.values[tape.slot]
        self._grads = network.grads[tape.slot]
        positions = range(min(len(self.text) + 1, setup.shape.block_size))
        self._outputs = np.concatenate([tape.graph.names[OUTPUT][position] for position in positions])

    def reached(self, trail: tuple[int, ...]) -> list[int]:
        """Without the nodes of positions that this document does not have."""
        return [node for node in trail if node == LOSS or self._has(node)] or [LOSS]

    def node(self, node: int) -> Node:
        if node == LOSS:
            return Node(LOSS, "loss", "mean", self._loss, 1 / self.batch_size, position=None, requires_grad=True)
        value = float(self._values[node])
        grad = float(self._grads[node])
        if node < self._graph.n_weights:
            matrix, row, column = self._setup.layout.locate(node)
            return Node(node, f"{matrix}[{row},{column}]", "weight", value, grad, position=None, requires_grad=True)
        if rule := self._rule(node):
            position = int(self._graph.position[node])
            return Node(node, self._name(node, position), rule.__name__, value, grad, position, requires_grad=True)
        operation = "constant" if node in self._graph.constants else "token"
        return Node(node, "", operation, value, grad=0.0, position=None, requires_grad=False)

    def inputs(self, node: int) -> Edges:
        sources, slopes = self._slopes(node)
        contributions = slopes * self.node(node).grad
        is_fixed = _is_fixed(self._graph)[sources]  # nothing flows into constants and tokens, so they come last
        return self._edges(sources, slopes, contributions, rank=np.where(is_fixed, -1, np.abs(contributions)))

    def consumers(self, node: int) -> Edges:
        has_consumers = node != LOSS and self.node(node).requires_grad
        users = self._users(node) if has_consumers else []
        slopes = np.array([slopes[sources == node].sum() for sources, slopes in map(self._slopes, users)])
        grads = np.array([1 / self.batch_size if user == LOSS else self._grads[user] for user in users])
        contributions = slopes * grads
        return self._edges(np.array(users, np.int64), slopes, contributions, rank=np.abs(contributions))

    def _has(self, node: int) -> bool:
        return node < len(self._values) and self._graph.position[node] < len(self._outputs)

    def _name(self, node: int, position: int) -> str:
        label, index = _labels_at(self._graph, position).get(node, ("", 0))
        if label == OUTPUT:
            return "token loss"
        if label == labels.LOGITS:
            return f"{label}[{index}] for {self._setup.corpus.tokenizer.label(index)}"
        return f"{labels.for_display(label)}[{index}]" if label else ""

    def _edges(self, others: Ints, slopes: Floats, contributions: Floats, rank: Floats) -> Edges:
        order = np.argsort(-rank, kind="stable")
        largest = [
            Edge(self.node(int(others[i])), float(slopes[i]), float(contributions[i])) for i in order[:MAX_EDGES]
        ]
        rest = contributions[order[MAX_EDGES:]]
        return Edges(largest, n_rest=len(rest), rest=float(rest.sum()))

    def _rule(self, node: int) -> rules.Rule | None:
        return self._graph.rule_of.get(int(self._graph.group[node]))

    def _slopes(self, node: int) -> tuple[Ints, Floats]:
        """Its inputs, and its derivative by each."""
        if node == LOSS:
            return self._outputs, np.full(len(self._outputs), 1 / len(self._outputs))
        rule = self._rule(node)
        if not rule:
            return np.empty(0, np.int64), np.empty(0)
        operands: list[Value | Vector] = []
        for side, operand in enumerate(self._graph.operands[node].tolist()):
            if side < LIST_OPERANDS.get(rule, 0):
                operands.append([Value(number) for number in self._values[self._graph.members(operand)].tolist()])
            elif operand != NOTHING:
                operands.append(Value(float(self._values[operand])))
        return self._graph.sources(node), np.array(apply(rule, *operands).slopes)

    def _users(self, node: int) -> list[int]:
        graph = self._graph
        lists_with_node = np.searchsorted(graph.list_starts, np.flatnonzero(graph.items == node), side="right") - 1
        holds_node = np.zeros(len(graph.list_starts), bool)
        holds_node[lists_with_node] = True
        within_document = slice(graph.n_weights, int(np.searchsorted(graph.position, len(self._outputs))))
        operands = graph.operands[within_document]
        is_list = _is_list(graph)[within_document]
        uses = np.where(is_list, holds_node[np.where(is_list, operands, 0)], operands == node)
        users: list[int] = (np.flatnonzero(uses[:, 0] | uses[:, 1]) + graph.n_weights).tolist()
        if node in self._outputs:
            users.append(LOSS)
        return users


_document_graph = functools.lru_cache(maxsize=1)(DocumentGraph)


@functools.lru_cache(maxsize=1)
def _is_list(graph: Graph) -> NDArray[np.bool_]:
    """[node, operand]"""
    groups, which = np.unique(graph.group, return_inverse=True)
    n_lists = np.array([LIST_OPERANDS.get(graph.rule_of.get(group, rules.add), 0) for group in groups.tolist()])
    return np.arange(2) < n_lists[which, None]


@functools.lru_cache(maxsize=1)
def _is_fixed(graph: Graph) -> NDArray[np.bool_]:
    is_leaf = graph.operands[:, 0] == NOTHING
    is_weight = np.arange(len(graph.group)) < graph.n_weights
    return np.asarray(is_leaf & ~is_weight)


@functools.lru_cache(maxsize=64)
def _labels_at(graph: Graph, position: int) -> dict[int, tuple[str, int]]:
    """By node: its label, and its place in the labelled vector."""
    found: dict[int, tuple[str, int]] = {}
    for label, places in graph.names.items():
        if position in places:
            found |= {node: (label, index) for index, node in enumerate(places[position].tolist())}
    return found
