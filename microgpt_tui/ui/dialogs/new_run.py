"""The form for a new run. It starts from the run shown, and says what each field means while it is empty."""

from dataclasses import replace
from typing import NamedTuple

from ... import glyphs
from ...data import sources
from ...data.tasks import TASKS
from ...model.model import find_model
from ...plan import Plan
from ...screen.core.context import ViewContext
from ...screen.frame.keymap import SWITCH_RUN
from ...settings.recipes import INHERITED, is_prose, recipe_for, usual_precision, usual_rate
from ...settings.settings import MAX_LR, OPTIONS, PRESETS, Choices
from ...training.script_runs import MAY_OVERRIDE
from ...worker.commands import Open
from ...worker.status import RunSummary
from .form import Form

READING = ("prose", "column")
LAST = (*READING, "answer_only", "seed")  # The shape comes before these, since it is changed most.
TUNING = ("parent", "freeze")
ALL_FIELDS = [*(name for name, option in OPTIONS.items() if option.form_label and name not in LAST), *LAST]
FIELDS = [name for name in ALL_FIELDS if name not in TUNING]
TUNING_FIELDS = [name for name in ALL_FIELDS if name not in INHERITED]  # The parent decides the shape.
SCRIPT_FIELDS = [name for name in ALL_FIELDS if name in (*MAY_OVERRIDE, "model")]
NONE = "none"
AS_SHOWN = "as in this run"
ABOUT = (
    f"Data is a path, a URL, or one of {', '.join(sources.BUILT_IN)}. An empty field takes the value that it shows. "
    f"This run is kept; {SWITCH_RUN.label} switches back."
)
ABOUT_SCRIPT = f"The script decides all else. This run is kept; {SWITCH_RUN.label} switches back."


def new_run_form(context: ViewContext) -> Form:
    next_run = NextRun(context.run)
    if context.setup.model.is_script:
        about = ABOUT_SCRIPT
        values = dict.fromkeys(SCRIPT_FIELDS, "")
    else:
        about = ABOUT
        values = dict.fromkeys(TUNING_FIELDS if context.setup.parent else FIELDS, "") | {"data": next_run.same_data}
    return Form("New run", about, values, next_run.hints, check=lambda typed: Open(next_run.plan(typed), play=True))


class Default(NamedTuple):
    value: object
    source: str


