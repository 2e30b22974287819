"""The losses of a run so far."""

from __future__ import annotations

import bisect
import enum
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints

LOSS, TOKENS = range(2)  # the columns of `totals`


class Evaluation(NamedTuple):
    """How the model did on the held-out documents."""

    step: int
    loss: float  # the mean per token
    accuracy: float = math.nan  # NaN unless the data is a task
    trained_accuracy: float = math.nan  # the same on cases that are trained on
    error: float = math.nan  # the standard error of a task's accuracy, or else of `comparable_loss`
    part_loss: float = math.nan  # on the part that every evaluation reads; the last one of prose reads more

    @property
    def comparable_loss(self) -> float:
        """Return the loss on the cases that every evaluation reads. Checkpoints of version 1 have only one loss."""
        return self.loss if math.isnan(self.part_loss) else self.part_loss


class Measure(enum.Enum):
    """A figure of an `Evaluation`, named by its field."""

    LOSS = "loss"
    ACCURACY = "accuracy"
    TRAINED_ACCURACY = "trained_accuracy"

    def of(self, evaluation: Evaluation) -> float:
        return float(getattr(evaluation, self.value))


class ParentLoss(NamedTuple):
    """The loss per token of a fine-tuned run on its parent's data."""

    step: int
    loss: float


@dataclass(frozen=True, eq=False)
class History:
    losses: Floats  # [step - 1] the mean of the documents' means, as the original prints it
    totals: Floats  # [step, column] so far, of the tokens that compare with held-out ones; any mean costs the same
    evaluations: tuple[Evaluation, ...]
    parent_losses: tuple[ParentLoss, ...] = ()

    @classmethod
    def empty(cls) -> History:
        return cls(np.empty(0), np.zeros((1, 2)), ())

    @property
    def last_step(self) -> int:
        return len(self.losses)

    @property
    def best(self) -> Evaluation | None:
        return best_of(self.evaluations)

    def until(self, step: int) -> History:
        evaluations = tuple(evaluation for evaluation in self.evaluations if evaluation.step <= step)
        parent_losses = tuple(each for each in self.parent_losses if each.step <= step)
        return History(self.losses[:step], self.totals[: step + 1], evaluations, parent_losses)

    def parent_series(self) -> tuple[Ints, Floats]:
        """Return the steps at which the loss on the parent's data is known, and its values there."""
        known = [each for each in self.parent_losses if math.isfinite(each.loss)]
        return np.array([each.step for each in known], np.int64), np.array([each.loss for each in known])

    def evaluation_at(self, step: int) -> Evaluation | None:
        """Return the latest evaluation at or before `step`."""
        return next((evaluation for evaluation in reversed(self.evaluations) if evaluation.step <= step), None)

    def series(self, measure: Measure) -> tuple[Ints, Floats]:
        """Return the steps at which a measure is known, and its values there."""
        steps = np.array([evaluation.step for evaluation in self.evaluations], np.int64)
        values = np.array([measure.of(evaluation) for evaluation in self.evaluations])
        is_known = np.isfinite(values)
        return steps[is_known], values[is_known]

    def smoothed(self, steps: Ints, smoothing: float = 1.0) -> Floats:
        """Return the loss per token of a stretch that ends at each step. The stretch grows as change slows."""
        usual_window = np.minimum(steps / 3 + 2, 10 + steps / 10)
        starts = steps - np.ceil(smoothing * usual_window).clip(1, steps).astype(np.int64)
        tokens = self.totals[:, TOKENS]
        for i in np.flatnonzero(tokens[starts] == tokens[steps]):  # none counts, so reach back to one that does
            starts[i] = max(0, bisect.bisect_left(tokens, tokens[steps[i]]) - 1)
        loss, count = (self.totals[steps] - self.totals[starts]).T
        return np.where(count > 0, loss / count.clip(min=1), self.losses[steps - 1])

    def smoothed_at(self, step: int, smoothing: float = 1.0) -> float:
        return float(self.smoothed(np.array([step]), smoothing)[0])


def best_of(evaluations: Iterable[Evaluation]) -> Evaluation | None:
    """Choose the evaluation with the highest accuracy, if any, and then the lowest loss. Of equals, take the first."""
    finite = (evaluation for evaluation in evaluations if math.isfinite(evaluation.comparable_loss))
    return max(finite, key=_merit, default=None)


def _merit(evaluation: Evaluation) -> tuple[float, float]:
    return 0.0 if math.isnan(evaluation.accuracy) else evaluation.accuracy, -evaluation.comparable_loss


class HistoryRecorder:
    """A history that grows. What it has handed out never changes."""

    def __init__(self, past: History, steps: int) -> None:
        """Start from `past`, with room for `steps` in all."""
        self.last_step = 0
        self._losses = np.empty(steps)
        self._totals = np.zeros((steps + 1, 2))
        self.catch_up(past)

    def catch_up(self, longer: History) -> None:
        """Take over a history that goes on from this one."""
        start = self.last_step
        self.last_step = longer.last_step
        self.evaluations = list(longer.evaluations)
        self.parent_losses = list(longer.parent_losses)
        self._losses[start : self.last_step] = longer.losses[start:]
        self._totals[start + 1 : self.last_step + 1] = longer.totals[start + 1 :]

    def extend(self, losses: Floats, document_losses: Floats, tokens: Ints) -> None:
        """Add steps. The last two arguments are [step, document]: its mean loss, and how many of its tokens count."""
        start = self.last_step
        stop = start + len(losses)
        self._losses[start:stop] = losses
        totals = self._totals[start : stop + 1]
        totals[1:, LOSS] = (document_losses * tokens).sum(axis=1)
        totals[1:, TOKENS] = tokens.sum(axis=1)
        np.cumsum(totals, axis=0, out=totals)
        self.last_step = stop

    def history(self) -> History:
        step = self.last_step
        return History(
            self._losses[:step], self._totals[: step + 1], tuple(self.evaluations), tuple(self.parent_losses)
        )
