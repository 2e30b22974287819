"""From a checkpoint back to a run, with proof that the model is the one that it was trained with."""

from dataclasses import replace
from pathlib import Path, PurePath

import numpy as np

from ..arrays import Floats
from ..errors import UserError
from ..model.model import Model, built_in, find_model
from ..model.recording.recording import Recording, record_model
from ..model.recording.training_rules import UPDATE_WEIGHT
from ..model.runtime.fingerprint import gives_outputs, outputs_at
from ..model.variants import VARIANTS
from ..training import script_runs
from ..training.history import History, HistoryRecorder, best_of
from ..training.setup import RunSetup
from ..training.snapshot import Snapshot
from ..training.trainer import ReplayMismatch, Trainer
from . import kept_scripts, saves, stored_states
from .checkpoint import Checkpoint
from .rule_fingerprints import first_difference, rule_fingerprints


def model_for(saved: Checkpoint, path: Path, given: str | None, arguments: tuple[str, ...] = ()) -> Model:
    """Find the model to run the checkpoint at `path` with. The source in a checkpoint never runs."""
    sha256 = saved.settings.script_sha256
    if sha256 and given is None and saves.is_own(path) and (kept := kept_scripts.kept(sha256)):
        return kept
    model = replace(_named_model(saved, path, given), is_legacy=saved.settings.is_legacy, arguments=arguments)
    if model.is_script != bool(sha256):
        raise _another_model(saved, model)
    return _same_script(saved, model) if sha256 else model


def _same_script(saved: Checkpoint, model: Model) -> Model:
    """Open a script as the run did. Whether it computes the same is checked as for any model."""
    script = script_runs.opened(model)
    if script.script.choices["seed"] != saved.settings.seed:
        script = script_runs.opened(model, saved.settings.seed)
    if (script.text.sha256, script.script.shape) != (saved.data_sha256, saved.shape):
        raise UserError(
            f"{model.name} does not read the documents that this run was trained on, or has another shape; "
            "give it the same data, and the same arguments after --"
        )
    return script


def _named_model(saved: Checkpoint, path: Path, given: str | None) -> Model:
    if given is not None:
        return find_model(given)
    if saved.settings.model in VARIANTS:
        return built_in(saved.settings.model)
    name = PurePath(saved.settings.model).name
    if source := saves.kept_source(saved, path):
        return Model(name, source)
    raise UserError(
        f"this checkpoint was trained with {name}, and no code runs unless you name it: give that file with "
        f"--model FILE. To read its source first, use: microgpt-tui model {path}"
    )


def weights_for(saved: Checkpoint, recording: Recording, best: bool = False) -> Floats:
    """Return the saved weights, if the recorded model computes what the saved one did."""
    state = saved.state(recording.layout)
    if state is None or not saved.fingerprint.matches(recording.model):
        raise _another_model(saved, recording.model)
    _check_outputs(saved, recording, state.weights)
    if not best:
        return state.weights
    if found := saved.best(recording.layout):
        return found.weights
    if evaluation := best_of(saved.evaluations):
        raise UserError(
            f"this checkpoint lacks the weights of its best step, {evaluation.step:,}; "
            "open it with --resume, press b, and then s"
        )
    raise UserError("this run has no best weights, because nothing was held out to evaluate them on")


def restored(saved: Checkpoint, setup: RunSetup) -> Snapshot:
    initial = Snapshot.initial(setup)
    schedule = setup.with_own_curve(saved.schedule)
    _check_rules(saved, setup)
    state = saved.state(setup.layout)
    has_own_fingerprint = saved.model_source is not None
    if state is None or not _starts_alike(saved, initial):
        raise _another_model(saved, setup.model)
    if has_own_fingerprint and not saved.fingerprint.matches(setup.model):
        raise _another_model(saved, setup.model)
    _check_outputs(saved, setup.recording, state.weights)
    history = _history(saved, setup)
    snapshot = replace(initial, schedule=schedule, state=state, history=history, best=saved.best(setup.layout))
    return replace(snapshot, keyframes=(*initial.keyframes, *stored_states.load(snapshot)))


def _check_rules(saved: Checkpoint, setup: RunSetup) -> None:
    """Refuse a model whose own optimiser or schedule is not the one that the run was trained with."""
    name = first_difference(saved.rule_fingerprints, rule_fingerprints(setup.recording, saved.schedule))
    if name is None and len(saved.optimizer_arrays) != len(setup.optimizer.state):
        name = UPDATE_WEIGHT
    if name:
        raise UserError(
            f"{setup.model.name} differs in its {name} from the model that this checkpoint was trained with; "
            "microgpt-tui model CHECKPOINT prints its source, for --model FILE"
        )


def _check_outputs(saved: Checkpoint, recording: Recording, weights: Floats) -> None:
    """Refuse a model that computes something else from the saved weights."""
    expected = saved.outputs
    name = saved.settings.model
    if expected is None and name in VARIANTS and recording.model != built_in(name):
        # An older file lacks them, but a built-in model can work them out again.
        trained_with = record_model(built_in(name), saved.shape)
        if state := saved.state(trained_with.layout):
            expected = outputs_at(trained_with, state.weights)
    if expected is not None and not gives_outputs(recording, weights, expected):
        raise _another_model(saved, recording.model)


def _another_model(saved: Checkpoint, model: Model) -> UserError:
    was_edited_in_place = model.is_built_in and model.name == saved.settings.model
    name = "gpt.py as it is now" if was_edited_in_place else model.name
    return UserError(
        f"this checkpoint was trained with another model than {name}; "
        "microgpt-tui model CHECKPOINT prints its source, for --model FILE"
    )


def _starts_alike(saved: Checkpoint, initial: Snapshot) -> bool:
    """Compare the first loss, which depends on the model and its first weights, and hardly on the CPU."""
    try:
        Trainer(initial.setup, saved.schedule, initial.state).check(saved.losses)
    except ReplayMismatch:
        return False
    return True


def _history(saved: Checkpoint, setup: RunSetup) -> History:
    if saved.totals is not None:
        return History(saved.losses, saved.totals, saved.evaluations, saved.parent_losses)
    # Version 1 has only the mean of each batch, so that stands for each of its documents.
    recorder = HistoryRecorder(History.empty(), saved.step)
    for segment, end in saved.schedule.spans():
        losses = saved.losses[segment.first_step : end]
        chunk = 1 + 2**20 // segment.batch_size  # bounds the memory
        for part in np.split(losses, range(chunk, len(losses), chunk)):
            first = segment.document(recorder.last_step)
            tokens = setup.corpus.comparable_tokens(first, len(part) * segment.batch_size)
            recorder.extend(part, part[:, None], tokens.reshape(len(part), segment.batch_size))
    return replace(recorder.history(), evaluations=saved.evaluations)
