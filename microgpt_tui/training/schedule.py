"""Which documents and which learning rate each step gets."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..errors import UserError
from ..settings.settings import MAX_STEPS, Choices

FORKABLE = {"lr": "lr", "batch_size": "batch_size", "steps": "last_step", "weight_decay": "weight_decay"}
"""The settings that a fork may change, and the field of a segment that holds each."""


class Segment(NamedTuple):
    """The updates from `first_step` to `last_step`, with a rate that falls in a line from `lr` to zero."""

    first_step: int
    last_step: int
    lr: float
    batch_size: int
    first_document: int
    weight_decay: float

    @classmethod
    def of(cls, choices: Choices, first_step: int = 0, first_document: int = 0) -> Segment:
        values = {field: choices[name] for name, field in FORKABLE.items()}
        return cls(first_step=first_step, first_document=first_document, **values)

    @property
    def choices(self) -> Choices:
        return {name: getattr(self, field) for name, field in FORKABLE.items()}

    def rates(self, start: int, stop: int) -> Floats:
        """Return the rates of the updates that leave these steps."""
        progress = (np.arange(start, stop) - self.first_step) / (self.last_step - self.first_step)
        return self.lr * (1 - progress)

    def document(self, step: int) -> int:
        """Count the documents that have been read by `step`."""
        return self.first_document + (step - self.first_step) * self.batch_size


@dataclass(frozen=True)
class Schedule:
    """The segments of a run. A plain run has one, and a fork adds another that takes over at its first step."""

    segments: tuple[Segment, ...]
    warmup: int = 0  # in the run's first steps, the rate is scaled by a share that rises to 1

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
        rates = self.at(start).rates(start, stop)
        if start < self.warmup:
            rates *= np.minimum(1, np.arange(start + 1, stop + 1) / self.warmup)
        return rates

    def rate(self, step: int) -> float:
        return float(self.rates(step, step + 1)[0])

    def document(self, step: int) -> int:
        return self.at(step).document(step)

    def going_on(self, step: int) -> Choices:
        """Suggest a fork's settings: those that change nothing or, at the end, as many steps again at half the rate."""
        segment = self.at(step)
        if step == self.steps:
            return segment.choices | {"lr": segment.lr / 2, "steps": min(2 * step, MAX_STEPS)}
        [rate] = segment.rates(step, step + 1).tolist()  # any warm-up goes on in the fork
        return segment.choices | {"lr": rate, "steps": self.steps}

    def forked(self, step: int, changes: Choices) -> Schedule:
        if changes.get("steps", self.steps) <= step:
            raise UserError(f"--steps counts from the very start, so it must be more than {step}")
        kept = [segment for segment in self.segments if segment.first_step < step]
        fork = Segment.of(self.at(step).choices | changes, first_step=step, first_document=self.document(step))
        return Schedule((*kept, fork), self.warmup)
