"""The runs that a tour names."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...data import sources
from ...data import text as texts
from ...model.model import Model, built_in
from ...model.variants import VARIANTS
from ...plan import Plan
from ...settings.parsers import AnyText, Parser, WholeNumber
from ...settings.recipes import read_text
from ...settings.settings import DEFAULT_DATA, OPTIONS, Choices, key_of
from ...storage import checkpoint, saves
from .stop import TourRun

RUN_KEYS: dict[str, Parser] = {key_of(name): option.parser for name, option in OPTIONS.items()}
RUN_KEYS["first_lines"] = WholeNumber(1, 10**9)
RUN_KEYS["checkpoint"] = AnyText()


def tour_run(choices: Choices, folder: Path, model: Model | None) -> TourRun:
    choices = {"parent" if key == key_of("parent") else key: value for key, value in choices.items()}
    flags = None if "first_lines" in choices else choices.copy()
    if "parent" in choices:
        choices["parent"] = str(_checkpoint_named(choices["parent"], folder))
    if "checkpoint" in choices:
        return TourRun(_saved_plan(choices, folder, model), flags=None)
    return TourRun(_plan(choices, folder, model), flags)


def _saved_plan(choices: Choices, folder: Path, model: Model | None) -> Plan:
    name = choices.pop("checkpoint")
    path = _checkpoint_named(name, folder)
    if "model" in choices:
        choices["model"] = _named_model(choices["model"], folder, model).setting
    else:
        choices["model"] = _model_of(path, model).setting
    if "data" in choices:
        choices["data"] = _within_folder(choices["data"], folder)
    return Plan.resume(path, choices)


def _checkpoint_named(name: str, folder: Path) -> Path:
    return folder / name if (folder / name).exists() else saves.find_id(name) or folder / name


def _model_of(path: Path, given: Model | None) -> Model:
    """Return a checkpoint's model if it is built in, and else the file that the user gave with --model."""
    name = checkpoint.read(path).settings.model
    if name in VARIANTS:
        return built_in(name)
    if given is None:
        raise ValueError(f"{path.name} was trained with {Path(name).name}, which runs only if given with --model")
    return given


def _within_folder(names: Sequence[str], folder: Path) -> list[str]:
    return [str(folder.resolve() / name) if sources.is_path(name, folder) else name for name in names]


def _plan(choices: Choices, folder: Path, model: Model | None) -> Plan:
    if "model" in choices:
        model = _named_model(choices["model"], folder, model)
    elif "parent" in choices and model is None:
        model = _model_of(Path(choices["parent"]), None)
    first_lines = choices.pop("first_lines", None)
    choices["data"] = _within_folder(choices.get("data", [DEFAULT_DATA]), folder)
    choices.setdefault("whole_rows", "column" not in choices)  # A tour cannot ask which column to read.
    text = read_text(choices)
    if first_lines:
        if text.is_prose:
            raise ValueError("first_lines is for a list, not for prose")
        text = texts.from_documents([f"the start of {text.name}"], text.documents[:first_lines])
        text = replace(text, transient=True)
    plan = Plan.new(choices, text, model)
    plan.check_chosen(choices)
    return plan


def _named_model(name: str, folder: Path, given: Model | None) -> Model:
    """Return a variant, or the file that the user gave with --model. A tour alone runs no code."""
    if name in VARIANTS:
        return built_in(name)
    if given and given.path and os.path.realpath(given.path) == os.path.realpath(folder / name):
        return given
    raise ValueError(
        f"model must be one of {', '.join(VARIANTS)}; the file {name!r} runs only if it is also given with --model"
    )
