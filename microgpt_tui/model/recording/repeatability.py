"""Record a user's model, and make sure that its graph is what its code says, and the same each time."""

import ast
import contextlib
import io
import types
from typing import NoReturn

import numpy as np

from ...api import Shape
from ...engine.graph import Graph
from . import draws, source_to_tape
from .contract import Breach
from .mistakes import Mistake, definition_of
from .source_to_tape import RecordedSource
from .training_rules import RATE_AT, UPDATE_WEIGHT

VARIES = (
    "this computes something else each time that the file runs, so its run could not be repeated, sampled or "
    "resumed; give each generator a seed, as in np.random.default_rng(0), and do not read the clock"
)
# A file that uses only these modules, and none of these functions, cannot tell one time from another.
STEADY_MODULES = {
    *("__future__", "collections", "dataclasses", "enum", "functools", "itertools", "math", "operator", "typing"),
    "microgpt_tui",
}
UNSTEADY_NAMES = {"__import__", "eval", "exec", "hash", "id", "open"}


def record_repeatable(source: str, shape: Shape) -> RecordedSource:
    """Record a user's model, or raise `Mistake`. This must run in a process of its own."""
    if not _can_vary(source):
        return source_to_tape.record_source(source, shape)
    first = source_to_tape.record_source(source, shape)
    draws.seed()
    try:
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):  # it has spoken
            _compare(source_to_tape.load(source), source, shape, first)
    except (Exception, SystemExit) as error:
        raise Mistake.of(error) from None
    return first


def _can_vary(source: str) -> bool:
    """Tell whether a file is worth a second recording, which doubles the wait after each save."""
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):  # running it tells the mistake
        return False
    modules = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    modules += [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
    packages = {module.partition(".")[0] for module in modules}
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    return bool(packages - STEADY_MODULES or names & UNSTEADY_NAMES)


def _compare(module: types.ModuleType, source: str, shape: Shape, first: RecordedSource) -> None:
    matrices = source_to_tape.matrices_of(module, shape)
    if list(matrices.items()) != list(first.matrices.items()):
        raise Mistake(VARIES, definition_of(module.matrices))
    optimizer, rate_at = source_to_tape.own_rules(module, source)
    for name, is_same in ((UPDATE_WEIGHT, optimizer == first.optimizer), (RATE_AT, rate_at == first.rate_at)):
        if not is_same:
            raise Mistake(VARIES, definition_of(getattr(module, name, None)))

    def refuse_draw() -> NoReturn:
        raise Mistake(draws.FROZEN, definition_of(module.losses))

    with draws.noticing_draws(refuse_draw):
        graph = source_to_tape.record_losses(module, matrices, shape)
    if breach := _difference(first.tape.graph, graph):
        source_to_tape.blame(module, matrices, shape, breach)


def _difference(one: Graph, other: Graph) -> Breach | None:
    """Find the first node in which two graphs differ."""
    size = min(len(one.group), len(other.group))
    differs = (one.group[:size] != other.group[:size]) | (one.operands[:size] != other.operands[:size]).any(axis=1)
    nodes = np.flatnonzero(differs)[:1].tolist()
    nodes += [node for node, number in other.constants.items() if repr(one.constants.get(node)) != repr(number)]
    if nodes:
        return Breach(VARIES, min(nodes))
    return None if _lists_and_labels(one) == _lists_and_labels(other) else Breach(VARIES)


def _lists_and_labels(graph: Graph) -> object:
    labels = {name: graph.named_nodes(name).tobytes() for name in graph.names}
    return graph.n_made.tobytes(), graph.items.tobytes(), graph.list_starts.tobytes(), labels
