"""What the runs of an experiment came to, so far."""

import enum
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..plan import Plan
from ..training.history import Evaluation, Measure
from .significance import MIN_SEEDS, Interval, interval_of_mean


class Verdict(enum.Enum):
    BETTER = "better"
    WORSE = "worse"
    SAME = "the same"
    UNCLEAR = "unclear"


def are_scored_on_answers(plans: Iterable[Plan]) -> bool:
    """Tell whether these plans are compared on their answers alone, as they must be if any learns no questions."""
    return any(plan.settings.answer_only for plan in plans)


class Outcome(NamedTuple):
    """The result of one run."""

    evaluations: tuple[Evaluation, ...]
    diverges_at: int | None
    parent_loss: float | None = None  # on the parent's data, at the end


@dataclass(frozen=True, eq=False)
class Row:
    """One combination of settings, with the outcomes of its runs."""

    label: str
    plan: Plan
    n_weights: int
    outcomes: Mapping[int, Outcome]  # by seed, in the order of the seeds

    @property
    def n_diverged(self) -> int:
        return sum(outcome.diverges_at is not None for outcome in self.outcomes.values())

    def finals(self, measure: Measure) -> dict[int, float]:
        """Return the last figure of each run that did not diverge, by seed."""
        return {seed: measure.of(each.evaluations[-1]) for seed, each in self.outcomes.items() if not each.diverges_at}

    def curves(self, measure: Measure) -> tuple[Ints, Floats]:
        """Return the evaluated steps, and the figures as [run, evaluation] of the runs that did not diverge."""
        runs = [outcome.evaluations for outcome in self.outcomes.values() if not outcome.diverges_at]
        steps = [evaluation.step for evaluation in runs[0]] if runs else []
        return np.array(steps), np.array([[measure.of(evaluation) for evaluation in run] for run in runs])


@dataclass(frozen=True, eq=False)
class Results:
    rows: tuple[Row, ...]
    seeds: range
    held_out_amount: str
    is_task: bool

    @property
    def scores_answers(self) -> bool:
        """Tell whether the loss of every row covers only the answers."""
        return are_scored_on_answers(row.plan for row in self.rows)

    @property
    def n_runs(self) -> int:
        return len(self.rows) * len(self.seeds)

    @property
    def n_finished(self) -> int:
        return sum(len(row.outcomes) for row in self.rows)

    @property
    def has_deviations(self) -> bool:
        return any(len(row.finals(self.judged_by)) > 1 for row in self.rows)

    @property
    def has_intervals(self) -> bool:
        return any(self.difference(row, self.judged_by) for row in self.rows)

    @property
    def judged_by(self) -> Measure:
        return Measure.ACCURACY if self.is_task else Measure.LOSS

    def difference(self, row: Row, measure: Measure) -> Interval | None:
        """Estimate how a row differs from the first, seed by seed.

        Return None if either diverged, or if too few seeds are in both.
        """
        first = self.rows[0]
        if row is first or row.n_diverged or first.n_diverged:
            return None
        theirs = first.finals(measure)
        differences = [value - theirs[seed] for seed, value in row.finals(measure).items() if seed in theirs]
        if len(differences) < MIN_SEEDS:
            return None
        interval = interval_of_mean(differences, n_comparisons=len(self.rows) - 1)
        if measure is Measure.LOSS:
            return interval
        # Two shares differ by 1 at most, so an interval that is cut there holds the truth just as often.
        return interval._replace(low=max(-1.0, interval.low), high=min(1.0, interval.high))

    def verdict(self, row: Row) -> Verdict | None:
        difference = self.difference(row, self.judged_by)
        if difference is None:
            return None
        if difference.low == difference.high == 0:
            return Verdict.SAME
        if difference.low <= 0 <= difference.high:
            return Verdict.UNCLEAR
        is_higher = difference.middle > 0
        higher_is_better = self.judged_by is Measure.ACCURACY
        return Verdict.BETTER if is_higher == higher_is_better else Verdict.WORSE
