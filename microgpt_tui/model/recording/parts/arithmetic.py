"""Read single nodes of a graph as sums, products and rows of matrices, however a model spelled them.

A node is *fixed* if no token affects it, as with weights, constants and noise. Any other node *varies*.
"""

import bisect
import functools
import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ....engine import rules
from ....engine.graph import DRAWS, IS_TRAINING, LIST_OPERANDS, NOTHING, TRAINING_DRAWS, Graph
from ....engine.recorder import Sizes

Nodes = tuple[int, ...]

FEWEST_CONSTANTS = 8  # A shorter row of plain numbers may be a rotation or a polynomial, and not a frozen matrix.


class Products(NamedTuple):
    """The factors of a sum of products."""

    lefts: Nodes
    rights: Nodes


class Row(NamedTuple):
    """A row of a matrix times a vector."""

    first_weight: int  # This is the same at every position.
    vector: Nodes


class Arithmetic:
    """A graph that is read node by node. It looks only at the nodes that it is asked about."""

    def __init__(self, graph: Graph, sizes: Sizes) -> None:
        self.graph = graph
        # Single numbers come far faster from a memoryview than from an array.
        self.latest_input = graph.latest_input.data
        self._groups = graph.group.data
        self._firsts = graph.operands[:, 0].data
        self._seconds = graph.operands[:, 1].data
        self._matrix_ends = list(itertools.accumulate(rows * columns for rows, columns in sizes.values()))
        self.members = functools.cache(self._members)
        self.row = functools.cache(self._row)
        self.is_noise = functools.cache(self._is_noise)
        self._list_varies = functools.cache(lambda index: any(map(self.varies, self.members(index))))

    def rule(self, node: int) -> rules.Rule | None:
        return self.graph.rule_of.get(self._groups[node])

    def operands(self, node: int) -> tuple[int, int]:
        return self._firsts[node], self._seconds[node]

    def varies(self, node: int) -> bool:
        return self.latest_input[node] != NOTHING

    def sources(self, node: int) -> Nodes:
        """Return the nodes that a node takes as operands, with those in its lists. A leaf has none."""
        if (rule := self.rule(node)) is None:
            return ()
        first, second = self.operands(node)
        n_lists = LIST_OPERANDS.get(rule, 0)
        found = self.members(first) if n_lists else (first,)
        if second == NOTHING:
            return found
        return found + (self.members(second) if n_lists == 2 else (second,))

    def descend(self, nodes: Iterable[int], stops_at: Callable[[int], object]) -> Iterator[int]:
        """Yield these nodes and all that they are computed from, once each, but nothing below a stop."""
        seen = set(nodes)
        waiting = list(seen)
        while waiting:
            node = waiting.pop()
            yield node
            if not stops_at(node):
                for source in self.sources(node):
                    if source not in seen:
                        seen.add(source)
                        waiting.append(source)

    def plain(self, node: int) -> int:
        """Skip any additions of 0 and products with 1 that lead to a node."""
        while (rule := self.rule(node)) in (rules.add, rules.multiply):
            neutral = 0 if rule is rules.add else 1
            first, second = self.operands(node)
            if self.graph.constants.get(second) == neutral:
                node = first
            elif self.graph.constants.get(first) == neutral:
                node = second
            else:
                break
        return node

    def terms(self, node: int) -> Nodes:
        """Return in order the terms of a sum that vary. Any other node is its own only term."""
        found = []
        waiting = [node]
        seen = set()
        while waiting:
            node = waiting.pop()
            if self.rule(node) in (rules.add, rules.total) and node not in seen:
                seen.add(node)
                waiting += reversed(self.sources(node))
            elif self.varies(node):
                found.append(node)
        return tuple(found)

    def products(self, node: int) -> Products | None:
        """Read a node as a dot product, a total of products, a chain of + over products, or a single product."""
        rule = self.rule(node)
        if rule is rules.dot:
            return Products(*map(self.members, self.operands(node)))
        terms = self.sources(node) if rule is rules.total else self._chain(node)
        if not terms or any(self.rule(term) is not rules.multiply for term in terms):
            return None
        return Products(*zip(*map(self.operands, terms)))

    def _chain(self, node: int) -> Nodes:
        """Return in order the terms of a chain of + over products, without a fixed start such as 0."""
        terms = []
        while self.rule(node) is rules.add and self.varies(node):
            node, term = self.operands(node)
            if self.rule(term) is not rules.multiply:
                node, term = term, node
            if self.rule(term) is not rules.multiply:
                return ()
            terms.append(term)
        if self.varies(node):
            terms.append(node)
        return tuple(sorted(terms))

    def _row(self, node: int) -> Row | None:
        """Read a node as a row of one matrix times a vector that varies."""
        if self.rule(node) is rules.dot:
            fixed, varying = sorted(self.operands(node), key=self._list_varies)
            if self._list_varies(fixed) or not self._list_varies(varying):
                return None
            return self._row_of(self.members(fixed), self.members(varying), n_checked=1)
        if self.rule(node) not in (rules.add, rules.total) or not (products := self.products(node)):
            return None
        factors, vector = zip(*(sorted(pair, key=self.varies) for pair in zip(*products)))
        if len(factors) < 2 or any(map(self.varies, factors)):
            return None
        # A chain goes on into whatever product is added to its end, so all of its weights must be checked.
        return self._row_of(factors, vector, n_checked=len(factors))

    def _row_of(self, factors: Nodes, vector: Nodes, n_checked: int) -> Row | None:
        leaves = [self._earliest_leaf(factor) for factor in factors[:n_checked]]
        if max(leaves) < self.graph.n_weights:
            is_row = len({bisect.bisect(self._matrix_ends, leaf) for leaf in leaves}) == 1
        else:
            is_row = FEWEST_CONSTANTS <= len(factors) == len(self.graph.constants.keys() & factors)
        return Row(leaves[0], vector) if is_row else None

    def _earliest_leaf(self, node: int) -> int:
        """Follow the earliest operands down. A weight that was scaled, masked or adapted leads to that weight."""
        while sources := self.sources(node):
            node = min(sources)
        return node

    def _is_noise(self, node: int) -> bool:
        """Tell whether a fixed node depends on a draw, or on whether the model is training."""
        below = self.descend([node], stops_at=lambda _: False)
        return any(self._groups[each] in (DRAWS, TRAINING_DRAWS, IS_TRAINING) for each in below)

    def _members(self, list_index: int) -> Nodes:
        return tuple(self.graph.members(list_index).tolist())
