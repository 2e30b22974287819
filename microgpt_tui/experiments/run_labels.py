"""What sets each of several runs apart."""

from collections.abc import Sequence

from .. import glyphs
from ..model.optimizers import OWN
from ..model.recording.recording import Recording
from ..plan import Plan
from ..settings.settings import OPTIONS, Choices
from ..training.overrides import overridden
from ..training.schedule import FORKABLE, Segment
from ..training.snapshot import Snapshot

MAX_NAME = 24
ALL_ALIKE = "the same"


def in_force(choices: Choices, recording: Recording) -> Choices:
    """Return the settings as they act on a model. One that its file replaces is "own", and an idle one is None."""
    changes: Choices = dict.fromkeys(overridden(recording))
    if recording.recorded.optimizer:
        changes["optimizer"] = OWN
    if recording.recorded.rate_at:
        changes["schedule"] = OWN
    return {name: changes.get(name, value) for name, value in choices.items()}


def differences(plans: Sequence[Plan], recordings: Sequence[Recording]) -> list[str]:
    """Label each plan with the facts that not all of the plans share."""
    settings = [in_force(plan.choices, recording) for plan, recording in zip(plans, recordings, strict=True)]
    columns = [_data_names(plans), _model_names(plans)]
    for name in dict.fromkeys([*FORKABLE, *OPTIONS]):  # What a fork changes comes first.
        values = [choices.get(name) for choices in settings]
        acting = {value for value in values if value is not None or OPTIONS[name].is_optional}
        if (label := OPTIONS[name].run_label) and len(acting) > 1:
            columns.append([value and f"{label} {value}" for value in written(values)])
    columns.append([f"from {plan.fork_step}" if plan.fork_step else "" for plan in plans])
    differing = [column for column in columns if len(set(column)) > 1]
    return [", ".join(column[i] for column in differing if column[i]) or ALL_ALIKE for i in range(len(plans))]


def settings_line(snapshot: Snapshot) -> str:
    """Describe in one line all that made a run."""
    setup = snapshot.setup
    facts = [f"data {_name(setup.corpus.text.name)}", f"model {_name(setup.model.title)}"]
    settings = in_force(vars(setup.settings), setup.recording)
    for name, option in OPTIONS.items():
        value = settings.get(name)
        if option.run_label and value is not None and value is not False:
            facts.append(f"{option.run_label} {written([value])[0]}")
    for segment in snapshot.schedule.segments:
        if segment.choices != Segment.of(vars(setup.settings)).choices or segment.first_step:
            texts = {name: written([value])[0] for name, value in in_force(segment.choices, setup.recording).items()}
            changes = (f"{OPTIONS[name].run_label} {text}" for name, text in texts.items() if text)
            facts.append(f"from step {segment.first_step}: {', '.join(changes)}")
    return " · ".join(facts)


def _data_names(plans: Sequence[Plan]) -> list[str]:
    """Name the data if it differs. A script's goes by the name of the script."""
    if len({plan.text.sha256 for plan in plans if not plan.model.is_script}) <= 1:
        return [""] * len(plans)
    return [_name(plan.text.name) for plan in plans]


def _model_names(plans: Sequence[Plan]) -> list[str]:
    """Name the models, with their folders if files in different ones share a name."""
    models = [plan.model for plan in plans]
    if len({model.title for model in models}) < len({(model.title, model.path) for model in models}):
        return [_name(model.setting) for model in models]
    return [_name(model.title) for model in models]


def _name(text: str) -> str:
    return glyphs.shorten(glyphs.escape_controls(text), MAX_NAME, keep_end=True)


def written(values: list[object]) -> list[str]:
    """Write the values as text, and numbers with three digits or as many as tell them apart."""
    for digits in range(3, 18):
        texts = [_text(value, digits) for value in values]
        if len(set(texts)) == len(set(values)):
            break
    return ["" if value is None else text for value, text in zip(values, texts)]


def _text(value: object, digits: int) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return repr(float(f"{value:.{digits}g}")).removesuffix(".0")
    return glyphs.escape_controls(" ".join(value) if isinstance(value, tuple) else str(value))
