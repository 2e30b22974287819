"""What a model must do, checked on its recording. The compiled loops check nothing, so they rely on this."""

import math
import numbers
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ...api import Matrix, Shape
from ...engine import dependencies, rules
from ...engine.graph import OUTPUT, Graph
from ...shape import BYTES_PER_NODE, MAX_RECORDING_BYTES
from .labels import LOGITS

RESERVED_PREFIXES = ("adam.", "best.", "history.", "model.", "own.")  # of other tensors in a checkpoint
NOT_A_TOKEN = (
    "only a token or a plain number can be an index; to route by a score, weigh each choice by top_k(scores, 1)"
)


class Breach(NamedTuple):
    reason: str
    node: int | None = None  # that is to blame, if one is


def checked_matrices(given: object) -> dict[str, Matrix]:
    """Check what a model's `matrices` returned, and raise `ValueError` if it will not do."""
    if not isinstance(given, Mapping) or not given:
        raise ValueError("matrices must return a dict with at least one Matrix(rows, columns)")
    matrices = {}
    for name, size in given.items():
        if not (isinstance(name, str) and name and name.isprintable()) or name.startswith(("__", *RESERVED_PREFIXES)):
            raise ValueError(f"{name!r} cannot be the name of a matrix")
        matrices[str(name)] = _checked_matrix(name, size)
    count = sum(matrix.rows * matrix.columns for matrix in matrices.values())
    if count * BYTES_PER_NODE > MAX_RECORDING_BYTES:
        raise ValueError(
            f"recording {count:,} weights would take about {count * BYTES_PER_NODE / 1e9:,.1f} GB, "
            f"over the limit of {MAX_RECORDING_BYTES / 1e9:.0f} GB"
        )
    return matrices


def _checked_matrix(name: str, size: Any) -> Matrix:
    if not isinstance(size, tuple | list) or not 2 <= len(size) <= len(Matrix._fields):
        raise ValueError(f"{name} must be a Matrix(rows, columns)")
    rows, columns, std, mean = Matrix(*size)
    if not all(isinstance(count, numbers.Integral) and count > 0 for count in (rows, columns)):
        raise ValueError(f"{name} needs whole numbers of rows and columns from 1, not {rows!r} by {columns!r}")
    if not all(isinstance(number, numbers.Real) and math.isfinite(number) for number in (std or 0, mean)):
        raise ValueError(f"{name} needs finite numbers as its std and mean")
    return Matrix(int(rows), int(columns), None if std is None else float(std), float(mean))


def find_breach(graph: Graph, shape: Shape) -> Breach | None:
    return _wrong_logits(graph, shape) or _wrong_loss(graph) or _wrong_pick(graph, shape) or _look_ahead(graph)


def _wrong_logits(graph: Graph, shape: Shape) -> Breach | None:
    places = graph.names.get(LOGITS, {})
    for position in range(shape.block_size):
        if position not in places:
            return Breach(f'before each loss, label that position\'s scores with named("{LOGITS}", scores)')
        nodes = places[position]
        if len(nodes) != shape.vocab_size:
            reason = f"there are {len(nodes)} {LOGITS}, but one is needed for each of the {shape.vocab_size} tokens"
            return Breach(reason, _computed(graph, int(nodes[-1])))
    return None


def _wrong_loss(graph: Graph) -> Breach | None:
    for position, [node] in graph.names[OUTPUT].items():
        if _computed(graph, node) is None or graph.position[node] != position:
            return Breach("each loss must be a new Value, computed at its own position")
    return None


def _wrong_pick(graph: Graph, shape: Shape) -> Breach | None:
    """Find a pick that could read outside its list."""
    groups = [group for group, rule in graph.rule_of.items() if rule is rules.pick]
    picks = np.flatnonzero(np.isin(graph.group, groups))
    lists, indices = graph.operands[picks].T
    lengths = np.diff(graph.list_starts)[lists]
    is_token = (indices >= graph.n_weights) & (indices < graph.n_weights + graph.n_inputs)
    if not is_token.all():
        return Breach(NOT_A_TOKEN, picks[~is_token][0])
    if (lengths < shape.vocab_size).any():
        worst = lengths.argmin()
        reason = f"a token's list needs an item for each of the {shape.vocab_size} tokens, not {lengths[worst]}"
        return Breach(reason, picks[worst])
    return None


def _look_ahead(graph: Graph) -> Breach | None:
    latest = graph.latest_input
    in_logits = "the model looks at the token that it must predict, or a later one, so its loss would mean nothing"
    in_loss = "a loss may look at the token that it predicts, but at no later one"
    for label, allowed, reason in ((LOGITS, 0, in_logits), (OUTPUT, 1, in_loss)):
        for position, nodes in graph.names[label].items():
            worst = int(nodes[latest[nodes].argmax()])
            if latest[worst] > position + allowed:
                is_input = _computed(graph, worst) is None
                return Breach(reason, None if is_input else dependencies.first_user(graph, worst))
    return None


def _computed(graph: Graph, node: int) -> int | None:
    """Return the node, or None if it is a weight, an input or a constant."""
    return node if int(graph.group[node]) in graph.rule_of else None


def is_cross_entropy(graph: Graph) -> bool:
    """Tell whether every loss is `log_sum_exp(logits) - pick(logits, the next token)`."""

    def operands(node: int, rule: rules.Rule) -> list[int]:
        return graph.sources(node).tolist() if graph.rule_of.get(int(graph.group[node])) is rule else []

    for position, [loss] in graph.names[OUTPUT].items():
        logits = graph.names[LOGITS][position].tolist()
        following = graph.n_weights + position + 1
        match operands(loss, rules.add):
            case [whole, negated] if operands(whole, rules.log_sum_exp) == logits:
                match operands(negated, rules.multiply):
                    case [picked, factor] if graph.constants.get(factor) == -1:
                        if operands(picked, rules.pick) == [*logits, following]:
                            continue
        return False
    return True
