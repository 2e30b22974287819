"""Refuse the settings that a model's own optimiser or schedule would override."""

import math
from collections.abc import Collection

from ..errors import UserError
from ..model.recording.recording import Recording
from ..model.recording.training_rules import LR, RATE_AT, UPDATE_WEIGHT
from ..settings.settings import DEFAULTS, Choices, Settings, flag
from .schedule import Schedule

MAY_BE_OVERRIDDEN = ("optimizer", "schedule", "warmup", "lr")


def overridden(recording: Recording) -> dict[str, str]:
    """Return the reason for each setting that has no effect on this model."""
    optimizer = recording.recorded.optimizer
    rate_at = recording.recorded.rate_at
    reasons: dict[str, str] = {}
    if rate_at:
        reasons |= dict.fromkeys(["schedule", "warmup"], f"it defines {RATE_AT}")
        if LR not in rate_at.arguments_of(rate_at.results):
            reasons["lr"] = f"its {RATE_AT} does not use lr"
    if optimizer:
        reasons["optimizer"] = f"it defines {UPDATE_WEIGHT}"
        if not optimizer.uses_rate:
            reasons |= dict.fromkeys(["schedule", "warmup", "lr"], f"its {UPDATE_WEIGHT} does not use rate")
    return reasons


def check_chosen(recording: Recording, chosen: Collection[str]) -> None:
    for name, reason in overridden(recording).items():
        if name in chosen:
            raise UserError(f"{flag(name)} would have no effect on {recording.model.name}, because {reason}")


def check_settings(recording: Recording, settings: Settings) -> None:
    """Refuse the settings that can only have been chosen. The recipes for prose bring a warm-up of their own."""
    names = ["optimizer", "schedule"] if settings.prose else ["optimizer", "schedule", "warmup"]
    check_chosen(recording, [name for name in names if getattr(settings, name) != DEFAULTS[name]])


def check_fork(recording: Recording, schedule: Schedule, step: int, changes: Choices) -> None:
    """Refuse a fork that changes a rate which nothing reads. A form shows the rate that it suggests rounded."""
    suggested: float = schedule.going_on(step)["lr"]
    if not math.isclose(changes.get("lr", suggested), suggested, rel_tol=0.01):
        check_chosen(recording, ["lr"])
