"""Which documents and which learning rate each step gets."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..engine.formula import Formula
from ..errors import UserError
from ..model.optimizers import OWN
from ..settings.settings import MAX_STEPS, Choices

FORKABLE = {"lr": "lr", "batch_size": "batch_size", "steps": "last_step", "weight_decay": "weight_decay"}
"""The settings that a fork may change, and the field of a segment that holds each."""


class Segment(NamedTuple):
    """The updates from `first_step` to `last_step`, with a rate that starts at `lr`."""

    first_step: int
    last_step: int
    lr: float
    batch_size: int
    first_document: int
    weight_decay: float

    @classmethod
    def of(cls, choices: Choices, first_step: int = 0, first_document: int = 0) -> Segment:
        values = {own: choices[name] for name, own in FORKABLE.items()}
        return cls(first_step=first_step, first_document=first_document, **values)

    @property
    def choices(self) -> Choices:
        return {name: getattr(self, own) for name, own in FORKABLE.items()}

    def document(self, step: int) -> int:
        """Count the documents that have been read by `step`."""
        return self.first_document + (step - self.first_step) * self.batch_size


@dataclass(frozen=True)
class Schedule:
    """The segments of a run. A plain run has one, and a fork adds another that takes over at its first step."""

    segments: tuple[Segment, ...]
    warmup: int = 0  # in the run's first steps, the rate is scaled by a share that rises to 1
    curve: str = "linear"  # one of SCHEDULES, or OWN for the model's `rate_at`
    rate_at: Formula | None = field(default=None, compare=False)  # a checkpoint's schedule lacks it until it is resumed

    @property
    def steps(self) -> int:
        return self.segments[-1].last_step

    def at(self, step: int) -> Segment:
        """Return the segment of the update that leaves `step`."""
        return next(segment for segment in reversed(self.segments) if segment.first_step <= step)

    def spans(self) -> list[tuple[Segment, int]]:
        """List each segment with the step at which it really ends."""
        takeovers = [segment.first_step for segment in self.segments[1:]]
        return list(zip(self.segments, [*takeovers, self.steps]))

    def rates(self, start: int, stop: int) -> Floats:
        """Return the rates of the updates that leave these steps, which must lie in one segment."""
        rates = self._without_warmup(start, stop)
        if start < self.warmup and self.curve != OWN:
            rates *= np.minimum(1, np.arange(start + 1, stop + 1) / self.warmup)
        return rates

    def _without_warmup(self, start: int, stop: int) -> Floats:
        """Work out rates. A fork follows the run's curve from its first step, scaled to start at its own `lr`."""
        segment = self.at(start)
        steps = np.arange(start, stop, dtype=float)
        if self.curve == OWN:
            assert self.rate_at, "only a run's schedule is asked for its rates"
            return self.rate_at.apply([steps, segment.last_step, segment.lr]).ravel()
        if self.curve == "constant":
            return np.full(len(steps), segment.lr)
        if self.curve == "cosine":  # (1 + cos x) / 2 is cos²(x / 2), which stays above 0 until the very end
            angle = math.pi / 2 / segment.last_step
            return segment.lr * (np.cos(steps * angle) / math.cos(segment.first_step * angle)) ** 2
        progress = (steps - segment.first_step) / (segment.last_step - segment.first_step)
        return segment.lr * (1 - progress)

    def rate(self, step: int) -> float:
        return float(self.rates(step, step + 1)[0])

    def document(self, step: int) -> int:
        return self.at(step).document(step)

    def going_on(self, step: int) -> Choices:
        """Suggest a fork's settings: those that change nothing or, at the end, as many steps again at half the rate."""
        segment = self.at(step)
        if step == self.steps:
            return segment.choices | {"lr": segment.lr / 2, "steps": min(2 * step, MAX_STEPS)}
        if self.curve == OWN:  # it is given the step and `lr`, and does not start anew at a fork
            return segment.choices | {"steps": self.steps}
        [rate] = self._without_warmup(step, step + 1).tolist()  # any warm-up goes on in the fork
        return segment.choices | {"lr": rate, "steps": self.steps}

    def forked(self, step: int, changes: Choices) -> Schedule:
        if changes.get("steps", self.steps) <= step:
            raise UserError(f"--steps counts from the very start, so it must be more than {step}")
        kept = [segment for segment in self.segments if segment.first_step < step]
        fork = Segment.of(self.at(step).choices | changes, first_step=step, first_document=self.document(step))
        return replace(self, segments=(*kept, fork))
