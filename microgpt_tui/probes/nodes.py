"""How did this node get its gradient? A walk through the scalar graph of the next document."""

import functools
import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints
from ..engine import rules
from ..engine.graph import LIST_OPERANDS, NOTHING, OUTPUT, Graph
from ..engine.value import Value, apply
from ..model import weights
from ..training.snapshot import Snapshot
from .parameters import Update, next_documents, update
from .scratch import scratch_network

LOSS = -1  # the mean of the positions' losses, which the training loop takes outside the tape
MOST_LINKS = 60


class Node(NamedTuple):
    id: int
    name: str
    operation: str
    value: float
    grad: float
    position: int | None
    toward_weight: bool  # whether a weight can be reached from it


class Link(NamedTuple):
    """An edge of the graph. Its contribution to the input's gradient is slope * the consumer's gradient."""

    other: Node
    slope: float
    contribution: float


class Links(NamedTuple):
    """The largest contributions first, and what the others add up to."""

    largest: list[Link]
    n_rest: int
    rest: float


class Neighbourhood(NamedTuple):
    document: str
    batch_size: int
    trail: list[Node]
    node: Node
    inputs: Links
    consumers: Links
    update: Update | None


def neighbourhood(snapshot: Snapshot, member: int, *trail: int) -> Neighbourhood:
    """Around the last node of `trail` that lies within one `member` of the next batch."""
    walk = _walk(snapshot, member % len(next_documents(snapshot)))
    nodes = [walk.node(node) for node in trail if walk.reaches(node)] or [walk.node(LOSS)]
    at = nodes[-1].id
    change = update(snapshot, at) if 0 <= at < walk.graph.n_weights else None
    return Neighbourhood(walk.text, walk.batch_size, nodes, nodes[-1], walk.inputs(at), walk.consumers(at), change)


def path_to_weight(snapshot: Snapshot, member: int, node: int) -> list[int]:
    """Down from `node`, always along the largest contribution."""
    walk = _walk(snapshot, member % len(next_documents(snapshot)))
    path = list[int]()
    while onward := [link.other.id for link in walk.inputs(node).largest if link.other.toward_weight]:
        path.append(node := onward[0])
    return path


