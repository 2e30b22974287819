"""Sort a model's lines by the position whose work they do, which need not be the order in which they ran."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from ...arrays import Ints
from ...engine.graph import NOTHING, OUTPUT, Graph
from .calls import Call, Line, LineTrace, Pass, Variable
from .source import Source


def line_trace(source: Source, passes: list[Pass], graph: Graph) -> LineTrace:
    if graph.is_in_order:
        roots = [_joined(each.calls) for each in passes]
    else:
        whole = _joined([call for each in passes for call in each.calls])
        roots = [_Share(graph, position).of_call(whole) for position in range(len(passes))]
    for position, root in enumerate(roots):
        _add_found_labels(root, graph, position)
    return LineTrace(source, roots, _by_position(roots))


def _add_found_labels(root: Call, graph: Graph, position: int) -> None:
    """Give each label that was found in the graph, and so is on no line, to the line that makes its last node."""
    on_lines = {OUTPUT, *(label.name for _, line in root.walk() for label in line.labels)}
    for label, places in graph.names.items():
        if label not in on_lines and position in places and (path := root.path_to(int(places[position].max()))):
            root.line_at(path).labels.append(Variable(label, places[position]))


def _joined(calls: list[Call]) -> Call:
    """Make one call of several, as of a function and the generator expression that it returns."""
    return Call(calls[0].function if calls else "", [line for call in calls for line in call.lines])


class _Share:
    """The lines, calls and variables that belong to one position."""

    def __init__(self, graph: Graph, position: int) -> None:
        self._graph = graph
        self._position = position
        is_computed = graph.operands[:, 0] != NOTHING
        self._own_nodes = np.flatnonzero(is_computed & (graph.position == position))
        self._other_nodes = np.flatnonzero(is_computed & (graph.position != position))

    def of_call(self, call: Call) -> Call:
        return Call(call.function, [self._of_line(line) for line in call.lines if self._has_share(line)])

    def _has_share(self, line: Line) -> bool:
        return _makes_any(line, self._own_nodes) or bool(self._own_labels(line))

    def _own_labels(self, line: Line) -> list[Variable]:
        return [label for label in line.labels if self._is_own(label)]

    def _is_own(self, label: Variable) -> bool:
        places = self._graph.names.get(label.name, {})
        return self._position in places and bool(np.isin(label.nodes, places[self._position]).all())

    def _last_position(self, nodes: Ints) -> int:
        return int(self._graph.position[nodes].max())

    def _of_line(self, line: Line) -> Line:
        calls = [self.of_call(call) for call in line.calls]
        inputs = self._known(line.inputs)
        outputs = self._known(line.outputs)
        if _makes_any(line, self._other_nodes):
            inputs = list(map(self._own_item, inputs))
            outputs = list(map(self._own_item, outputs))
        return replace(
            line,
            inputs=inputs,
            outputs=outputs,
            labels=self._own_labels(line),
            calls=[call for call in calls if call.lines],
        )

    def _known(self, variables: list[Variable]) -> list[Variable]:
        """Leave out the items that only a later position computes."""
        known = []
        for name, nodes in variables:
            is_known = self._graph.position[nodes] <= self._position
            if is_known.all():
                known.append(Variable(name, nodes))
            elif nodes.ndim and (items := is_known.reshape(len(nodes), -1).all(axis=1)).any():
                known.append(Variable(name, nodes[items]))
        return known

    def _own_item(self, variable: Variable) -> Variable:
        """Narrow a list with an item for each position so far to the item of this position."""
        name, nodes = variable
        if nodes.ndim and list(map(self._last_position, nodes)) == list(range(self._position + 1)):
            return Variable(name, np.asarray(nodes[-1]))
        return variable


def _makes_any(line: Line, sorted_nodes: Ints) -> bool:
    first, stop = np.searchsorted(sorted_nodes, [line.start, line.stop])
    return bool(first < stop)


def _by_position(roots: list[Call]) -> frozenset[tuple[int, str]]:
    """Find the variables with an item for each position so far. A width may fit at one position, but not at two."""
    always_fits: defaultdict[tuple[int, str], bool] = defaultdict(lambda: True)
    for position, call in enumerate(roots):
        for _, line in call.walk():
            for name, nodes in line.inputs + line.outputs:
                always_fits[line.number, name] &= nodes.shape[:1] == (position + 1,)
    return frozenset(key for key, fits in always_fits.items() if fits)
