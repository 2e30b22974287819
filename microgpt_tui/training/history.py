"""The losses of a run so far."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints


class Exam(NamedTuple):
    """How the model did on the held-out documents."""

    step: int
    loss: float
    accuracy: float  # NaN unless the data is a task


@dataclass(frozen=True, eq=False)
class History:
    losses: Floats  # [step - 1]
    sums: Floats  # [step] of the losses so far, so that any mean costs the same
    exams: tuple[Exam, ...]

    @property
    def last_step(self) -> int:
        return len(self.losses)

    def until(self, step: int) -> History:
        return History(self.losses[:step], self.sums[: step + 1], tuple(e for e in self.exams if e.step <= step))

    def exam_at(self, step: int) -> Exam | None:
        """The latest by `step`."""
        return next((exam for exam in reversed(self.exams) if exam.step <= step), None)

    def smoothed(self, steps: Ints, smoothing: float = 1.0) -> Floats:
        """The mean loss of a stretch that ends at each of `steps`. It grows with the step, as change slows down."""
        window = np.ceil(smoothing * np.minimum(steps / 3 + 2, 10 + steps / 10)).clip(1, steps).astype(np.int64)
        return np.asarray((self.sums[steps] - self.sums[steps - window]) / window)

    def smoothed_at(self, step: int, smoothing: float = 1.0) -> float:
        return float(self.smoothed(np.array([step]), smoothing)[0])


class Journal:
    """A history that grows. What it has handed out never changes."""

    def __init__(self, steps: int) -> None:
        self._losses, self._sums = np.empty(steps), np.zeros(steps + 1)
        self.exams: list[Exam] = []
        self.last_step = 0

    def extend(self, losses: Floats) -> None:
        start, self.last_step = self.last_step, self.last_step + len(losses)
        self._losses[start : self.last_step] = self._sums[start + 1 : self.last_step + 1] = losses
        sums = self._sums[start : self.last_step + 1]
        np.cumsum(sums, out=sums)

    def history(self) -> History:
        return History(self._losses[: self.last_step], self._sums[: self.last_step + 1], tuple(self.exams))
