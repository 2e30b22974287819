"""The story of a run at its milestones, for the History view and the figures alike."""

import functools
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..model.choosing import Choosing
from ..training.history import History
from ..training.run import Run
from ..training.snapshot import Snapshot
from .parameters import Histogram, histogram, weight_limit
from .reading import Reading, read
from .samples import Sample, samples

SAMPLES = 5


class Milestone(NamedTuple):
    step: int
    loss: float  # smoothed; at step 0, NaN
    samples: list[Sample]
    histogram: Histogram
    reading: Reading


class Story(NamedTuple):
    snapshot: Snapshot
    start: Milestone  # step 0
    milestones: list[Milestone]  # those passed so far; the last is the snapshot's own step

    @property
    def early_middle_end(self) -> list[Milestone]:
        steps = milestone_steps(self.snapshot.schedule.steps)
        chosen = {steps[0], steps[len(steps) // 2], self.snapshot.step}
        return [milestone for milestone in self.milestones if milestone.step in chosen]


def milestone_steps(steps: int) -> list[int]:
    """1, 11, 51, 101, 201, 501 and 1000 for a thousand steps, and in proportion for others."""
    return sorted({min(steps, steps * percent // 100 + 1) for percent in (0, 1, 5, 10, 20, 50, 100)})


def story(snapshot: Snapshot, run: Run, word: str, temperature: float, redraws: int = 0, bins: int = 48) -> Story:
    passed = [step for step in milestone_steps(snapshot.schedule.steps) if step < snapshot.step]
    limit = weight_limit(snapshot.state.weights)
    start, *earlier = (_past(run, step, word, temperature, redraws, limit, bins) for step in (0, *passed))
    now = _milestone(snapshot, word, temperature, redraws, limit, bins)
    return Story(snapshot, start, [*earlier, now])


@functools.lru_cache(maxsize=16)
def _past(run: Run, step: int, word: str, temperature: float, redraws: int, limit: float, bins: int) -> Milestone:
    return _milestone(_state_at(run, step), word, temperature, redraws, limit, bins)


@functools.lru_cache(maxsize=8)
def _state_at(run: Run, step: int) -> Snapshot:
    return run.state_at(step)


def _milestone(snapshot: Snapshot, word: str, temperature: float, redraws: int, limit: float, bins: int) -> Milestone:
    loss = snapshot.history.smoothed_at(snapshot.step) if snapshot.step else float("nan")
    written = samples(snapshot, Choosing(temperature), SAMPLES, redraws).items
    return Milestone(snapshot.step, loss, written, histogram(snapshot.state.weights, limit, bins), read(snapshot, word))


def curve(history: History, steps: Ints, smoothing: float = 1.0) -> tuple[Ints, Floats]:
    """The smoothed loss at those of `steps` that have one, and at the newest step."""
    last = history.last_step
    known = np.unique(np.append(steps[(steps >= 1) & (steps < last)], [last] if last else []).astype(np.int64))
    return known, history.smoothed(known, smoothing)
