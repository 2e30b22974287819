"""Ways down the scalar graph, from the loss to a weight."""

import numpy as np

from ..engine import rules
from ..training.snapshot import Snapshot
from .nodes import DocumentGraph, Hop, Subject, document_graph


def trail_to_weight(snapshot: Snapshot, subject: Subject, trail: tuple[int, ...]) -> tuple[int, ...]:
    """Continue `trail` down to a weight. If it ends at one already, go to the next that lies deeper in the model."""
    graph = document_graph(snapshot, subject)
    path = graph.reached(trail)
    if not graph.is_weight(path[-1]):
        return tuple(_along_largest(graph, path))
    if len(path) > 1 and graph.hop(path[-2], path[-1]) is Hop.TO_INPUT:
        deeper = _past_weight(graph, path[:-1])
        if graph.is_weight(deeper[-1]):
            return tuple(deeper)
    return tuple(path)


def _along_largest(graph: DocumentGraph, path: list[int]) -> list[int]:
    while True:
        sources, slopes = graph.slopes(path[-1])
        can_go_on = np.array([graph.is_weight(node) or graph.rule(node) is not None for node in sources.tolist()])
        if not can_go_on.any():
            return path
        path.append(int(sources[np.where(can_go_on, np.abs(np.nan_to_num(slopes)), -1).argmax()]))


def _past_weight(graph: DocumentGraph, path: list[int]) -> list[int]:
    """Extend the path to a weight, by the input that matters most or, at a residual connection, by the branch."""
    may_stop = False
    while True:
        sources, slopes = graph.slopes(path[-1])
        with np.errstate(invalid="ignore"):  # An inactive unit has a slope, but no effect. Neither has a NaN.
            effects = np.abs(np.nan_to_num(slopes * graph.values[sources]))
        is_weight = np.array([graph.is_weight(node) for node in sources.tolist()], bool)
        is_computed = np.array([graph.rule(node) is not None for node in sources.tolist()], bool)
        if may_stop and is_weight.any():
            return [*path, int(sources[np.where(is_weight, effects, -1).argmax()])]
        if not is_computed.any():
            return path
        if graph.rule(path[-1]) is rules.add:
            path.append(int(sources[is_computed].max()))
        else:
            path.append(int(sources[np.where(is_computed, effects, -1).argmax()]))
        may_stop = True
