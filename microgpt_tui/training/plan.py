"""A run that has been checked and can start: the quick part of starting, before the slow part."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path

from ..data import sources
from ..data.text import Text
from ..errors import UserError
from ..model.model import Model, built_in
from ..model.recording import Recording, record_model
from . import checkpoint, saves
from .checkpoint import Checkpoint
from .recipes import read_text, resolve
from .restore import restored
from .run import Run
from .settings import OPTIONS, Choices, Settings, flag
from .setup import RunSetup
from .snapshot import Snapshot


@dataclass(frozen=True, eq=False)
class Plan:
    settings: Settings
    text: Text
    saved: Checkpoint | None = None
    model: Model = field(default_factory=built_in)

    @classmethod
    def new(cls, choices: Choices, text: Text | None = None) -> Plan:
        text = text or read_text(choices)
        return cls(resolve(choices, text), text)

    @classmethod
    def resume(cls, path: Path, choices: Choices) -> Plan:
        saved = checkpoint.read(path)
        changes: Choices = {}
        for name, value in choices.items():
            if OPTIONS[name].free_on_resume:
                changes[name] = value
            elif value != getattr(saved.settings, name, None):
                raise UserError(
                    f"{flag(name)} cannot change a saved run; to train on from it, press f in the dashboard"
                )
        text = find_text(saved, choices)
        changes["data"] = text.source
        return cls(replace(saved.settings, **changes), text, saved)

    @property
    def recording(self) -> Recording:
        """Slow for a large model, but done once."""
        return record_model(self.model, self.settings.shape(self.text.symbols))

    def can_read(self, word: str) -> bool:
        """Whether the model knows all of its letters, and has room for it."""
        return set(word) <= set(self.text.symbols) and len(word) < self.settings.block_size

    def start(self, rewindable: bool = True) -> Run:
        setup = RunSetup.build(self.model, self.settings, self.text)
        start = restored(self.saved, setup) if self.saved else Snapshot.initial(setup)
        return Run(start, rewindable)


def find_text(saved: Checkpoint, choices: Choices) -> Text:
    """The data that a checkpoint was trained on."""
    if "data" in choices:
        text = read_text({"encoding": saved.settings.encoding} | choices)
    else:
        text = saves.kept_text(saved) or _read_again(saved.settings, choices)
    if (text.sha256, text.symbols) != (saved.data_sha256, saved.symbols):
        raise UserError(f"{text.source} is not the data that this run was trained on; give that with --data")
    if saved.settings.holdout >= len(text.lines):
        raise UserError("this checkpoint is damaged: it holds out all of its data")
    return text


def _read_again(settings: Settings, choices: Choices) -> Text:
    if settings.data == sources.PIPE:
        raise UserError("this run's data came from a pipe; give it again with --data")
    try:
        return read_text({"data": settings.data, "encoding": settings.encoding} | choices)
    except UserError as error:
        raise UserError(f"{error}; show where the data is with --data") from None