class NextRun:
    def __init__(self, shown: RunSummary) -> None:
        self._shown = {name: value for name, value in shown.plan.choices.items() if name in OPTIONS}
        self._split = shown.setup.settings.split
        self._model = shown.setup.model
        self._script_overrides = shown.plan.script_overrides
        self._parent = shown.setup.parent
        self._text = shown.setup.corpus.text
        self._has_task = shown.setup.corpus.task is not None
        self.same_data = glyphs.escape_controls(self._text.source)

    def hints(self, typed: Choices) -> dict[str, str]:
        hints = {"data": "the same data", "preset": f"none, or one of {', '.join(PRESETS)}"}
        hints["block_size"] = "fitted to the data; a typed number cuts longer lines"
        hints["lr"] = "fitted to the shape and the data"
        for name, (value, source) in self._defaults(typed).items():
            hints[name] = f"{_written(value):10} {source}"
        if self._shown["column"] is None or not self._names_same_data(typed):
            hints["column"] = "none, or the column of a CSV or TSV file to read"
        hints["model"] = f"{glyphs.escape_controls(self._model.title):10} {AS_SHOWN}; or a file, or a name such as gelu"
        hints["parent"] += f"; or a checkpoint, an id, or {NONE}"
        hints["freeze"] += f"; or patterns, or {NONE}"
        return hints

    def plan(self, typed: Choices) -> Plan:
        """Make the plan of the new run. The same data is not read again, since it may have been a pipe."""
        choices = {name: default.value for name, default in self._defaults(typed).items()} | typed
        model = find_model(typed["model"]) if "model" in typed else self._model
        if model.is_script:  # It decides all that is not typed.
            typed = {name: value for name, value in typed.items() if name != "data" or not self._names_same_data(typed)}
            return Plan.new(self._script_overrides | typed, model=model)
        parent = None if "parent" in typed else self._parent
        if typed.get("parent") == NONE:
            choices["parent"] = None
        if "freeze" in typed:
            patterns = tuple(typed["freeze"][0].split())
            choices["freeze"] = None if patterns == (NONE,) else patterns
        if choices["parent"]:
            choices = {name: value for name, value in choices.items() if name not in INHERITED}
        if self._keeps_data(typed):
            plan = Plan.new(choices, self._text, model, parent)
            split = self._split and "block_size" not in typed
            plan = replace(plan, settings=replace(plan.settings, split=split))
        else:
            if self._names_same_data(typed):
                choices["data"] = self._text.sources
            plan = Plan.new(choices, model=model, parent=parent)
        plan.check_matrices()
        if not plan.model.is_built_in:
            _ = plan.recording  # Record it now, so that a mistake shows in the form, where it can be put right.
        return plan

    def _keeps_data(self, typed: Choices) -> bool:
        return self._names_same_data(typed) and all(
            typed.get(name, self._shown[name]) == self._shown[name] for name in READING
        )

    def _names_same_data(self, typed: Choices) -> bool:
        return bool(typed.get("data", (self.same_data,)) == (self.same_data,))

    def _is_task(self, typed: Choices, prose: bool) -> bool:
        if self._keeps_data(typed):
            return self._has_task
        return not prose and typed.get("data") in [(name,) for name in TASKS]

    def _defaults(self, typed: Choices) -> dict[str, Default]:
        defaults = {name: Default(value, AS_SHOWN) for name, value in self._shown.items() if name != "data"}
        if self._shown["precision"] == usual_precision(self._shown):  # It was not chosen, so it is worked out anew.
            del defaults["precision"]
        if not self._keeps_data(typed):
            for name in ("encoding", "answer_after", "block_size", "holdout"):  # These follow from the data.
                del defaults[name]
        if not self._names_same_data(typed):
            del defaults["column"], defaults["whole_rows"]
            defaults["prose"] = Default(is_prose({"data": typed["data"]}), "yes trains on running text")
        prose = typed.get("prose", defaults["prose"].value)
        if not self._is_task(typed, prose):
            defaults["answer_only"] = Default(False, "only a task has answers")
        recipe, source = self._recipe(typed, prose)
        defaults |= {name: Default(value, source) for name, value in recipe.items()}
        base = self._shown | recipe
        scale = 1 if self._model.is_script else usual_rate(base | typed) / usual_rate(base)
        if scale != 1:
            rate = min(base["lr"] * scale, MAX_LR)
            defaults["lr"] = Default(rate, f"adjusted from {base['lr']:.4g} to the new shape and batch")
        if self._parent and (recipe or "parent" in typed or not self._keeps_data(typed)):
            del defaults["lr"]  # The rate of fine-tuning follows from the parent's shape and the size of the data.
        return defaults

    def _recipe(self, typed: Choices, prose: bool) -> tuple[Choices, str]:
        """Return the choices that a preset, a task or another kind of data brings, and say where they come from."""
        source = "" if self._names_same_data(typed) else typed["data"][0]
        is_other_kind = prose != self._shown["prose"]
        start = PRESETS["original"] | {"warmup": 0} if is_other_kind else {}
        if preset := typed.get("preset"):
            return start | recipe_for("", prose, preset), f"from the preset {preset}"
        if source in TASKS and not prose:
            return start | PRESETS["original"] | recipe_for(source, prose, None), f"from the recipe for {source}"
        if is_other_kind:
            return start | recipe_for("", prose, None), f"from the recipe for {'prose' if prose else 'a list'}"
        return {}, ""


def _written(value: object) -> str:
    if isinstance(value, tuple):
        value = " ".join(value)
    if value is None:
        return NONE
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.4g}" if isinstance(value, float) else glyphs.escape_controls(str(value))
