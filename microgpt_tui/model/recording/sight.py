"""Find in a model's graph which earlier position each share of attention belongs to.

A share belongs to the position of the value that it weighs, which is that of the last token that the value depends on.
"""

import functools
from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...arrays import Flags, Floats, Ints, ranges
from ...engine import rules
from ...engine.graph import LIST_OPERANDS, NOTHING, Graph

MAX_STEPS = 5  # At most this many operations, such as those of dropout, are followed from a share.
MASKING_SCORE = -1e4  # A constant this low in a score is a mask, since its exp is 0.


class Grid(NamedTuple):
    """One head's attention. The last axis of each array is the earlier position."""

    shares: Floats  # They are 0 where the head cannot see.
    is_visible: Flags


@dataclass(frozen=True, eq=False)
class Sight:
    """The earlier positions that a head can see."""

    nodes: Ints  # [share] These are the shares of all positions, end to end.
    rows: Ints  # [share] This is the position that looks.
    columns: Ints  # [share] This is the position looked at, or NOTHING, as for a learned key or for padding.
    is_open: Flags  # [share] It is false for a share that has no position, or that a mask holds at 0.

    @functools.cached_property
    def is_whole(self) -> bool:
        """Tell whether every position sees itself and all before it."""
        size = int(self.rows[-1]) + 1
        cells = (self.rows * size + self.columns)[self.is_open]
        return len(np.unique(cells)) == size * (size + 1) // 2

    def columns_at(self, position: int) -> Ints:
        columns: Ints = self.columns[self.rows == position]
        return columns

    def nodes_until(self, size: int) -> Ints:
        """Return the shares of the first `size` positions."""
        return self.nodes[self.rows < size]

    def grid(self, shares: Floats, size: int) -> Grid:
        """Lay out the values of `nodes_until(size)`. Two shares of one position add up."""
        kept = np.flatnonzero(self.is_open[: len(shares)])
        cells = self.rows[kept], self.columns[kept]
        grid = Grid(np.zeros((size, size)), np.zeros((size, size), bool))
        np.add.at(grid.shares, cells, shares[kept])
        grid.is_visible[cells] = True
        return grid


def find_sights(graph: Graph, labels: Sequence[str]) -> dict[str, Sight]:
    """Find what each label of shares can see. A label is left out if nothing tells whose its shares are."""
    if not labels:
        return {}
    nodes_of_labels = [graph.named_nodes(label) for label in labels]
    shares = np.concatenate(nodes_of_labels)
    starts = np.cumsum([len(nodes) for nodes in nodes_of_labels])[:-1]
    weighed = np.split(_weighed_positions(graph, shares), starts)
    masked = np.split(_is_masked(graph, shares), starts)
    sights = {}
    for label, nodes, columns, is_masked in zip(labels, nodes_of_labels, weighed, masked):
        counts = np.array([len(graph.names[label].get(at, ())) for at in range(graph.n_positions)])
        rows = np.repeat(np.arange(graph.n_positions), counts)
        columns = np.where(columns <= rows, columns, NOTHING)
        is_in_order = np.array_equal(counts, np.arange(graph.n_positions) + 1)
        if not _tells_apart(rows, columns):
            if not is_in_order:
                continue
            columns = ranges(0, counts)
        elif is_in_order:  # A share that is a plain 0 weighs nothing, but still has its place.
            columns = np.where(is_masked & (columns == NOTHING), ranges(0, counts), columns)
        sights[label] = Sight(nodes, rows, columns, is_open=(columns != NOTHING) & ~is_masked)
    return sights


def _tells_apart(rows: Ints, columns: Ints) -> bool:
    """Tell whether the values reveal their positions. They do not if each is mixed with the present token first."""
    is_placed = columns != NOTHING
    has_one_each = len(np.unique(rows[is_placed])) == is_placed.sum()
    return bool(is_placed.any() and (has_one_each or (columns < rows)[is_placed].any()))


def _weighed_positions(graph: Graph, shares: Ints) -> Ints:
    """Return for each share the earliest position of anything that it is multiplied by, or NOTHING."""
    unknown = graph.n_inputs
    earliest = np.full(len(graph.group), unknown)  # [node] It is filled in for the shares only.
    is_single = _applies(graph, set(graph.rule_of.values()) - LIST_OPERANDS.keys())
    singles = np.flatnonzero(is_single)
    products = np.flatnonzero(_applies(graph, {rules.multiply}))
    dots = np.flatnonzero(_applies(graph, {rules.dot}))
    # A carrier is a share, or a number that is made from one share. The last item serves the operand NOTHING.
    share_of = np.full(len(graph.group) + 1, NOTHING)
    computed = shares[graph.operands[shares, 0] != NOTHING]
    share_of[computed] = computed
    for _ in range(MAX_STEPS):
        is_carried = np.logical_or.reduceat(share_of[graph.items] != NOTHING, graph.list_starts[:-1])  # [list]
        for side in (0, 1):
            own, other = graph.operands[products][:, [side, 1 - side]].T
            own_lists, other_lists = graph.operands[dots][:, [side, 1 - side]].T
            is_used = is_carried[own_lists]
            carriers = np.concatenate([own, _members(graph, own_lists[is_used])])
            factors = np.concatenate([other, _members(graph, other_lists[is_used])])
            positions = graph.latest_input[factors]
            tells = (share_of[carriers] != NOTHING) & (positions != NOTHING)
            np.minimum.at(earliest, share_of[carriers[tells]], positions[tells])
        left, right = share_of[graph.operands[singles]].T
        is_new = ((left == NOTHING) != (right == NOTHING)) & (share_of[singles] == NOTHING)
        if not is_new.any():
            break
        share_of[singles[is_new]] = np.maximum(left, right)[is_new]
    return np.where(earliest[shares] == unknown, NOTHING, earliest[shares])


def _is_masked(graph: Graph, shares: Ints) -> Flags:
    """Tell for each share whether it is always 0: it has a factor of 0, or a hugely negative constant in its score."""
    zeros = [node for node, number in graph.constants.items() if number == 0]
    masks = [node for node, number in graph.constants.items() if number <= MASKING_SCORE]
    by_factor = _is_made_from(graph, shares, zeros, through={rules.multiply})
    return by_factor | _is_made_from(graph, shares, masks, through={rules.multiply, rules.exp, rules.add})


def _is_made_from(graph: Graph, nodes: Ints, constants: list[int], through: set[rules.Rule]) -> Flags:
    """Tell for each node whether a few steps of these rules lead down from it to one of the constants."""
    found = np.zeros(len(nodes), bool)
    if not constants:
        return found
    can_pass = _applies(graph, through)
    origins = np.arange(len(nodes))
    for _ in range(MAX_STEPS + 1):
        found[origins[np.isin(nodes, constants)]] = True
        origins = np.repeat(origins[can_pass[nodes]], 2)
        nodes = graph.operands[nodes[can_pass[nodes]]].ravel()
        origins = origins[nodes != NOTHING]
        nodes = nodes[nodes != NOTHING]
    return found


def _applies(graph: Graph, wanted: Container[rules.Rule]) -> Flags:
    """Tell for each node whether one of these rules computes it."""
    return np.isin(graph.group, [group for group, rule in graph.rule_of.items() if rule in wanted])


def _members(graph: Graph, lists: Ints) -> Ints:
    starts = graph.list_starts[lists]
    return graph.items[ranges(starts, graph.list_starts[lists + 1] - starts)]
