"""The scalar graph of the next document, or of one letter of a word, which shows how each node gets its gradient."""

import enum
import itertools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints
from ..caching import weak_lru_cache
from ..engine import rules
from ..engine.dependencies import NO_GRADIENT
from ..engine.graph import CONSTANTS, DRAWS, IS_TRAINING, LIST_OPERANDS, NOTHING, OUTPUT, TRAINING_DRAWS, Graph
from ..engine.value import Value, Vector, apply
from ..model.recording.labels import LOGITS
from ..training.snapshot import Snapshot
from .letter import Letter, letter_pass
from .node_names import SourcePlace, place_of
from .operations import name_of
from .parameters import Update, next_documents, update
from .scratch import scratch_network

LOSS = -1  # This stands for the mean of the losses that count, which the training loop takes outside the tape.
MAX_EDGES = 60
MAX_TRAIL = 30  # Only this many of a trail's last nodes are described.
LEAVES = {CONSTANTS: "constant", IS_TRAINING: "is training", DRAWS: "random draw", TRAINING_DRAWS: "random draw"}

Subject = int | Letter
"""An index into the next batch, modulo its size, or a letter whose loss alone counts."""


class Node(NamedTuple):
    id: int
    name: str
    operation: str
    value: float
    grad: float
    position: int | None = None
    requires_grad: bool = True  # It is true if a weight can be reached from the node.
    place: SourcePlace | None = None

    @property
    def label(self) -> str:
        return self.name or self.operation


class Edge(NamedTuple):
    """A link to an input or a consumer. It adds the slope times the consumer's gradient to the input's gradient."""

    other: Node
    slope: float
    contribution: float


class Edges(NamedTuple):
    """A node's edges with the largest contributions, in falling order, and what the others add up to."""

    largest: list[Edge]
    n_rest: int
    rest: float


class Hop(enum.Enum):
    """The way in which one node of a trail leads to the next."""

    TO_INPUT = enum.auto()
    TO_CONSUMER = enum.auto()
    JUMP = enum.auto()


class Neighbourhood(NamedTuple):
    document: str
    letters: list[str]  # [position] These are the tokens that are read, and then the last that is predicted.
    batch_size: int
    trail: tuple[int, ...]
    recent: list[Node]  # These are the last nodes of the trail.
    hops: list[Hop]  # Each leads from one of `recent` to the next.
    inputs: Edges
    consumers: Edges
    update: Update | None
    stops_gradient: bool  # It is true if the node is of a kind that passes no gradient to its inputs.

    @property
    def node(self) -> Node:
        return self.recent[-1]


def neighbourhood(snapshot: Snapshot, subject: Subject, trail: tuple[int, ...]) -> Neighbourhood:
    """Describe the last node of `trail` that the subject has, with its inputs and consumers."""
    graph = document_graph(snapshot, subject)
    reached = graph.reached(trail)
    recent = [graph.node(node) for node in reached[-MAX_TRAIL:]]
    last = recent[-1]
    tokenizer = snapshot.setup.corpus.tokenizer
    return Neighbourhood(
        document=tokenizer.text(graph.tokens),
        letters=[tokenizer.label(token) for token in graph.tokens[: graph.n_positions + 1].tolist()],
        batch_size=graph.batch_size,
        trail=tuple(reached),
        recent=recent,
        hops=[graph.hop(one.id, other.id) for one, other in itertools.pairwise(recent)],
        inputs=graph.inputs(last.id),
        consumers=graph.consumers(last.id),
        update=update(snapshot, last.id) if graph.is_weight(last.id) else None,
        stops_gradient=graph.rule(last.id) in NO_GRADIENT,
    )


