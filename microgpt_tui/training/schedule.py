"""Which documents and which learning rate each step gets."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats


class Segment(NamedTuple):
    """The updates that lead from `first_step` to `last_step`, with a rate that falls in a line from `lr` to zero."""

    first_step: int
    last_step: int
    lr: float
    batch_size: int
    first_document: int

    def rates(self, start: int, stop: int) -> Floats:
        """Of the updates that leave these steps."""
        return self.lr * (1 - (np.arange(start, stop) - self.first_step) / (self.last_step - self.first_step))

    def document(self, step: int) -> int:
        """How many documents have been read by `step`."""
        return self.first_document + (step - self.first_step) * self.batch_size


@dataclass(frozen=True)
class Schedule:
    """A plain run has one segment. A fork adds one, which takes over at its first step."""

    segments: tuple[Segment, ...]

    @property
    def steps(self) -> int:
        return self.segments[-1].last_step

    def at(self, step: int) -> Segment:
        """The segment of the update that leaves `step`."""
        return next(segment for segment in reversed(self.segments) if segment.first_step <= step)

    def spans(self) -> list[tuple[Segment, int]]:
        """Each segment, with the step at which it really ends."""
        return list(zip(self.segments, [*(segment.first_step for segment in self.segments[1:]), self.steps]))

    def rate(self, step: int) -> float:
        return float(self.at(step).rates(step, step + 1)[0])

    def document(self, step: int) -> int:
        return self.at(step).document(step)

    def forked(self, step: int, steps: int, lr: float, batch_size: int) -> Schedule:
        kept = (segment for segment in self.segments if segment.first_step < step)
        return Schedule((*kept, Segment(step, steps, lr, batch_size, self.document(step))))
