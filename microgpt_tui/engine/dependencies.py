"""Which of a graph's inputs each node is computed from."""

import numpy as np

from ..arrays import Ints, ranges
from .graph import LIST_OPERANDS, NOTHING, Graph


def latest_inputs(graph: Graph) -> Ints:
    """[node] the number of the last input that it depends on, or NOTHING."""
    latest = np.full(len(graph.group), NOTHING)
    latest[graph.n_weights : graph.n_weights + graph.n_inputs] = np.arange(graph.n_inputs)
    for nodes in graph.nodes_by_group():
        rule = graph.rule_of.get(int(graph.group[nodes[0]]))
        if rule is None:
            continue
        for side, operands in enumerate(graph.operands[nodes].T):
            if side < LIST_OPERANDS.get(rule, 0):
                latest[nodes] = np.maximum(latest[nodes], _largest_in_lists(graph, latest, operands))
            elif operands[0] != NOTHING:
                latest[nodes] = np.maximum(latest[nodes], latest[operands])
    return latest


def first_user(graph: Graph, latest: Ints, node: int) -> int:
    """Down from `node`: the one that takes its latest input as an operand."""
    while True:
        source = max(graph.sources(node).tolist(), key=lambda source: latest[source])
        if graph.operands[source, 0] == NOTHING:
            return node
        node = source


def _largest_in_lists(graph: Graph, numbers: Ints, lists: Ints) -> Ints:
    distinct, which = np.unique(lists, return_inverse=True)
    starts = graph.list_starts[distinct]
    lengths = graph.list_starts[distinct + 1] - starts
    offsets = np.cumsum(lengths) - lengths
    members = graph.items[ranges(starts, lengths)]
    largest: Ints = np.maximum.reduceat(numbers[members], offsets)
    return largest[which]
