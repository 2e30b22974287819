"""What the flags beside `--resume` mean for a saved run: to go on as it was, or to fork it."""

import os

from ..data.text import Text
from ..errors import UserError
from ..settings.recipes import recipe_for
from ..settings.settings import OPTIONS, Choices, flag
from ..training.schedule import FORKABLE, Schedule
from . import identity, saves
from .checkpoint import Checkpoint
from .parents import ParentFile, settings_for


def check_unchanged(saved: Checkpoint, choices: Choices) -> None:
    """Refuse any choice that would change what even a fork must keep."""
    for name, value in choices.items():
        if name == "preset":
            is_kept = _fits_preset(saved, choices)
        elif name == "parent":
            is_kept = _may_be_parent(saved, value)
        else:
            is_kept = name in FORKABLE or OPTIONS[name].free_on_resume or value == getattr(saved.settings, name)
        if not is_kept:
            raise UserError(f"{flag(name)} cannot change a saved run; only {', '.join(map(flag, FORKABLE))} can")


def fork_for(saved: Checkpoint, choices: Choices, text: Text) -> Schedule | None:
    """Return the schedule with which the choices train on, or None if the run goes on as it was."""
    if not changes_in(saved, choices) or _repeats_the_start(saved, choices, text):
        return None
    return saved.schedule.forked(saved.step, saved.schedule.going_on(saved.step) | _forkable(choices))


def changes_in(saved: Checkpoint, choices: Choices) -> Choices:
    """Return the choices that differ from those in force at the end of the run's schedule."""
    in_force = saved.schedule.segments[-1].choices
    return {name: value for name, value in _forkable(choices).items() if value != in_force[name]}


def _forkable(choices: Choices) -> Choices:
    return {name: value for name, value in choices.items() if name in FORKABLE}


def _may_be_parent(saved: Checkpoint, given: str) -> bool:
    """Tell whether `--from` only repeats how the run began. The file may be gone by now, since it is not needed."""
    if saved.parent is None:
        return False
    return not os.path.lexists(saves.find(given)) or ParentFile.read(given).parent.sha256 == saved.parent.sha256


def _fits_preset(saved: Checkpoint, choices: Choices) -> bool:
    """Tell whether the run has the settings of the chosen preset.

    The rate is left out, because that of a preset for prose is scaled to the shape.
    """
    preset = recipe_for("", saved.settings.prose, choices["preset"])
    return all(getattr(saved.settings, name) == preset[name] for name in preset.keys() - choices.keys() - {"lr"})


def _repeats_the_start(saved: Checkpoint, choices: Choices, text: Text) -> bool:
    """Tell the command that started a run from a wish to go back to a rate or batch that a fork has changed."""
    if not _forkable(choices).items() <= vars(saved.settings).items():
        return False
    if "steps" in choices and choices["steps"] <= saved.step:  # No fork could end there.
        return True
    if saved.step == saved.schedule.steps:  # Only a fork can go on.
        return False
    # A run that a bare command starts needs no flags to be repeated, so any that are given are meant.
    return _would_start(saved, choices, text) and not _would_start(saved, {}, text)


def _would_start(saved: Checkpoint, choices: Choices, text: Text) -> bool:
    try:
        settings = settings_for(choices, text, saved.parent if "parent" in choices else None)
        return identity.settings_text(settings) == identity.settings_text(saved.settings)
    except UserError:
        return False
