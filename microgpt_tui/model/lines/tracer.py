"""Record a model once more, under `sys.settrace`. Its nodes get the same numbers, so any replay has their values."""

import contextlib
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from types import FrameType
from typing import Any

import numpy as np

from ... import progress
from ...api import Shape, Value, Vector, Weights
from ...arrays import Ints
from ...engine.graph import OUTPUT
from ...engine.recorder import Recorder, Row, Symbol, run
from ..model import Model
from ..recording import source_to_tape
from ..recording.mistakes import FILE_NAME, Mistake
from .calls import LOSS, RESULT, Call, Line, Pass, Variable
from .source import Source, Statement

MAX_LINES = 500  # in a call, and calls in a line. The rest of a longer loop counts as its last line that was kept
IS_GENERATOR = 0x20  # a flag of code objects


def trace_lines(model: Model, shape: Shape, n_positions: int) -> tuple[Source, list[Pass]]:
    """Follow the model until it has given that many losses. Raises `Mistake`."""
    try:
        module = source_to_tape.load(model.source, model.is_legacy)
        sizes = source_to_tape.sizes_of(source_to_tape.matrices_of(module, shape))
        tracer = LineTracer(Source(model.source))

        def program(w: Weights, tokens: Vector) -> Iterator[Value]:
            losses = None
            for _ in range(n_positions):
                with tracer.next_pass():
                    losses = losses or iter(module.losses(NotedWeights(w, tracer.note_matrix), shape, tokens))
                    loss = next(losses)
                yield loss

        run(program, sizes, shape.block_size + 1, tracer)
    except (Exception, SystemExit) as error:
        raise Mistake.of(error) from None
    return tracer.source, tracer.passes


class NotedWeights(dict[str, Sequence[Vector]]):
    def __init__(self, weights: Weights, note: Callable[[str], None]) -> None:
        super().__init__(weights)
        self._note = note

    def __getitem__(self, name: str) -> Sequence[Vector]:
        self._note(name)
        return super().__getitem__(name)


@dataclass
class Frame:
    call: Call
    line: Line  # that is running
    statement: Statement | None = None


class LineTracer(Recorder):
    outermost_result = LOSS  # what the function that is called for each position gives

    def __init__(self, source: Source) -> None:
        super().__init__()
        self.source = source
        self.passes: list[Pass] = []
        self._stack: list[Frame] = []

    @contextlib.contextmanager
    def next_pass(self) -> Iterator[None]:
        outside = Line(0, self.size)
        self._stack = [Frame(Call(""), outside)]
        before = sys.gettrace()
        sys.settrace(self._on_call)
        try:
            yield
        finally:
            sys.settrace(before)
        self.passes.append(Pass(outside.calls, self.size))

    def name(self, name: str, values: Vector) -> None:
        super().name(name, values)
        if name != OUTPUT and self._stack and (nodes := _nodes_of(values)) is not None:
            self._stack[-1].line.labels.append(Variable(name, nodes))

    def note_matrix(self, name: str) -> None:
        if self._stack and name not in self._stack[-1].line.matrices:
            self._stack[-1].line.matrices.append(name)

    def _on_call(self, frame: FrameType, _event: str, _argument: object) -> Any:
        code = frame.f_code
        if code.co_filename != FILE_NAME:
            return None
        name = code.co_name
        if name.startswith("<"):
            if len(self._stack) > 1:  # a comprehension or a lambda is part of the line that runs it
                return None
            name = self.source.function_at(frame.f_lineno).name or "losses"
        progress.stop_if_cancelled()
        self._stack.append(Frame(Call(name), Line(frame.f_lineno, self.size)))
        if code.co_flags & IS_GENERATOR:  # it goes on in the middle of a line
            self._begin_line(frame)
        return self._on_event

    def _on_event(self, frame: FrameType, event: str, argument: object) -> Any:
        top = self._stack[-1]
        if event == "line":
            is_new = self.source.statements.get(frame.f_lineno) is not top.statement
            if is_new and len(top.call.lines) < MAX_LINES:
                self._end_line(frame)
                self._begin_line(frame)
        elif event == "return":
            name = self.outermost_result if len(self._stack) == 2 else RESULT
            top.line.outputs += _variables({name: argument}, [name])
            self._end_line(frame)
            self._stack.pop()
            callers_line = self._stack[-1].line
            if top.call.lines and len(callers_line.calls) < MAX_LINES:
                callers_line.calls.append(top.call)
        return self._on_event

    def _begin_line(self, frame: FrameType) -> None:
        top = self._stack[-1]
        top.statement = self.source.statements.get(frame.f_lineno)
        top.line = Line(top.statement.first_line if top.statement else frame.f_lineno, self.size)
        if top.statement:
            top.line.inputs = _variables(frame.f_locals, top.statement.reads)

    def _end_line(self, frame: FrameType) -> None:
        top = self._stack[-1]
        line = top.line
        line.stop = self.size
        if top.statement and (line.stop > line.start or line.labels):
            line.outputs += _variables(frame.f_locals, top.statement.writes)
            top.call.lines.append(line)


def _variables(scope: Any, names: Sequence[str]) -> list[Variable]:
    found = [(name, _nodes_of(scope.get(name))) for name in names]
    return [Variable(name, nodes) for name, nodes in found if nodes is not None]


def _nodes_of(value: Any) -> Ints | None:
    """Return the nodes of a Value, a vector or a list of vectors. A weight matrix, or anything else, gives None."""
    if isinstance(value, Symbol):
        return np.array(value.node)
    if not (isinstance(value, list | tuple) and value) or isinstance(value[0], Row):
        return None
    try:
        if isinstance(value[0], list | tuple):
            return np.array([[symbol.node for symbol in vector] for vector in value], np.int64) if value[0] else None
        return np.array([symbol.node for symbol in value], np.int64)
    except (AttributeError, TypeError, ValueError):  # of other things, or of uneven lengths
        return None
