"""Run a model's source, in this process, and turn it into a tape."""

import ast
import sys
import types
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NoReturn

from ...api import Matrix, Shape, Value, Vector, Weights
from ...engine.formula import Formula
from ...engine.graph import Graph
from ...engine.lowering import lower
from ...engine.recorder import FailingRecorder, Recorder, record
from ...engine.tape import Tape
from . import contract, plain_python, training_rules
from .mistakes import FILE_NAME, Mistake, definition_of
from .parts.found_labels import with_found_labels
from .rewriting import rewritten
from .training_rules import RATE_AT, UPDATE_WEIGHT, Optimizer

MODULE_NAME = "microgpt_model"


@dataclass(frozen=True, eq=False)
class RecordedSource:
    matrices: dict[str, Matrix]
    tape: Tape
    optimizer: Optimizer | None = None  # the file's own
    rate_at: Formula | None = None  # the file's own schedule
    printed: str = ""  # the end of what the model printed


def record_source(source: str, shape: Shape, is_legacy: bool = False) -> RecordedSource:
    """Run a model's source and lower its graph to a tape, or raise `Mistake`."""
    try:
        module = load(source, is_legacy)
        matrices = matrices_of(module, shape)
        graph = record_losses(module, matrices, shape)
        if breach := contract.find_breach(graph, shape):
            blame(module, matrices, shape, breach)
        rules = (None, None) if is_legacy else own_rules(module, source)
        return RecordedSource(matrices, lower(graph), *rules)
    except (Exception, SystemExit) as error:
        raise Mistake.of(error) from None


def own_rules(module: types.ModuleType, source: str) -> tuple[Optimizer | None, Formula | None]:
    """Record the file's own update and schedule, if it has them."""
    update_weight = getattr(module, UPDATE_WEIGHT, None)
    rate_at = getattr(module, RATE_AT, None)
    return (
        None if update_weight is None else training_rules.own_optimizer(update_weight, source),
        None if rate_at is None else training_rules.own_rate(rate_at),
    )


def blame(module: types.ModuleType, matrices: dict[str, Matrix], shape: Shape, breach: contract.Breach) -> NoReturn:
    """Raise an error from the line that makes the node which is to blame, or else from the definition of `losses`."""
    if breach.node is not None:
        record_losses(module, matrices, shape, FailingRecorder(breach.node, breach.reason))
    raise Mistake(breach.reason, definition_of(module.losses))


def load(source: str, is_legacy: bool = False) -> types.ModuleType:
    """Run a model's file. That of a legacy run is not rewritten, so that its sums keep their order."""
    tree = ast.parse(source, FILE_NAME)
    module = types.ModuleType(MODULE_NAME)
    vars(module)["__builtins__"] = plain_python.scope()
    sys.modules[MODULE_NAME] = module  # a dataclass looks itself up there
    exec(compile(tree if is_legacy else rewritten(tree), FILE_NAME, "exec", dont_inherit=True), vars(module))
    for signature in ("matrices(shape)", "losses(w, shape, tokens)"):
        if not callable(getattr(module, signature.partition("(")[0], None)):
            raise Mistake(f"it must define {signature}; microgpt-tui model prints a file to start from")
    return module


def matrices_of(module: types.ModuleType, shape: Shape) -> dict[str, Matrix]:
    given = _call(module.matrices, shape)
    try:
        return contract.checked_matrices(given)
    except ValueError as error:
        raise Mistake(str(error), definition_of(module.matrices)) from None


def sizes_of(matrices: dict[str, Matrix]) -> dict[str, tuple[int, int]]:
    return {name: (matrix.rows, matrix.columns) for name, matrix in matrices.items()}


def record_losses(
    module: types.ModuleType, matrices: dict[str, Matrix], shape: Shape, notes: Recorder | None = None
) -> Graph:
    def program(w: Weights, tokens: Vector) -> Iterator[Value]:
        where = definition_of(module.losses)
        expected = f"losses must yield one Value for each of the {shape.block_size} positions"
        losses = _call(module.losses, w, shape, tokens)
        if not hasattr(losses, "__iter__"):
            raise Mistake(f"{expected}, but it yields nothing", where)
        count = 0
        for count, loss in enumerate(losses, start=1):
            if not isinstance(loss, Value):
                raise Mistake(f"{expected}, not a {type(loss).__name__}", _last_yield(losses) or where)
            if count > shape.block_size:
                raise Mistake(f"{expected}, but it yields more", _last_yield(losses) or where)
            yield loss
        if count < shape.block_size:
            raise Mistake(f"{expected}, but it yields {count}", where)

    sizes = sizes_of(matrices)
    return with_found_labels(record(program, sizes, shape.block_size + 1, notes), shape, sizes)


def _call(function: Callable[..., Any], *arguments: object) -> Any:
    """Call a model's function. A failure before its first line, as with wrong parameters, blames its definition."""
    try:
        return function(*arguments)
    except Exception as error:
        mistake = Mistake.of(error)
        raise Mistake(mistake.reason, mistake.lines or definition_of(function)) from None


def _last_yield(generator: object) -> list[int]:
    frame = getattr(generator, "gi_frame", None)
    return [frame.f_lineno] if frame and frame.f_code.co_filename == FILE_NAME else []
