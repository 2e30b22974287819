"""From a checkpoint back to a run, with proof that the model is the one that it was trained with."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..errors import UserError
from ..model.optimizers import ADAM
from ..model.recording import Recording
from .checkpoint import Checkpoint
from .history import History, HistoryRecorder
from .setup import RunSetup
from .snapshot import Snapshot
from .trainer import ReplayMismatch, Trainer

ANOTHER_MODEL = "this checkpoint was trained with another model; undo the edits to gpt.py, or start a new run"


def weights_for(saved: Checkpoint, recording: Recording) -> Floats:
    """The saved weights, if the recorded model computes what the saved one did."""
    state = saved.state(recording.layout, ADAM)
    if state is None or not saved.fingerprint.matches(recording.model):
        raise UserError(ANOTHER_MODEL)
    return state.weights


def restored(saved: Checkpoint, setup: RunSetup) -> Snapshot:
    initial = Snapshot.initial(setup)
    state = saved.state(setup.layout, setup.optimizer)
    has_own_fingerprint = saved.model_source is not None
    if state is None or not _starts_alike(saved, initial):
        raise UserError(ANOTHER_MODEL)
    if has_own_fingerprint and not saved.fingerprint.matches(setup.model):
        raise UserError(ANOTHER_MODEL)
    return replace(initial, schedule=saved.schedule, state=state, history=_history(saved, setup))


def _starts_alike(saved: Checkpoint, initial: Snapshot) -> bool:
    """The first loss depends on the model and its first weights, and hardly on the CPU."""
    try:
        Trainer(initial.setup, saved.schedule, initial.state).check(saved.losses)
    except ReplayMismatch:
        return False
    return True


def _history(saved: Checkpoint, setup: RunSetup) -> History:
    if saved.totals is not None:
        return History(saved.losses, saved.totals, saved.evaluations)
    # Version 1 has only the mean of each batch, so that stands for each of its documents.
    recorder = HistoryRecorder(History.empty(), saved.step)
    for segment, end in saved.schedule.spans():
        losses = saved.losses[segment.first_step : end]
        chunk = 1 + 2**20 // segment.batch_size  # bounds the memory
        for part in np.split(losses, range(chunk, len(losses), chunk)):
            first = segment.document(recorder.last_step)
            tokens = setup.corpus.comparable_tokens_from(first, (len(part), segment.batch_size))
            recorder.extend(part, part[:, None], tokens)
    return replace(recorder.history(), evaluations=saved.evaluations)
