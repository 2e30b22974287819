"""A run at one step, frozen. It is all that crosses from the training thread to the others."""

from dataclasses import dataclass

from ..arrays import Floats
from .history import History
from .origin import Origin
from .schedule import Schedule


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


@dataclass(frozen=True, eq=False)
class Snapshot:
    origin: Origin
    schedule: Schedule
    state: State
    history: History  # as far as the run has ever got, which may be past this step

    @property
    def step(self) -> int:
        return self.state.step

    @property
    def done(self) -> bool:
        return self.step == self.schedule.steps
