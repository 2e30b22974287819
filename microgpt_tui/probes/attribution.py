"""What each part of the model adds to one logit.

The logit is followed down through sums and through products with weights. The result is exact, or there is none.
"""

import heapq
from collections import defaultdict
from typing import NamedTuple

from ..arrays import Floats
from ..engine import rules
from ..engine.dependencies import CONDITIONAL
from ..engine.graph import DRAWS, NOTHING, Graph
from ..model.recording.labels import ATTENTION, EMBEDDING, HEAD_OUTPUT, MLP_OUTPUT, layer_of
from ..model.recording.recording import Recording
from ..training.snapshot import Snapshot
from .letter import Letter, letter_pass
from .node_names import place_of
from .operations import name_of

BIASES = "biases"


class Part(NamedTuple):
    name: str
    label: str


class Share(NamedTuple):
    part: Part
    amount: float


class Attribution(NamedTuple):
    token: int
    logit: float
    probabilities: Floats  # [token]
    probability_with_all_on: float
    shares: list[Share]  # These add up to the logit. There are none if the model does not allow it.
    obstacle: str = ""  # This names the operation that prevents them.


class NotASum(Exception):
    def __init__(self, node: int) -> None:
        super().__init__(node)
        self.node = node


def attribution(snapshot: Snapshot, letter: Letter, token: int | None) -> Attribution:
    """Share out the logit of `token`, or else of the likeliest token, among the model's parts."""
    recording = snapshot.setup.recording
    with_all_on = letter_pass(snapshot, letter._replace(off=frozenset())).probabilities
    numbers = letter_pass(snapshot, letter)
    token = int(with_all_on.argmax()) if token is None else token
    node = int(numbers.logits[token])
    found = Attribution(token, float(numbers.values[node]), numbers.probabilities, float(with_all_on[token]), [])
    try:
        return found._replace(shares=_shares(recording, numbers.values, numbers.position, node))
    except NotASum as obstacle:
        return found._replace(obstacle=_describe(recording, obstacle.node))


def parts_of(recording: Recording) -> list[Part]:
    """List the model's parts in the order in which they are computed."""
    heads = {head.output: head.name for head in recording.heads}
    labels = list(recording.tape.graph.names)
    n_mlps = sum(label.endswith(MLP_OUTPUT) for label in labels)
    parts = []
    for label in labels:
        owner = label.removesuffix(HEAD_OUTPUT)
        if label in heads:
            parts.append(Part(heads[label], label))
        elif label.endswith(HEAD_OUTPUT) and owner + ATTENTION in labels:  # Nothing tells whose its shares are.
            parts.append(Part(owner, label))
        elif label.endswith(MLP_OUTPUT):
            parts.append(Part("MLP" if n_mlps == 1 else f"{layer_of(label).replace('layer', 'L')} MLP", label))
        elif label == EMBEDDING:
            parts.append(Part(label, label))
    return parts


def _shares(recording: Recording, values: Floats, position: int, logit: int) -> list[Share]:
    graph = recording.tape.graph
    parts = [part for part in parts_of(recording) if position in graph.names[part.label]]
    part_of = {node: part for part in parts for node in graph.names[part.label][position].tolist()}
    others = Part(f"{BIASES}, noise" if recording.tape.count_of(DRAWS) else BIASES, "")
    amounts = dict.fromkeys(parts, 0.0)
    # A slope is the logit's derivative by a node, along the paths that pass through no other part.
    slopes: defaultdict[int, float] = defaultdict(float, {logit: 1.0})
    waiting = [-logit]  # The latest node comes first, so that all its consumers have had their turn.
    while waiting:
        node = -heapq.heappop(waiting)
        slope = slopes.pop(node)
        if node in part_of or _is_given(graph, node):
            part = part_of.get(node) or others
            amounts[part] = amounts.get(part, 0.0) + slope * float(values[node])
            continue
        for source, factor in _terms(graph, values, node):
            if source not in slopes:
                heapq.heappush(waiting, -source)
            slopes[source] += slope * factor
    return [Share(part, amount) for part, amount in amounts.items()]


def _terms(graph: Graph, values: Floats, node: int) -> list[tuple[int, float]]:
    """Write the node as a sum of other nodes, each times a factor that does not depend on the word."""
    rule = graph.rule_of[int(graph.group[node])]
    sources = graph.sources(node)
    if rule in (rules.add, rules.total):
        return [(source, 1.0) for source in sources.tolist()]
    if rule is rules.detach:
        return [(int(sources[0]), 1.0)]
    if rule in CONDITIONAL and graph.latest_input[sources[1]] == NOTHING:  # This is a choice by noise, as in dropout.
        is_taken = bool(values[sources[1]]) == (rule is rules.keep_if)
        return [(int(sources[0]), 1.0)] if is_taken else []
    if rule in (rules.multiply, rules.dot):
        left, right = sources.reshape(2, -1)
        for factors, others in ((left, right), (right, left)):
            if (graph.operands[factors, 0] == NOTHING).all() or (graph.latest_input[factors] == NOTHING).all():
                return list(zip(others.tolist(), values[factors].tolist()))
    raise NotASum(node)


def _is_given(graph: Graph, node: int) -> bool:
    """Tell whether a node is a leaf, or does not depend on the word, as a bias or noise does not."""
    return bool(graph.operands[node, 0] == NOTHING or graph.latest_input[node] == NOTHING)


def _describe(recording: Recording, node: int) -> str:
    graph = recording.tape.graph
    rule = graph.rule_of[int(graph.group[node])]
    operation = "a choice" if rule in CONDITIONAL else name_of(rule)
    place = place_of(recording, node)
    return f"{operation} in {place.function}, line {place.line}" if place else operation
