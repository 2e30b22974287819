"""From what the user chose to whole settings: the defaults that follow from the data and from each other."""

import math
import unicodedata
from pathlib import Path

from ..data import list_corpus, prose_corpus, reader, sources
from ..data.tasks import built_in_task, check_answer_only, check_cases_fit, check_separator, task_of
from ..data.text import Text
from ..errors import UserError
from .parsers import SomeTexts
from .settings import (
    BASE_LR,
    DEFAULT_DATA,
    DEFAULT_FILE,
    DEFAULTS,
    MAX_CONTEXT,
    MAX_HOLDOUT,
    MIN_CONTEXT,
    PRESETS,
    PROSE_PRESETS,
    Choices,
    Settings,
    flag,
)

PROSE_TEMPERATURE = 0.8  # at less, a small model goes round in circles
FULL_RATE_PASSES = 5  # Fine-tuning that reads its data more often gets a lower rate; docs/fine-tuning.md says why.
INHERITED = ("n_layer", "n_embd", "n_head", "block_size")
TASK_RECIPES: dict[str, Choices] = {
    "sort": {"batch_size": 16, "steps": 2000, "lr": 0.01},
    "addition": {"n_layer": 2, "n_embd": 32, "batch_size": 16, "steps": 3000, "lr": 0.003},
    "modular": {
        "n_embd": 64,
        "n_head": 8,
        "block_size": 6,
        "batch_size": 128,
        "steps": 3400,
        "lr": 0.012,
        "weight_decay": 0.35,
        "init_std": 0.12,
        "holdout": 264,
    },
}


def read_text(choices: Choices, is_legacy: bool = False) -> Text:
    default = DEFAULT_FILE if Path(DEFAULT_FILE).is_file() else DEFAULT_DATA
    names = SomeTexts().parse(choices.get("data", default))
    reading = reader.Reading(
        encoding=choices.get("encoding"),
        is_prose=is_prose(choices),
        column=choices.get("column"),
        whole_rows=choices.get("whole_rows", False),
        is_legacy=is_legacy,
    )
    return reader.load(names, reading)


def is_prose(choices: Choices) -> bool:
    names = SomeTexts().parse(choices.get("data", DEFAULT_DATA))
    return bool(choices.get("prose", not sources.PROSE.isdisjoint(names)))


def recipe_for(source: str, prose: bool, preset: str | None) -> Choices:
    """Return the settings that a kind of data and a preset bring with them."""
    if prose:
        return PROSE_PRESETS[preset or "original"]
    return TASK_RECIPES.get(source, {}) | PRESETS.get(preset or "", {})


def resolve(choices: Choices, text: Text, parent: Settings | None = None) -> Settings:
    """Work out all settings. Flags override the preset, the preset a task's recipe, and that the defaults.

    A fine-tuned run has the shape in the settings of its `parent`.
    """
    recipe = DEFAULTS | _fitted_to(text) | recipe_for(text.source, text.is_prose, choices.get("preset"))
    values: Choices = recipe | choices | {"data": text.sources, "prose": text.is_prose}
    if parent:
        values |= _inherited(parent, choices, text)
    values.pop("preset", None)
    values.setdefault("lr", usual_rate(values))
    values.setdefault("precision", usual_precision(values))
    if "lr" in recipe and "lr" not in choices and (text.is_prose or parent):
        values["lr"] *= usual_rate(values) / usual_rate(recipe)
    if parent and "lr" not in choices:
        values["lr"] *= _share_of_rate(values, text)
    if values.get("answer_after"):
        values["answer_after"] = unicodedata.normalize("NFC", values["answer_after"])  # as the data is
    settings = Settings(**values, split="block_size" not in choices)
    check_holdout(settings, text)
    if parent and not text.is_prose and (settings.answer_after or built_in_task(text)):
        _check_cases_fit(text, parent)
    if settings.answer_after:
        _check_task(settings, text, settings.answer_after)
    if settings.answer_only:
        check_answer_only(text, task_of(text, settings.answer_after), settings.block_size)
    settings.check(text.symbols)
    return settings


def _inherited(parent: Settings, choices: Choices, text: Text) -> Choices:
    """Return the parent's shape, and refuse a flag or a preset that asks for another."""
    shape = {name: getattr(parent, name) for name in INHERITED}
    preset = recipe_for("", text.is_prose, choices["preset"]) if "preset" in choices else {}
    for name, value in shape.items():
        if (preset | choices).get(name, value) != value:
            given = f"{flag(name)} {choices[name]}" if name in choices else f"--preset {choices['preset']}"
            raise UserError(f"{given} cannot go with --from: the run keeps its parent's {flag(name)} {value}")
    return shape


def _share_of_rate(values: Choices, text: Text) -> float:
    """Lower the rate of a fine-tuned run that would learn a small text by heart. A task is meant to be repeated."""
    if values.get("answer_after") or built_in_task(text):
        return 1.0
    n_documents = text.size / values["block_size"] if text.is_prose else len(text.documents)
    passes = values["steps"] * values["batch_size"] / n_documents
    return float(min(1, FULL_RATE_PASSES / passes))


def _check_cases_fit(text: Text, parent: Settings) -> None:
    if text.longest >= parent.block_size:
        raise UserError(
            f"a case must fit the context whole: the longest needs {text.longest + 1}, "
            f"and the parent has {parent.block_size}"
        )


def check_holdout(settings: Settings, text: Text) -> None:
    total, unit = (text.size, "characters") if text.is_prose else (len(text.documents), "documents")
    if settings.holdout >= total:
        raise UserError(f"--holdout {settings.holdout} leaves nothing to train on: there are {total:,} {unit}")


def _check_task(settings: Settings, text: Text, separator: str) -> None:
    if text.is_prose:
        raise UserError("--answer-after needs a list with a case on each line, so it cannot go with --prose")
    check_separator(text, separator)
    check_cases_fit(text, settings.block_size)


def usual_precision(values: Choices) -> int:
    """Choose the precision, so that whatever the original can run stays exact."""
    return 32 if values["prose"] or values["batch_size"] > 1 else 64


def usual_rate(values: Choices) -> float:
    """Choose the rate. Wide and deep models need a lower one, and batches allow a higher one."""
    for_width = DEFAULTS["n_embd"] / values["n_embd"]
    for_batch_and_depth = (values["batch_size"] / values["n_layer"]) ** 0.25
    return float(BASE_LR * for_width * for_batch_and_depth)


def _fitted_to(text: Text) -> Choices:
    if text.is_prose:
        holdout = math.ceil(text.size / 10) if text.size >= prose_corpus.MIN_FOR_HOLDOUT else 0
        return {"encoding": text.encoding, "holdout": holdout, "temperature": PROSE_TEMPERATURE}
    n_lines = len(text.documents)
    return {
        "encoding": text.encoding,
        "block_size": min(MAX_CONTEXT, max(MIN_CONTEXT, text.longest + 1)),
        "holdout": min(MAX_HOLDOUT, n_lines // 10) if n_lines >= list_corpus.MIN_FOR_HOLDOUT else 0,
    }
