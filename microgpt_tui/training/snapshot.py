"""A run at one step, frozen. It is all that crosses from the training thread to the others."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from .history import History
from .schedule import Schedule, Segment
from .setup import RunSetup


@dataclass(frozen=True, eq=False)
class State:
    """The weights and the optimiser's state after `step` updates."""

    step: int
    weights: Floats
    optimizer: Floats  # [array, weight]

    def __post_init__(self) -> None:
        self.weights.flags.writeable = False
        self.optimizer.flags.writeable = False

    @property
    def bytes(self) -> int:
        return self.weights.nbytes + self.optimizer.nbytes


class Best(NamedTuple):
    """The weights at the best evaluation."""

    step: int
    weights: Floats


@dataclass(frozen=True, eq=False)
class Snapshot:
    setup: RunSetup
    schedule: Schedule
    state: State
    history: History  # as far as the run has ever got, which may be past this step
    keyframes: tuple[State, ...] = ()  # to replay earlier steps from
    best: Best | None = None  # of the whole history; None if they are not at hand

    @classmethod
    def initial(cls, setup: RunSetup) -> Snapshot:
        segment = Segment.of(vars(setup.settings))
        schedule = setup.with_own_curve(Schedule((segment,), setup.settings.warmup))
        first_values = np.array([array.initial for array in setup.optimizer.state], setup.initial_weights.dtype)
        state = State(0, setup.initial_weights, np.repeat(first_values[:, None], setup.layout.size, axis=1))
        return cls(setup, schedule, state, History.empty(), keyframes=(state,))

    @property
    def step(self) -> int:
        return self.state.step

    @property
    def done(self) -> bool:
        return self.step == self.schedule.steps
