"""Which of a graph's inputs each node is computed from, and so at which position it can be computed."""

from collections.abc import Container, Iterator

import numpy as np

from ..arrays import Flags, Ints, ranges
from . import rules
from .graph import LIST_OPERANDS, NOTHING, OUTPUT, Graph

NO_GRADIENT: set[rules.Rule] = {rules.detach, rules.rounded, rules.less, rules.at_most, rules.equal, rules.rank}
CONDITIONAL: set[rules.Rule] = {rules.keep_if, rules.keep_unless}


def latest_inputs(graph: Graph) -> Ints:
    """Return for each node the number of the last input that it depends on, or NOTHING."""
    latest = np.full(len(graph.group), NOTHING, np.int32)
    latest[graph.n_weights : graph.n_weights + graph.n_inputs] = np.arange(graph.n_inputs)
    for nodes, operands, are_lists in _operands_by_depth(graph):
        if are_lists:
            which, members, lengths = _distinct_lists(graph, operands)
            found = np.maximum.reduceat(latest[members], np.cumsum(lengths) - lengths)[which]
        else:
            found = latest[operands]
        latest[nodes] = np.maximum(latest[nodes], found)
    return latest


def positions(graph: Graph, outputs: list[int]) -> Ints:
    """Return for each node the position that computes it, given the positions at which the nodes were made.

    A program may work on later inputs early, as one does that looks up all its tokens first. Such a node waits for
    the position of its last input, but never for longer than until the first output that needs it.
    """
    is_computed = graph.operands[:, 0] != NOTHING
    earliest = np.where(is_computed, np.maximum(graph.position, graph.latest_input), graph.position)
    if (earliest <= graph.position + 1).all():  # an output may look at the next input, as a loss does
        return graph.position
    return np.minimum(earliest, _first_uses(graph, outputs))


def _first_uses(graph: Graph, outputs: list[int]) -> Ints:
    """Return for each node the first position whose output depends on it, or `n_positions` if none does."""
    first = np.full(len(graph.group), graph.n_positions, np.int32)
    np.minimum.at(first, outputs, np.arange(len(outputs)))
    for nodes, operands, are_lists in reversed(list(_operands_by_depth(graph))):
        if are_lists:
            which, members, lengths = _distinct_lists(graph, operands)
            of_lists = np.full(len(lengths), graph.n_positions, np.int32)
            np.minimum.at(of_lists, which, first[nodes])
            np.minimum.at(first, members, np.repeat(of_lists, lengths))
        else:
            np.minimum.at(first, operands, first[nodes])
    return first


def reached(graph: Graph, stops: Container[rules.Rule] = ()) -> Flags:
    """Tell for each node whether an output is computed from it, other than through the rules in `stops`."""
    is_reached = np.zeros(len(graph.group), bool)
    is_reached[graph.named_nodes(OUTPUT)] = True
    for nodes, operands, are_lists in reversed(list(_operands_by_depth(graph))):
        if graph.rule_of[int(graph.group[nodes[0]])] not in stops:
            used = operands[is_reached[nodes]]
            is_reached[_distinct_lists(graph, used)[1] if are_lists else used] = True
    return is_reached


def first_user(graph: Graph, node: int) -> int:
    """Go down from `node` to the node that takes its latest input as an operand."""
    while True:
        source = max(graph.sources(node).tolist(), key=lambda source: graph.latest_input[source])
        if graph.operands[source, 0] == NOTHING:
            return node
        node = source


def _operands_by_depth(graph: Graph) -> Iterator[tuple[Ints, Ints, bool]]:
    """Yield for each side of each group its nodes, their operands on that side, and whether those are lists."""
    for nodes in graph.nodes_by_group():
        if rule := graph.rule_of.get(int(graph.group[nodes[0]])):
            for side, operands in enumerate(graph.operands[nodes].T):
                if operands[0] != NOTHING:
                    yield nodes, operands, side < LIST_OPERANDS.get(rule, 0)


def _distinct_lists(graph: Graph, lists: Ints) -> tuple[Ints, Ints, Ints]:
    """Return which distinct list each of `lists` is, the members of those end to end, and their lengths."""
    distinct, which = np.unique(lists, return_inverse=True)
    starts = graph.list_starts[distinct]
    lengths = graph.list_starts[distinct + 1] - starts
    return which, graph.items[ranges(starts, lengths)], lengths
