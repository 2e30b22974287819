"""The diagram of a model, found in one position's calls: a spine of vectors, and branches that add to it."""

import enum
from typing import NamedTuple

import numpy as np

from ..arrays import Ints
from ..engine import rules
from ..engine.graph import NOTHING, Graph
from ..model.lines.calls import Call, Line, Path
from ..model.recording.labels import LOGITS, Head, layer_of
from ..model.recording.recording import Recording


class Place(enum.Enum):
    SPINE = enum.auto()
    FORK = enum.auto()  # A branch leaves the spine here.
    BRANCH = enum.auto()
    JOIN = enum.auto()  # A branch is added to the spine here.


class FlowRow(NamedTuple):
    place: Place
    name: str
    path: Path  # This leads to the row's line of code.
    region: Path  # The cursor is at this row while the cursor's path begins with this one.
    nodes: Ints | None = None
    layer: str = ""
    head: Head | None = None  # The row shows this head's shares.
    switch: str | None = None  # If the part can be switched off, this is the label to set to zero.

    @property
    def is_attention(self) -> bool:
        return self.head is not None


class Flow(NamedTuple):
    rows: list[FlowRow]
    entered: frozenset[Path]  # The lines of these calls make up the spine.


def flow_of(recording: Recording, root: Call) -> Flow:
    builder = _Builder(recording)
    builder.add_call(root, ())
    return Flow(builder.rows, frozenset(builder.entered))


class _Builder:
    def __init__(self, recording: Recording) -> None:
        self.rows: list[FlowRow] = []
        self.entered: set[Path] = set()
        self._recording = recording
        self._graph = recording.tape.graph
        self._heads = {head.attention: head for head in recording.heads}
        self._has_logits = False

    def add_call(self, call: Call, prefix: Path) -> None:
        for index, line in enumerate(call.lines):
            if self._has_logits:
                return
            path = (*prefix, index)
            inner = line.largest_call if line.calls else None
            if inner is not None and self._is_on_spine(line.calls[inner], is_first=not self.rows):
                self.entered.add((*path, inner))
                self.add_call(line.calls[inner], (*path, inner))
                self._add_labels([(path, line)])
            else:
                self._add_labels(_lines_within(line, path))
                self._add_results(line, path)

    def _is_on_spine(self, call: Call, is_first: bool) -> bool:
        """Tell whether a call is the model's main function, or a block that holds residual connections."""
        adds_a_branch = any(self._stream_before(nodes) is not None for line in call.lines for _, nodes in line.results)
        labels_something = any(line.labels for line in call.lines)
        return len(call.lines) > 1 and (adds_a_branch or (is_first and (labels_something or len(call.lines) > 2)))

    def _add_labels(self, lines: list[tuple[Path, Line]]) -> None:
        for path, line in lines:
            for label, nodes in line.labels:
                self._has_logits |= label == LOGITS
                if head := self._heads.get(label):
                    switch = head.output if head.output in self._recording.switches else None
                    has_own_call = len(path) > 1 and path[:-1] not in self.entered
                    region = path[:-1] if has_own_call else path
                    self.rows.append(FlowRow(Place.SPINE, head.name, path, region, nodes, head.layer, head, switch))
                elif label in self._recording.vectors:
                    layer = layer_of(label)
                    switch = label if label in self._recording.switches else None
                    name = label.removeprefix(f"{layer}.")
                    self.rows.append(FlowRow(Place.SPINE, name, path, path, nodes, layer, switch=switch))

    def _add_results(self, line: Line, path: Path) -> None:
        for name, nodes in line.outputs:
            if nodes.ndim != 1:
                continue
            is_shown = bool(self.rows) and np.array_equal(self.rows[-1].nodes, nodes)  # type: ignore[arg-type]
            if not is_shown and not self._has_logits:
                self.rows.append(FlowRow(Place.SPINE, name, path, path, nodes))
            self._mark_branch(line, path)

    def _mark_branch(self, line: Line, path: Path) -> None:
        """Mark the rows between the last row and an earlier one as a branch, if the last adds to that one."""
        last = self.rows[-1] if self.rows else None
        stream = None if last is None or last.nodes is None else self._stream_before(last.nodes)
        on_spine = [i for i, row in enumerate(self.rows[:-1]) if row.place in (Place.SPINE, Place.JOIN)]
        source = next((i for i in reversed(on_spine) if _holds(self.rows[i], stream)), None)
        if last is None or source is None or last.place is Place.JOIN:
            return
        inside = self.rows[source + 1 : -1]
        if any(row.place is not Place.SPINE for row in inside):  # Branches within branches are not drawn.
            return
        switches = [row.switch for row in inside if row.switch and not row.is_attention]
        switch = switches[-1] if switches else None
        layer = next((row.layer for row in inside if row.layer), "")
        starts_here = not inside or inside[0].path[: len(path)] == path
        name = line.calls[line.largest_call].function if line.calls and starts_here else "branch"
        start = path if starts_here else inside[0].path
        self.rows[source + 1 :] = [
            FlowRow(Place.FORK, name, start, start, layer=layer, switch=switch),
            *(row._replace(place=Place.BRANCH, switch=row.switch or switch) for row in inside),
            last._replace(place=Place.JOIN, layer=layer, switch=switch),
        ]

    def _stream_before(self, nodes: Ints) -> Ints | None:
        """Return the earlier operand of each of `nodes`, or None unless each adds two computed values."""
        graph = self._graph
        if nodes.shape != (self._recording.shape.n_embd,) or not _all_apply(graph, nodes, rules.add):
            return None
        operands = graph.operands[nodes]
        is_computed = graph.operands[operands, 0] != NOTHING
        earlier: Ints = operands.min(axis=1)
        return earlier if is_computed.all() else None


def _holds(row: FlowRow, nodes: Ints | None) -> bool:
    return nodes is not None and row.nodes is not None and np.array_equal(row.nodes, nodes)


def _all_apply(graph: Graph, nodes: Ints, rule: rules.Rule) -> bool:
    return all(graph.rule_of.get(group) is rule for group in set(graph.group[nodes].tolist()))


def _lines_within(line: Line, path: Path) -> list[tuple[Path, Line]]:
    """List the lines of the calls that a line makes, and then the line itself."""
    inner = [found for number, call in enumerate(line.calls) for found in call.walk((*path, number))]
    return [*inner, (path, line)]
