"""A run that has been checked and can start: the quick part of starting, before the slow part."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

from .data.text import Text
from .data.tokenizer import Tokenizer
from .errors import UserError
from .model.model import Model, find_model
from .model.recording import training_rules
from .model.recording.recording import Recording, record_model
from .model.variants import ORIGINAL
from .scripts.script_model import ScriptModel, as_plain_list
from .settings.recipes import read_text
from .settings.settings import OPTIONS, Choices, Settings, flag
from .storage import checkpoint, parents, saves, training_on
from .storage.checkpoint import Checkpoint
from .storage.parents import ParentFile
from .storage.restore import model_for, restored
from .storage.saved_text import notes_on_repeats, text_for
from .training import overrides, script_runs
from .training.fine_tuning import FineTuning
from .training.parent import Parent
from .training.run import Run
from .training.schedule import Schedule
from .training.setup import RunSetup
from .training.snapshot import Snapshot


@dataclass(frozen=True, eq=False)
class Plan:
    settings: Settings
    text: Text
    model: Model
    saved: Checkpoint | None = None
    schedule: Schedule | None = None  # of a run to repeat, with its forks, or of a saved one that is forked
    saved_in: Path | None = None  # the file that `saved` was read from
    # These settings were given as they were when the run started, though a fork has changed them since.
    passed_over: tuple[str, ...] = ()
    parent: Parent | None = None  # the run whose weights this one starts from

    @classmethod
    def new(
        cls, choices: Choices, text: Text | None = None, model: Model | None = None, parent: Parent | None = None
    ) -> Plan:
        """Plan a run from step 0. A text, a model or a parent that is given is not read from where the choices say."""
        if parent is None and choices.get("parent") is not None:
            file = ParentFile.read(choices["parent"])
            parent = file.parent
            choices = choices | {"parent": file.name}
            # The new run is recorded as any other, even if an earlier release began its parent.
            model = model or replace(model_for(file.saved, file.path, choices.get("model")), is_legacy=False)
        model = model or find_model(choices.get("model", ORIGINAL))
        if model.is_script and parent:
            raise UserError(f"{model.name} is a script, which draws its own first weights, so --from cannot give them")
        if model.is_script:
            return cls._of_script(choices, model)
        if text and text.is_ordered:
            text = as_plain_list(text)
        text = (text or read_text(choices)).with_symbols(parent.symbols if parent else "")
        settings = parents.settings_for(choices | {"model": model.setting}, text, parent)
        return cls(settings, text, model, parent=parent and parents.compared_with(parent, text))

    @classmethod
    def _of_script(cls, choices: Choices, model: Model) -> Plan:
        """Plan a stand-alone script's own run. That takes running it, unless it has been opened with this seed."""
        seed = choices.get("seed")
        if not (isinstance(model, ScriptModel) and seed in (None, model.script.choices["seed"])):
            model = script_runs.opened(model, seed)
        return cls(script_runs.settings_of(model, choices), model.text, model)

    def with_choices(self, choices: Choices, model: Model) -> Plan:
        """Plan another run on the same data and from the same parent, without reading either again."""
        if model.is_script:
            return Plan.new(choices, model=model)
        settings = parents.settings_for(
            choices | {"model": model.setting, "parent": self.settings.parent}, self.text, self.parent
        )
        return Plan(settings, self.text, model, parent=self.parent)

    @classmethod
    def resume(cls, path: Path, choices: Choices, script_arguments: tuple[str, ...] = ()) -> Plan:
        saved = checkpoint.read(path)
        training_on.check_unchanged(saved, choices)
        model = model_for(saved, path, choices.get("model"), script_arguments)
        text = text_for(saved, choices, model)
        changes = {name: value for name, value in choices.items() if OPTIONS[name].free_on_resume}
        changes["data"] = text.sources
        changes["model"] = model.setting
        changes["parent"] = saved.settings.parent
        parent = saved.parent and parents.with_documents(saved.parent, text)
        plan = cls(replace(saved.settings, **changes), text, model, saved, saved_in=path, parent=parent)
        if fork := training_on.fork_for(saved, choices, text):
            return replace(plan, schedule=fork)
        return replace(plan, passed_over=tuple(training_on.changes_in(saved, choices)))

    @property
    def own_file(self) -> Path | None:
        """Return the autosave in which a resumed run goes on. A fork is another run, and leaves that file alone."""
        if self.saved_in and saves.is_own(self.saved_in) and not self.schedule:
            return saves.own_file(self.saved_in.resolve().stem)
        return None

    @property
    def recording(self) -> Recording:
        """Record the model, which is slow for a large one the first time. This is where a user's model runs."""
        return record_model(self.model, self.settings.shape(self.text.symbols))

    @property
    def choices(self) -> Choices:
        """Return the settings in force, of which a fork has some of its own."""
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

    @property
    def script_overrides(self) -> Choices:
        """Return the settings that flags have given in place of a script's own."""
        return script_runs.overrides_in(self.settings, self.model) if isinstance(self.model, ScriptModel) else {}

    def with_model(self, model: Model) -> Plan:
        """Plan the same run with an edited model. An edited script also brings its own data and settings."""
        old = self.model
        if isinstance(old, ScriptModel) or model.is_script:
            plan = Plan.new(self.script_overrides, self.text, replace(model, arguments=old.arguments))
            has_forks = self.schedule and len(self.schedule.segments) > 1
            return replace(plan, schedule=self.schedule if has_forks else None)
        return replace(self, settings=replace(self.settings, model=model.setting), model=model)

    def can_read(self, word: str) -> bool:
        """Tell whether the model knows all of a word's letters, and has room for it."""
        unknown = Tokenizer(self.text.symbols, self.text.is_prose).unknown(word)
        return not unknown and len(word) < self.settings.block_size

    @property
    def notes(self) -> list[str]:
        """List what the user should know about how the data is read."""
        if isinstance(self.model, ScriptModel):
            return [f"{self.model.name}: {note}" for note in self.model.notes]
        text = self.text
        is_plain_list = not (text.is_prose or self.settings.answer_after or self.settings.column or self.saved)
        notes = [*text.notes, *(parents.notes_on(self.parent, text) if self.parent else [])]
        if is_plain_list and text.looks_like_prose:
            return [*notes, f"{text.name} looks like running text: --prose keeps its lines whole and in order"]
        return [*notes, *notes_on_repeats(self.settings, text)]

    def resuming_notes(self, claimed: Path | None) -> list[str]:
        """Tell how a resumed run goes on otherwise than its flags or its id suggest. `claimed` is the file it got."""
        notes = []
        if self.saved and self.passed_over:
            fork = self.saved.schedule.segments[-1]
            in_force = " ".join(f"{flag(name)} {fork.choices[name]}" for name in self.passed_over)
            notes.append(
                f"these flags started the run; it stays as it was forked at step {fork.first_step:,}, with {in_force}"
            )
        if self.own_file and claimed and claimed != self.own_file:
            original = saves.short_id(self.own_file)
            notes.append(f"{original} is open elsewhere, so this run goes on as a copy, {saves.short_id(claimed)}")
        return notes

    def check_chosen(self, choices: Choices) -> None:
        """Refuse a choice that the model's own rules override. Only a file that may have such rules is recorded."""
        self.check_matrices()
        may_have_rules = not (self.model.is_built_in or self.model.is_script) and training_rules.may_be_in(
            self.model.source
        )
        if may_have_rules and not choices.keys().isdisjoint(overrides.MAY_BE_OVERRIDDEN):
            overrides.check_chosen(self.recording, choices)

    def check_matrices(self) -> None:
        """Refuse a model whose matrices do not fit the parent's or `--freeze`, without recording it."""
        if self.parent or self.settings.freeze:
            FineTuning(self.model, self.settings, self.text.symbols, self.parent)

    def start(self, rewindable: bool = True) -> Run:
        return Run(self.first_snapshot(self.recording), rewindable)

    def first_snapshot(self, recording: Recording) -> Snapshot:
        setup = RunSetup.build(recording, self.settings, self.text, self.parent)
        start = restored(self.saved, setup) if self.saved else Snapshot.initial(setup)
        return replace(start, schedule=setup.with_own_curve(self.schedule or start.schedule))
