"""A run that has been checked and can start: the quick part of starting, before the slow part."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

from ..data.text import Text
from ..data.tokenizer import Tokenizer
from ..errors import UserError
from ..model.model import Model, find_model
from ..model.recording import Recording, record_model
from ..model.variants import ORIGINAL
from . import checkpoint
from .checkpoint import Checkpoint
from .recipes import read_text, resolve
from .restore import model_for, restored
from .run import Run
from .saved_text import find_text, notes_on_repeats
from .schedule import FORKABLE, Schedule
from .settings import OPTIONS, Choices, Settings, flag
from .setup import RunSetup
from .snapshot import Snapshot


@dataclass(frozen=True, eq=False)
class Plan:
    settings: Settings
    text: Text
    model: Model
    saved: Checkpoint | None = None
    schedule: Schedule | None = None  # of a run to repeat, with its forks, or of a saved one that is forked

    @classmethod
    def new(cls, choices: Choices, text: Text | None = None, model: Model | None = None) -> Plan:
        model = model or find_model(choices.get("model", ORIGINAL))
        text = text or read_text(choices)
        return cls(resolve(choices | {"model": model.setting}, text), text, model)

    @classmethod
    def resume(cls, path: Path, choices: Choices) -> Plan:
        saved = checkpoint.read(path)
        changes: Choices = {}
        forked = {name: value for name, value in choices.items() if name in FORKABLE}
        for name, value in choices.items():
            if OPTIONS[name].free_on_resume:
                changes[name] = value
            elif name not in forked and value != getattr(saved.settings, name, None):
                raise UserError(f"{flag(name)} cannot change a saved run; only {', '.join(map(flag, FORKABLE))} can")
        schedule = _trained_on(saved, forked)
        model = model_for(saved, path, choices.get("model"))
        text = find_text(saved, choices)
        changes["data"] = text.sources
        changes["model"] = model.setting
        return cls(replace(saved.settings, **changes), text, model, saved, schedule)

    @property
    def recording(self) -> Recording:
        """Slow for a large model, the first time. This is where a user's model runs."""
        return record_model(self.model, self.settings.shape(self.text.symbols))

    @property
    def choices(self) -> Choices:
        """The settings in force: a fork has some of its own."""
        return vars(self.settings) | (self.schedule.segments[-1].choices if self.schedule else {})

    @property
    def fork_step(self) -> int:
        return self.schedule.segments[-1].first_step if self.schedule else 0

    @property
    def last_step(self) -> int:
        schedule = self.schedule or (self.saved.schedule if self.saved else None)
        return schedule.steps if schedule else self.settings.steps

    @property
    def first_shown_step(self) -> int:
        if self.saved is None:
            return 0
        return self.saved.step if self.schedule else self.saved.shown_step

    def with_model(self, model: Model) -> Plan:
        return replace(self, settings=replace(self.settings, model=model.setting), model=model)

    def can_read(self, word: str) -> bool:
        """Whether the model knows all of its letters, and has room for it."""
        unknown = Tokenizer(self.text.symbols, self.text.is_prose).unknown(word)
        return not unknown and len(word) < self.settings.block_size

    @property
    def notes(self) -> list[str]:
        """What the user should know about how the data is read."""
        text = self.text
        is_plain_list = not (text.is_prose or self.settings.answer_after or self.settings.column or self.saved)
        if is_plain_list and text.looks_like_prose:
            return [*text.notes, f"{text.name} looks like running text: --prose keeps its lines whole and in order"]
        return [*text.notes, *notes_on_repeats(self.settings, text)]

    def start(self, rewindable: bool = True) -> Run:
        return Run(self.first_snapshot(self.recording), rewindable)

    def first_snapshot(self, recording: Recording) -> Snapshot:
        setup = RunSetup.build(recording, self.settings, self.text)
        start = restored(self.saved, setup) if self.saved else Snapshot.initial(setup)
        return replace(start, schedule=self.schedule or start.schedule)


def _trained_on(saved: Checkpoint, choices: Choices) -> Schedule | None:
    """None if they only repeat what the run was started with, or last forked with."""
    schedule = saved.schedule
    for earlier in (vars(saved.settings), schedule.segments[-1].choices):
        if choices.items() <= earlier.items():
            return None
    return schedule.forked(saved.step, schedule.going_on(saved.step) | choices)
