"""Take a schedule's steps from any state, and check them against the losses that the run had."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Floats
from ..model.runtime.steps import Batches, Steps
from .keyframes import nearest
from .schedule import Schedule
from .setup import RunSetup
from .snapshot import Snapshot, State

if TYPE_CHECKING:
    from ..model.runtime.network import Network

# Of a loss, by precision. Another CPU rounds differently, and training amplifies that.
TOLERANCES = {64: 1e-8, 32: 1e-4}
REPLAY_SLICE_SECONDS = 0.05


class ReplayMismatch(Exception):
    """A replay's weights are not those that the run had, from `step` on."""

    def __init__(self, step: int) -> None:
        super().__init__(step)
        self.step = step


class Trainer:
    """A network and its optimiser at one step of a schedule. One thread uses it at a time."""

    def __init__(self, setup: RunSetup, schedule: Schedule, state: State, network: Network | None = None) -> None:
        self.setup = setup
        self.schedule = schedule
        self.network = network or setup.network()
        self._updater = self.network.updater(setup.optimizer, setup.settings.clip, setup.frozen)
        self._measured_seconds: dict[int, float] = {}  # of a step, by the size of its batch
        self.restore(state)

    def restore(self, state: State) -> None:
        self.step = state.step
        self.network.weights[:] = state.weights
        self._updater.state[:] = state.optimizer

    def state(self) -> State:
        return State(self.step, self.network.weights.copy(), self._updater.state.copy())

    def steps_in(self, seconds: float) -> int:
        """Count the steps that fit a time. Slicing changes no number, so this may go by the clock."""
        batch_size = self.schedule.at(self.step).batch_size
        return max(1, int(seconds / self._measured_seconds.get(batch_size, self.setup.seconds_per_step(batch_size))))

    def train(self, stop: int) -> Steps:
        """Take steps towards `stop`, but no further than the end of this segment of the schedule."""
        start = self.step
        segment, end = next((segment, end) for segment, end in self.schedule.spans() if start < end)
        rates = self.schedule.rates(start, min(stop, end))
        first_document = segment.document(start)
        documents = self.setup.corpus.training_documents(first_document, len(rates) * segment.batch_size)
        batches = Batches(documents, segment.batch_size, self.setup.n_shards(segment.batch_size), first_document)
        updates = self._updater.updates(start, rates, segment.weight_decay)
        began = time.perf_counter()
        steps = self.network.train(batches, updates)
        if not steps.diverged:
            self._measured_seconds[segment.batch_size] = (time.perf_counter() - began) / len(rates)
        self.step += len(steps.losses)
        return steps

    def next_loss(self) -> float:
        """Return the loss of the next batch, without an update."""
        batch_size = self.schedule.at(self.step).batch_size
        first_document = self.schedule.document(self.step)
        return self.network.gradient(self.setup.corpus.training_documents(first_document, batch_size), first_document)

    def replay(self, stop: int, known_losses: Floats) -> None:
        """Take steps that the run has taken before, and raise `ReplayMismatch` if their losses differ."""
        start = self.step
        steps = self.train(stop)
        self._compare(start, steps.losses, known_losses)
        if steps.diverged:
            raise ReplayMismatch(self.step)

    def check(self, known_losses: Floats) -> None:
        """Check the present weights by their next loss.

        A replay's losses vouch only for the weights before each step.
        """
        self._compare(self.step, np.array([self.next_loss()]), known_losses)

    def _compare(self, start: int, losses: Floats, known_losses: Floats) -> None:
        errors = np.abs(losses - known_losses[start : start + len(losses)])
        agrees = errors <= TOLERANCES[self.setup.settings.precision]
        if not agrees.all():
            raise ReplayMismatch(start + int(agrees.argmin()))


def rewound(snapshot: Snapshot, step: int, report: Callable[[int], object] = lambda _: None) -> Snapshot:
    """Return the same run at a step that it has passed, or raise `ReplayMismatch` if no replay leads there.

    `report` is told how many steps each slice has replayed.
    """
    state = nearest([snapshot.state, *snapshot.keyframes], step)
    if state.step < step:
        trainer = Trainer(snapshot.setup, snapshot.schedule, state)
        while trainer.step < step:
            start = trainer.step
            trainer.replay(min(step, start + trainer.steps_in(REPLAY_SLICE_SECONDS)), snapshot.history.losses)
            report(trainer.step - start)
        trainer.check(snapshot.history.losses)
        state = trainer.state()
    return replace(snapshot, state=state)