class Walk:
    """One document's values and gradients, from a replay. Local derivatives come from eager `Value`s."""

    def __init__(self, snapshot: Snapshot, member: int) -> None:
        setup = snapshot.setup
        network = scratch_network(snapshot)
        batch = next_documents(snapshot)
        self.shape = setup.shape
        self.graph = setup.tape.graph
        self.batch_size = len(batch)
        self.tokenizer = setup.corpus.tokenizer
        self.text = setup.corpus.texts[batch[member]]
        self.loss = network.trace(setup.corpus.train, batch[member], len(batch))
        positions = range(min(len(self.text) + 1, setup.shape.block_size))
        self.values = network.values[setup.tape.slot]
        self.grads = network.grads[setup.tape.slot]
        self.outputs = np.concatenate([self.graph.names[OUTPUT][position] for position in positions])

    def reaches(self, node: int) -> bool:
        return node == LOSS or (node < len(self.values) and self.graph.position[node] < len(self.outputs))

    def node(self, node: int) -> Node:
        if node == LOSS:
            return Node(LOSS, "loss", "mean", self.loss, 1 / self.batch_size, None, True)
        graph = self.graph
        value = float(self.values[node])
        grad = float(self.grads[node])
        if node < graph.n_weights:
            return Node(node, "{}[{},{}]".format(*weights.locate(self.shape, node)), "weight", value, grad, None, True)
        if rule := self._rule(node):
            name = _name(graph, node)
            if token := re.fullmatch(r"logits\[(\d+)\]", name):
                name += f" for {self.tokenizer.label(int(token[1]))}"
            return Node(node, name, rule.__name__, value, grad, int(graph.position[node]), True)
        return Node(node, "", "constant" if node in graph.constants else "token", value, 0.0, None, False)

    def inputs(self, node: int) -> Links:
        sources, slopes = self._slopes(node)
        return self._links(sources, slopes, slopes * self.node(node).grad, inputs=True)

    def consumers(self, node: int) -> Links:
        users = self._users(node) if node != LOSS and self.node(node).toward_weight else []
        slopes = np.array([slope[sources == node].sum() for sources, slope in map(self._slopes, users)])
        grads = np.array([1 / self.batch_size if user == LOSS else self.grads[user] for user in users])
        return self._links(np.array(users, np.int64), slopes, slopes * grads)

    def _links(self, others: Ints, slopes: Floats, contributions: Floats, inputs: bool = False) -> Links:
        size = np.abs(contributions)
        if inputs:  # nothing flows into constants and tokens, so they come last
            size = np.where(_is_fixed(self.graph)[others], -1, size)
        order = np.argsort(-size, kind="stable")
        largest = [
            Link(self.node(int(others[i])), float(slopes[i]), float(contributions[i])) for i in order[:MOST_LINKS]
        ]
        return Links(largest, len(order[MOST_LINKS:]), float(contributions[order[MOST_LINKS:]].sum()))

    def _rule(self, node: int) -> rules.Rule | None:
        return self.graph.rule_of.get(int(self.graph.group[node]))

    def _slopes(self, node: int) -> tuple[Ints, Floats]:
        """Its inputs, and its derivative by each."""
        if node == LOSS:
            return self.outputs, np.full(len(self.outputs), 1 / len(self.outputs))
        if not (rule := self._rule(node)):
            return np.empty(0, np.int64), np.empty(0)
        n_lists = LIST_OPERANDS.get(rule, 0)
        given = [x for x in self.graph.operands[node].tolist() if x != NOTHING]
        sources = [self.graph.members(x) if side < n_lists else np.array([x]) for side, x in enumerate(given)]
        eager = [[Value(number) for number in self.values[nodes].tolist()] for nodes in sources]
        result = apply(rule, *(xs if side < n_lists else xs[0] for side, xs in enumerate(eager)))
        return np.concatenate(sources), np.array(result.slopes)

    def _users(self, node: int) -> list[int]:
        graph = self.graph
        holds = np.zeros(len(graph.list_starts), bool)
        holds[np.searchsorted(graph.list_starts, np.flatnonzero(graph.items == node), side="right") - 1] = True
        end = int(np.searchsorted(graph.position, len(self.outputs)))
        operands = graph.operands[graph.n_weights : end]
        is_list = _is_list(graph)[graph.n_weights : end]
        uses = np.where(is_list, holds[operands * is_list], operands == node)
        users: list[int] = (np.flatnonzero(uses[:, 0] | uses[:, 1]) + graph.n_weights).tolist()
        return users + [LOSS] * (node in self.outputs)


_walk = functools.lru_cache(maxsize=1)(Walk)


@functools.lru_cache(maxsize=1)
def _is_list(graph: Graph) -> NDArray[np.bool_]:
    """[node, operand]"""
    groups, which = np.unique(graph.group, return_inverse=True)
    n_lists = np.array([LIST_OPERANDS.get(graph.rule_of.get(group, rules.add), 0) for group in groups.tolist()])
    return np.arange(2) < n_lists[which, None]


@functools.lru_cache(maxsize=1)
def _is_fixed(graph: Graph) -> NDArray[np.bool_]:
    return np.asarray((graph.operands[:, 0] == NOTHING) & (np.arange(len(graph.group)) >= graph.n_weights))


@functools.lru_cache(maxsize=64)
def _names_at(graph: Graph, position: int) -> dict[int, str]:
    names = {}
    for name, places in graph.names.items():
        for i, node in enumerate(places[position].tolist() if position in places else []):
            names[node] = "token loss" if name == OUTPUT else f"{_heads_from_one(name)}[{i}]"
    return names


def _heads_from_one(name: str) -> str:
    """As every label and tour counts them."""
    return re.sub(r"(?<=\.head)\d+", lambda head: str(int(head[0]) + 1), name)


def _name(graph: Graph, node: int) -> str:
    return _names_at(graph, int(graph.position[node])).get(node, "")
