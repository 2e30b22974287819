"""What sets each of several runs apart."""

from collections.abc import Sequence

from .. import glyphs
from ..plan import Plan
from ..settings.settings import OPTIONS
from ..training.schedule import FORKABLE, Segment
from ..training.snapshot import Snapshot

MAX_NAME = 24
ALL_ALIKE = "the same"


def differences(plans: Sequence[Plan]) -> list[str]:
    """Label each plan with the facts that not all of the plans share."""
    columns = [_data_names(plans), _model_names(plans)]
    for name in dict.fromkeys([*FORKABLE, *OPTIONS]):  # What a fork changes comes first.
        if label := OPTIONS[name].run_label:
            values = written([plan.choices[name] for plan in plans])
            columns.append([value and f"{label} {value}" for value in values])
    columns.append([f"from {plan.fork_step}" if plan.fork_step else "" for plan in plans])
    differing = [column for column in columns if len(set(column)) > 1]
    return [", ".join(column[i] for column in differing if column[i]) or ALL_ALIKE for i in range(len(plans))]


def settings_line(snapshot: Snapshot) -> str:
    """Describe in one line all that made a run."""
    setup = snapshot.setup
    facts = [f"data {_name(setup.corpus.text.name)}", f"model {_name(setup.model.title)}"]
    for name, option in OPTIONS.items():
        value = getattr(setup.settings, name, None)
        if option.run_label and value is not None and value is not False:
            facts.append(f"{option.run_label} {written([value])[0]}")
    for segment in snapshot.schedule.segments:
        if segment.choices != Segment.of(vars(setup.settings)).choices or segment.first_step:
            changes = (f"{OPTIONS[name].run_label} {written([value])[0]}" for name, value in segment.choices.items())
            facts.append(f"from step {segment.first_step}: {', '.join(changes)}")
    return " · ".join(facts)


def _data_names(plans: Sequence[Plan]) -> list[str]:
    if len({plan.text.sha256 for plan in plans}) == 1:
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
    return str(value)
