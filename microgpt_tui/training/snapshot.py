"""A run at one step, frozen. It is all that crosses from the training thread to the others."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from .history import History
from .schedule import Schedule, Segment
from .setup import RunSetup


@dataclass(frozen=True, eq=False)
class State:
    """The weights and Adam's moments after `step` updates."""

    step: int
    weights: Floats
    m: Floats
    v: Floats

    def __post_init__(self) -> None:
        for array in (self.weights, self.m, self.v):
            array.flags.writeable = False

    @property
    def bytes(self) -> int:
        return self.weights.nbytes + self.m.nbytes + self.v.nbytes


@dataclass(frozen=True, eq=False)
class Snapshot:
    setup: RunSetup
    schedule: Schedule
    state: State
    history: History  # as far as the run has ever got, which may be past this step
    keyframes: tuple[State, ...] = ()  # to replay earlier steps from

    @classmethod
    def initial(cls, setup: RunSetup) -> Snapshot:
        settings = setup.settings
        segment = Segment(0, settings.steps, settings.lr, settings.batch_size, first_document=0)
        zeros = np.zeros(len(setup.weights))
        state = State(0, setup.weights, zeros, zeros)
        return cls(setup, Schedule((segment,)), state, History.empty(), keyframes=(state,))

    @property
    def step(self) -> int:
        return self.state.step

    @property
    def done(self) -> bool:
        return self.step == self.schedule.steps
