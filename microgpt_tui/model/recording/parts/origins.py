"""Follow one position's vectors down to the matrices and the heads of attention that they come from."""

import functools
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from ....engine import rules
from ....engine.graph import LIST_OPERANDS, NOTHING
from .adjustments import Kind, fixed_adjustment, unadjusted, without_noise
from .arithmetic import Arithmetic, Nodes, Products
from .softmax import exponents_of, may_be_share


class Mix(NamedTuple):
    """One number of a head's output, which is a sum of values that are weighted by a softmax."""

    shares: Nodes
    values: Nodes


class Origins(NamedTuple):
    """The nearest products with matrices, and the nearest outputs of heads, that some nodes are computed from."""

    inputs: frozenset[Nodes]  # These are the vectors that the matrices read.
    mixes: Nodes
    is_complete: bool  # It is false if anything else varies below, as the residual stream or an earlier position does.
    reads_past: bool
    first_weight: int  # This tells the same part at another position.


class Position:
    """The work for one token. It ends at whatever depends on earlier tokens alone."""

    def __init__(self, graph: Arithmetic, latest_input: int) -> None:
        self.graph = graph
        self._latest_input = latest_input
        self.origins = functools.cache(self._origins)
        self.mix = functools.cache(self._mix)
        self.matches = functools.cache(self._matches)
        self._is_end = functools.cache(self._ends_descent)
        self._clean = functools.cache(lambda vector: tuple(without_noise(graph, node) for node in vector))
        self._shares = functools.cache(self._softmax_before_noise)

    def is_present(self, node: int) -> bool:
        return self.graph.latest_input[node] >= self._latest_input

    def is_past(self, node: int) -> bool:
        return self.graph.varies(node) and not self.is_present(node)

    def _origins(self, nodes: Nodes) -> Origins:
        graph = self.graph
        ends = [node for node in graph.descend(nodes, self._is_end) if graph.varies(node) and self._is_end(node)]
        present = list(filter(self.is_present, ends))
        rows = [row for row in map(graph.row, present) if row]
        mixes = tuple(sorted(filter(self.mix, present)))
        n_rows: Counter[Nodes] = Counter()
        for vector, count in Counter(row.vector for row in rows).items():
            n_rows[self._clean(vector)] += count
        # A vector that only one row reads may be the terms of a learned activation, and not a matrix's input.
        is_complete = len(rows) + len(mixes) == len(ends) and 1 not in n_rows.values()
        return Origins(
            inputs=frozenset(vector for vector in n_rows if not self._is_adapter(vector, n_rows)),
            mixes=mixes,
            is_complete=is_complete,
            reads_past=len(present) < len(ends),
            first_weight=min((row.first_weight for row in rows), default=NOTHING),
        )

    def _ends_descent(self, node: int) -> bool:
        if not self.is_present(node) or self.graph.rule(node) in (None, rules.pick):
            return True
        return bool(self.graph.row(node) or self.mix(node))

    def _is_adapter(self, vector: Nodes, inputs: Iterable[Nodes]) -> bool:
        """Tell whether a vector is just a matrix times another of the inputs, as the middle of a LoRA is."""
        row = self.graph.row(unadjusted(self.graph, vector[0]))
        return row is not None and self._clean(row.vector) in inputs

    def is_projection(self, node: int) -> bool:
        """Tell whether a node is a row times a vector, perhaps with a bias, or with a scaled LoRA added."""
        graph = self.graph
        while graph.rule(node) is rules.add and not graph.row(node):
            if found := fixed_adjustment(graph, node):
                kind, node = found
                if kind is not Kind.BIAS:
                    return False
                continue
            # A rotation scales both of its terms, whereas an adapter leaves the matrix beside it as it is.
            node, adapter = sorted(graph.operands(node), key=lambda term: graph.rule(term) is rules.multiply)
            if not graph.row(unadjusted(graph, adapter)):
                node, adapter = adapter, node
            if not graph.row(unadjusted(graph, adapter)):
                return False
        return graph.row(node) is not None

    def projections(self, nodes: Iterable[int]) -> Nodes:
        """Return the nearest projections that these nodes come from, or nothing unless all are of one vector."""

        def is_end(node: int) -> bool:
            return self._is_end(node) or self.is_projection(node)

        below = self.graph.descend(filter(self.is_present, nodes), is_end)
        ends = tuple(sorted(node for node in below if self.graph.varies(node) and is_end(node)))
        origins = self.origins(ends)
        return ends if origins.is_complete and len(origins.inputs) == 1 and not origins.mixes else ()

    def _mix(self, node: int) -> Mix | None:
        graph = self.graph
        if graph.row(node) or not (products := graph.products(node)):
            return None
        for weights, values in (products, reversed(products)):
            if not may_be_share(graph, without_noise(graph, weights[0])) or not (shares := self._shares(weights)):
                continue
            # A router also mixes by a softmax, but of the present token's experts, and with a matrix for its scores.
            if any(map(self.is_past, values)) or self.matches(shares):
                return Mix(shares, values)
        return None

    def _softmax_before_noise(self, weights: Nodes) -> Nodes | None:
        shares = self._clean(weights)
        return shares if exponents_of(self.graph, shares) else None

    def _matches(self, shares: Nodes) -> list[Products]:
        """Return the products of a query and a key that are behind a softmax's shares."""
        return [found for node in exponents_of(self.graph, shares) or () if (found := self._match(node))]

    def _match(self, node: int) -> Products | None:
        graph = self.graph
        while graph.varies(node) and not graph.row(node):
            products = graph.products(node)
            if products and all(map(graph.varies, products.lefts + products.rights)):
                return products
            if graph.rule(node) is None or graph.rule(node) in LIST_OPERANDS:
                break
            node = min(filter(graph.varies, graph.sources(node)))  # A score is made before the maximum.
        return None
