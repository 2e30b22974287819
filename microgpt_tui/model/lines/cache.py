"""A recording's lines, traced as far as anyone has asked."""

import functools
from dataclasses import dataclass

from ... import progress
from ...caching import weak_lru_cache
from ...errors import UserError
from ..recording.mistakes import Mistake
from ..recording.recorded_model import RecordedModel
from ..recording.recording import Recording, file_name_of, run_source
from .calls import LineTrace
from .positions import line_trace

FEWEST_POSITIONS = 8
QUIET_SECONDS = 0.1


class NoLines(UserError):
    """The model trains, but its lines cannot be followed."""


@dataclass
class _Known:
    trace: LineTrace | None = None
    problem: str = ""


def lines_of(recording: Recording, n_positions: int) -> LineTrace:
    """Trace the lines of at least that many positions.

    The count doubles when it must, so that typing a long word traces only a few times.
    """
    known = _known(recording)
    if known.trace and len(known.trace.positions) >= n_positions:
        return known.trace
    if not known.problem:
        enough = FEWEST_POSITIONS
        while enough < n_positions:
            enough *= 2
        try:
            with progress.working("following the model's lines", QUIET_SECONDS):
                known.trace = _traced(recording, min(enough, recording.shape.block_size))
            return known.trace
        except Mistake as mistake:
            known.problem = f"The lines cannot be followed in {mistake.in_file(file_name_of(recording.model))}."
    raise NoLines(known.problem)


@weak_lru_cache(maxsize=4)
def _known(_recording: Recording) -> _Known:
    return _Known()


def _traced(recording: Recording, n_positions: int) -> LineTrace:
    from .tracer import trace_lines  # so that a run which never shows its lines does not load it

    model = recording.model
    graph = recording.tape.graph
    work = functools.partial(trace_lines, model, recording.shape, n_positions)
    source, passes = (
        model.traced_lines(n_positions)
        if isinstance(model, RecordedModel)
        else run_source(work, model, recording.shape)
    )
    if passes[-1].n_made != graph.n_made[n_positions - 1]:
        raise Mistake("it made another graph when it ran again")
    trace = line_trace(source, passes, graph)
    if not all(root.lines for root in trace.positions):
        raise Mistake("no function of this file computes the losses")
    return trace