class DocumentGraph:
    """One document's values and gradients, from a replay. Local derivatives come from eager `Value`s."""

    def __init__(self, snapshot: Snapshot, subject: Subject) -> None:
        self._setup = snapshot.setup
        self._graph = snapshot.setup.recording.tape.graph
        self._off: set[int] = set()
        if isinstance(subject, Letter):
            self._load_letter(snapshot, subject)
        else:
            self._load_member(snapshot, subject)

    def _load_letter(self, snapshot: Snapshot, letter: Letter) -> None:
        numbers = letter_pass(snapshot, letter)
        self.tokens: Ints = np.array(numbers.tokens)
        self.batch_size = 1
        self.n_positions = numbers.position + 1
        self.values = numbers.values
        self._grads = numbers.grads
        self._outputs: Ints = np.array([numbers.loss])
        self._loss_operation = "one letter" if numbers.position else "mean"
        self._off = {node for label in letter.off for node in self._graph.named_nodes(label).tolist()}

    def _load_member(self, snapshot: Snapshot, member: int) -> None:
        setup = self._setup
        batch = next_documents(snapshot)
        network = scratch_network(snapshot)
        network.backward_pass(batch, snapshot.schedule.document(snapshot.step), member % batch.size)
        self.tokens = batch.tokens_of(member % batch.size)
        self.batch_size = batch.size
        self.n_positions = min(len(self.tokens) - 1, setup.shape.block_size)
        slots = network.tape.slot[: self._graph.n_made[self.n_positions - 1]]
        self.values = network.values[slots]
        self._grads = network.grads[slots]
        first_scored, _ = batch.scored_ranges(setup.shape.block_size)
        scored = range(first_scored[member % batch.size], self.n_positions)
        self._outputs = np.concatenate([self._graph.names[OUTPUT][at] for at in scored])
        self._loss_operation = "answer's mean" if scored.start else "mean"

    def reached(self, trail: tuple[int, ...]) -> list[int]:
        """Drop the nodes of positions that this document does not have from a trail."""
        positions = self._graph.position
        within = [node for node in trail if node < len(self.values)]
        return [node for node in within if node == LOSS or positions[node] < self.n_positions] or [LOSS]

    def is_weight(self, node: int) -> bool:
        return 0 <= node < self._graph.n_weights

    def grad(self, node: int) -> float:
        return 1 / self.batch_size if node == LOSS else float(self._grads[node])

    def rule(self, node: int) -> rules.Rule | None:
        """Return the rule that computes a node, or None if it is not computed from others."""
        if node == LOSS or node in self._off:
            return None
        return self._graph.rule_of.get(int(self._graph.group[node]))

    def node(self, node: int, needs_place: bool = True) -> Node:
        """Describe a node.

        Finding its place takes a trace of the model's lines. A loss or a logit has a name without that, so it gets a
        place only with `needs_place`.
        """
        if node == LOSS:
            return Node(LOSS, "loss", self._loss_operation, float(self.values[self._outputs].mean()), self.grad(LOSS))
        value = float(self.values[node])
        if self.is_weight(node):
            matrix, row, column = self._setup.layout.locate(node)
            return Node(node, f"{matrix}[{row},{column}]", "weight", value, self.grad(node))
        rule = self.rule(node)
        if rule is None and node not in self._off:
            operation = LEAVES.get(int(self._graph.group[node]), "token")
            return Node(node, "", operation, value, grad=0.0, requires_grad=False)
        position = int(self._graph.position[node])
        name = self._own_name(node, position)
        place = place_of(self._setup.recording, node) if needs_place or not name else None
        operation = name_of(rule) if rule else "switched off"
        name = name or (place.variable if place else "")
        return Node(node, name, operation, value, self.grad(node), position, rule is not None, place)

    def hop(self, start: int, end: int) -> Hop:
        if end in self._sources(start):
            return Hop.TO_INPUT
        return Hop.TO_CONSUMER if start in self._sources(end) else Hop.JUMP

    def inputs(self, node: int) -> Edges:
        sources, slopes = self.slopes(node)
        contributions = _chained(slopes, self.grad(node))
        is_fixed = _is_fixed(self._graph)[sources]  # Nothing flows into constants and tokens, so they come last.
        return self._edges(sources, slopes, contributions, rank=np.where(is_fixed, -1, np.abs(contributions)))

    def consumers(self, node: int) -> Edges:
        has_consumers = node != LOSS and self.node(node).requires_grad
        users = self._users(node) if has_consumers else []
        slopes = np.array([slopes[sources == node].sum() for sources, slopes in map(self.slopes, users)])
        grads = np.array([self.grad(user) for user in users])
        contributions = _chained(slopes, grads)
        return self._edges(np.array(users, np.int64), slopes, contributions, rank=np.abs(contributions))

    def _own_name(self, node: int, position: int) -> str:
        if node in self._graph.names[OUTPUT][position]:
            return "token loss"
        tokens = np.flatnonzero(self._graph.names[LOGITS][position] == node).tolist()
        if tokens:
            return f"{LOGITS}[{tokens[0]}] for {self._setup.corpus.tokenizer.label(tokens[0])}"
        return ""

    def _edges(self, others: Ints, slopes: Floats, contributions: Floats, rank: Floats) -> Edges:
        order = np.argsort(-rank, kind="stable")
        largest = [
            Edge(self.node(int(others[i]), needs_place=False), float(slopes[i]), float(contributions[i]))
            for i in order[:MAX_EDGES]
        ]
        rest = contributions[order[MAX_EDGES:]]
        return Edges(largest, n_rest=len(rest), rest=float(rest.sum()))

    def _sources(self, node: int) -> Ints:
        if node == LOSS:
            return self._outputs
        return self._graph.sources(node) if self.rule(node) else np.empty(0, np.int64)

    def slopes(self, node: int) -> tuple[Ints, Floats]:
        """Return a node's inputs, and its derivative by each."""
        if node == LOSS:
            return self._outputs, np.full(len(self._outputs), 1 / len(self._outputs))
        rule = self.rule(node)
        if not rule:
            return np.empty(0, np.int64), np.empty(0)
        operands: list[Value | Vector] = []
        for side, operand in enumerate(self._graph.operands[node].tolist()):
            if side < LIST_OPERANDS.get(rule, 0):
                operands.append([Value(number) for number in self.values[self._graph.members(operand)].tolist()])
            elif operand != NOTHING:
                operands.append(Value(float(self.values[operand])))
        return self._graph.sources(node), np.array(apply(rule, *operands).slopes)

    def _users(self, node: int) -> list[int]:
        graph = self._graph
        lists_with_node = np.searchsorted(graph.list_starts, np.flatnonzero(graph.items == node), side="right") - 1
        holds_node = np.zeros(len(graph.list_starts), bool)
        holds_node[lists_with_node] = True
        within_document = slice(graph.n_weights, len(self.values))
        operands = graph.operands[within_document]
        is_list = _is_list(graph)[within_document]
        uses = np.where(is_list, holds_node[np.where(is_list, operands, 0)], operands == node)
        is_computed = graph.position[within_document] < self.n_positions
        users: list[int] = (np.flatnonzero((uses[:, 0] | uses[:, 1]) & is_computed) + graph.n_weights).tolist()
        if node in self._outputs:
            users.append(LOSS)
        return users


def _chained(slopes: Floats, grads: Floats | float) -> Floats:
    """Multiply as a replay does, where a gradient or a slope of 0 gives 0 even if the other is NaN."""
    with np.errstate(invalid="ignore"):
        return np.where(np.equal(grads, 0) | (slopes == 0), 0.0, slopes * grads)


@weak_lru_cache(maxsize=1)
def document_graph(snapshot: Snapshot, subject: Subject) -> DocumentGraph:
    return DocumentGraph(snapshot, subject)


@weak_lru_cache(maxsize=1)
def _is_list(graph: Graph) -> NDArray[np.bool_]:
    """Tell, by node and operand, whether the operand is a list."""
    groups, which = np.unique(graph.group, return_inverse=True)
    n_lists = np.array([LIST_OPERANDS.get(graph.rule_of.get(group, rules.add), 0) for group in groups.tolist()])
    return np.arange(2) < n_lists[which, None]


@weak_lru_cache(maxsize=1)
def _is_fixed(graph: Graph) -> NDArray[np.bool_]:
    is_leaf = graph.operands[:, 0] == NOTHING
    is_weight = np.arange(len(graph.group)) < graph.n_weights
    return np.asarray(is_leaf & ~is_weight)
