"""The story of a run at its milestones, for the History view and the figures alike."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..caching import weak_lru_cache
from ..model.sampling_options import SamplingOptions
from ..training.history import History
from ..training.schedule import Schedule
from ..training.setup import RunSetup
from ..training.snapshot import Snapshot, State
from .forward import ForwardPass, forward_pass
from .parameters import Histogram, histogram, weight_limit
from .passages import Passage, passage
from .past import past_states
from .samples import Sample, samples

SAMPLES = 5
PASSAGE_LENGTH = 256


class Milestone(NamedTuple):
    step: int
    loss: float  # It is smoothed, and NaN at step 0.
    histogram: Histogram
    forward: ForwardPass
    samples: Sequence[Sample] = ()  # Only a model of a list writes these.
    passage: Passage | None = None  # Only a model of prose writes this.


class OtherRun(NamedTuple):
    number: int
    label: str
    history: History

    @property
    def title(self) -> str:
        return f"run {self.number}: {self.label}"


class Story(NamedTuple):
    snapshot: Snapshot
    start: Milestone  # This is step 0.
    milestones: list[Milestone]  # These have been passed so far. The last is the snapshot's own step.
    missing: list[int]  # No replay on this machine leads to the milestones at these steps.
    others: tuple[OtherRun, ...] = ()  # These are drawn beside the story's own run.
    label: str = ""  # This says what sets the run apart from the others.

    @property
    def last_step(self) -> int:
        return max([self.snapshot.schedule.steps, *(other.history.last_step for other in self.others)])

    def titled(self, what: str) -> str:
        return f"{what} ({self.label})" if self.label else what

    @property
    def why_missing(self) -> str:
        steps = ", ".join(map(str, self.missing))
        return f"milestones left out, because a replay on this machine differs from the saved losses: {steps}"

    @property
    def early_middle_end(self) -> list[Milestone]:
        steps = milestone_steps(self.snapshot.schedule.steps)
        chosen = {steps[0], steps[len(steps) // 2], self.snapshot.step}
        return [milestone for milestone in self.milestones if milestone.step in chosen]


class _Options(NamedTuple):
    word: str
    temperature: float
    redraws: int
    limit: float  # This and `bins` give the histograms their axis.
    bins: int


def milestone_steps(steps: int) -> list[int]:
    """Choose the milestones: 1, 11, 51, 101, 201, 501 and 1000 for a thousand steps, and others in proportion."""
    return sorted({min(steps, steps * percent // 100 + 1) for percent in (0, 1, 5, 10, 20, 50, 100)})


def tell_story(snapshot: Snapshot, word: str, temperature: float, redraws: int = 0, bins: int = 48) -> Story:
    options = _Options(word, temperature, redraws, weight_limit(snapshot.state.weights), bins)
    passed = [step for step in milestone_steps(snapshot.schedule.steps) if step < snapshot.step]
    states = past_states(snapshot, [0, *passed])
    milestones = []
    for state in [*filter(None, states.values()), snapshot.state]:
        milestone = _milestone(snapshot.setup, snapshot.schedule, state, options)
        if state.step:
            milestone = milestone._replace(loss=snapshot.history.smoothed_at(state.step))
        milestones.append(milestone)
    missing = [step for step, state in states.items() if state is None]
    return Story(snapshot, milestones[0], milestones[1:], missing)


@weak_lru_cache(maxsize=10)
def _milestone(setup: RunSetup, schedule: Schedule, state: State, options: _Options) -> Milestone:
    """Describe the model at one state. The loss is left as NaN, since a state has no history."""
    snapshot = Snapshot(setup, schedule, state, History.empty())
    sampling = SamplingOptions(options.temperature)
    milestone = Milestone(
        step=state.step,
        loss=math.nan,
        histogram=histogram(state.weights, options.limit, options.bins),
        forward=forward_pass(snapshot, options.word),
    )
    if setup.corpus.is_prose:
        return milestone._replace(passage=passage(snapshot, sampling, PASSAGE_LENGTH, options.redraws))
    return milestone._replace(samples=samples(snapshot, sampling, SAMPLES, options.redraws).items)


def curve(history: History, steps: Ints, smoothing: float = 1.0) -> tuple[Ints, Floats]:
    """Return those of `steps` that have a loss, and the newest step, with the smoothed loss at each."""
    last = history.last_step
    wanted = np.append(steps, last)
    known = np.unique(wanted[(wanted >= 1) & (wanted <= last)]).astype(np.int64)
    return known, history.smoothed(known, smoothing)
