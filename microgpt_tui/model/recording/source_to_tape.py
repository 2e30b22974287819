"""Run a model's source, in this process, and turn it into a tape."""

import sys
import types
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NoReturn

from ...api import Matrix, Shape, Value, Vector, Weights, total
from ...engine.graph import Graph
from ...engine.lowering import lower
from ...engine.recorder import FailingRecorder, Recorder, record
from ...engine.tape import Tape
from . import contract
from .mistakes import FILE_NAME, Mistake

MODULE_NAME = "microgpt_model"


@dataclass(frozen=True, eq=False)
class RecordedSource:
    matrices: dict[str, Matrix]
    tape: Tape
    printed: str = ""  # the end of what the model printed


def record_source(source: str, shape: Shape) -> RecordedSource:
    """Run a model's source and lower its graph to a tape, or raise `Mistake`."""
    try:
        module = load(source)
        matrices = matrices_of(module, shape)
        graph = record_losses(module, matrices, shape)
        if breach := contract.find_breach(graph, shape):
            blame(module, matrices, shape, breach)
        return RecordedSource(matrices, lower(graph))
    except (Exception, SystemExit) as error:
        raise Mistake.of(error) from None


def blame(module: types.ModuleType, matrices: dict[str, Matrix], shape: Shape, breach: contract.Breach) -> NoReturn:
    """Raise an error from the line that makes the node which is to blame, or else from the definition of `losses`."""
    if breach.node is not None:
        record_losses(module, matrices, shape, FailingRecorder(breach.node, breach.reason))
    raise Mistake(breach.reason, definition_of(module.losses))


def load(source: str) -> types.ModuleType:
    module = types.ModuleType(MODULE_NAME)
    vars(module)["sum"] = _sum
    sys.modules[MODULE_NAME] = module  # a dataclass looks itself up there
    exec(compile(source, FILE_NAME, "exec", dont_inherit=True), vars(module))
    for signature in ("matrices(shape)", "losses(w, shape, tokens)"):
        if not callable(getattr(module, signature.partition("(")[0], None)):
            raise Mistake(f"it must define {signature}; microgpt-tui model prints a file to start from")
    return module


def _sum(items: Iterable[Any], /, start: Any = 0) -> Any:
    """Sum as Python does, but make one node of `Value`s. A chain of + would be right too, but far slower."""
    items = list(items)
    if not (items and all(isinstance(item, Value) for item in items)):
        return sum(items, start)
    is_plain_zero = not isinstance(start, Value) and start == 0
    return total(items) if is_plain_zero else start + total(items)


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

    return record(program, sizes_of(matrices), shape.block_size + 1, notes)


def _call(function: Callable[..., Any], *arguments: object) -> Any:
    """Call a model's function. A failure before its first line, as with wrong parameters, blames its definition."""
    try:
        return function(*arguments)
    except Exception as error:
        mistake = Mistake.of(error)
        raise Mistake(mistake.reason, mistake.lines or definition_of(function)) from None


def definition_of(function: object) -> list[int]:
    code = getattr(function, "__code__", None)
    return [code.co_firstlineno] if code and code.co_filename == FILE_NAME else []


def _last_yield(generator: object) -> list[int]:
    frame = getattr(generator, "gi_frame", None)
    return [frame.f_lineno] if frame and frame.f_code.co_filename == FILE_NAME else []
