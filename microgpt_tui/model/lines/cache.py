"""A recording's lines, traced as far as anyone has asked."""

import functools

import numpy as np

from ... import progress
from ...errors import UserError
from ..mistakes import Mistake
from ..recording import Recording, file_name_of, run_source
from .calls import LineTrace

FEWEST_POSITIONS = 8
QUIET_SECONDS = 0.1


def lines_of(recording: Recording, n_positions: int) -> LineTrace:
    """At least that many positions. It doubles when it must, so that typing a long word traces only a few times."""
    known = _longest(recording)
    if not known or len(known[0].positions) < n_positions:
        enough = FEWEST_POSITIONS
        while enough < n_positions:
            enough *= 2
        with progress.working("following the model's lines", QUIET_SECONDS):
            known[:] = [_traced(recording, min(enough, recording.shape.block_size))]
    return known[0]


@functools.lru_cache(maxsize=4)
def _longest(_recording: Recording) -> list[LineTrace]:
    """A place to keep it."""
    return []


def _traced(recording: Recording, n_positions: int) -> LineTrace:
    from .tracer import trace_lines  # so that a run which never shows its lines does not load it

    model = recording.model
    try:
        trace = run_source(
            functools.partial(trace_lines, model.source, recording.shape, n_positions), model, recording.shape
        )
    except Mistake as mistake:
        raise mistake.in_file(file_name_of(model)) from None
    n_nodes = np.searchsorted(recording.tape.graph.position, n_positions)
    if trace.positions[-1].lines[-1].stop != n_nodes:
        raise UserError(f"{file_name_of(model)} made another graph when it ran again, so its lines cannot be followed")
    return trace
