"""From what the user chose to whole settings: the defaults that follow from the data and from each other."""

import unicodedata
from pathlib import Path

from ..data import sources
from ..data.corpus import MIN_FOR_HOLDOUT
from ..data.tasks import check_separator
from ..data.text import Text
from ..errors import UserError
from .settings import (
    BASE_LR,
    DEFAULT_DATA,
    DEFAULT_FILE,
    DEFAULTS,
    MAX_CONTEXT,
    MAX_HOLDOUT,
    MIN_CONTEXT,
    PRESETS,
    Choices,
    Settings,
)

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


def read_text(choices: Choices) -> Text:
    default = DEFAULT_FILE if Path(DEFAULT_FILE).is_file() else DEFAULT_DATA
    return sources.load(choices.get("data", default), choices.get("encoding"))


def resolve(choices: Choices, text: Text) -> Settings:
    """Flags override the preset, the preset a task's recipe, and that the original's defaults."""
    values = DEFAULTS | _fitted_to(text)
    values |= TASK_RECIPES.get(text.source, {})
    values |= PRESETS.get(choices.get("preset", ""), {})
    values |= choices
    values.pop("preset", None)
    values.setdefault("lr", usual_rate(values))
    values["data"] = text.source
    if values.get("answer_after"):
        values["answer_after"] = unicodedata.normalize("NFC", values["answer_after"])  # as the data is
    settings = Settings(**values, split="block_size" not in choices)
    if settings.holdout >= len(text.lines):
        raise UserError(
            f"--holdout {settings.holdout} leaves nothing to train on: there are {len(text.lines):,} documents"
        )
    if settings.answer_after:
        check_separator(text, settings.answer_after)
        if text.longest >= settings.block_size:
            raise UserError(f"a case must fit the context whole, and the longest needs --block-size {text.longest + 1}")
    settings.check(text.symbols)
    return settings


def usual_rate(values: Choices) -> float:
    """Wide and deep models need a lower rate, and batches allow a higher one."""
    for_width = DEFAULTS["n_embd"] / values["n_embd"]
    for_batch_and_depth = (values["batch_size"] / values["n_layer"]) ** 0.25
    return float(BASE_LR * for_width * for_batch_and_depth)


def _fitted_to(text: Text) -> Choices:
    n_lines = len(text.lines)
    return {
        "encoding": text.encoding,
        "block_size": min(MAX_CONTEXT, max(MIN_CONTEXT, text.longest + 1)),
        "holdout": min(MAX_HOLDOUT, n_lines // 10) if n_lines >= MIN_FOR_HOLDOUT else 0,
    }
