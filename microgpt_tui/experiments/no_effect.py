"""The notes that tell a user which edits to a model have no effect."""

from collections.abc import Sequence

from ..model.model import Model, built_in
from ..model.recording.recording import record_model
from ..training.schedule import Schedule
from ..training.setup import RunSetup
from ..training.snapshot import Snapshot
from .sameness import computes_the_same


def notes_on_model(setup: RunSetup, schedule: Schedule) -> list[str]:
    """List what has no effect in a run's model, and say so if its edits leave it computing what the original does."""
    model = setup.model
    notes = [finding.in_file(model.name) for finding in setup.recording.findings]
    return [*notes, _same_as(model, built_in())] if _is_like_the_original(setup, schedule) else notes


def notes_on_compared(starts: Sequence[Snapshot]) -> list[str]:
    """List the notes on each model, and name each file that computes the same as another model here."""
    notes = []
    for index, start in enumerate(starts):
        setup = start.setup
        notes += notes_on_model(setup, start.schedule)
        for earlier in (each.setup for each in starts[:index]):
            has_file = not (setup.model.is_built_in and earlier.model.is_built_in)
            is_peer = has_file and earlier.settings.recipe() == setup.settings.recipe()
            if is_peer and computes_the_same(setup, start.schedule, earlier.recording):
                notes.append(_same_as(setup.model, earlier.model))
                break
    return list(dict.fromkeys(notes))


def _same_as(one: Model, other: Model) -> str:
    file, peer = (other, one) if one.is_built_in else (one, other)
    if file.name == peer.name and not peer.is_built_in:
        return f"{file.setting} computes the same as {peer.setting}"
    return f"{file.name} computes the same as {'the original' if peer.is_original else peer.name}"


def _is_like_the_original(setup: RunSetup, schedule: Schedule) -> bool:
    """Compare an edited file with the original. A large one is left out, since that would double its recording."""
    original = built_in()
    if setup.model.is_built_in or setup.model.source == original.source or setup.recording.is_slow_to_trace:
        return False
    return computes_the_same(setup, schedule, record_model(original, setup.shape))
