"""A run that can be stepped forwards, wound to any step and forked."""

from __future__ import annotations

import bisect
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Floats
from .exams import exam_steps, examine
from .history import Exam, History, Journal
from .keyframes import BUDGET_BYTES, Keyframes
from .origin import Origin
from .schedule import Schedule, Segment
from .snapshot import Snapshot, State

if TYPE_CHECKING:
    from ..model.network import Network

KEYFRAME_SECONDS = 0.006
SLICE_SECONDS = 0.004


class Run:
    """One thread drives it. `newest` and `state_at` serve the others."""

    def __init__(
        self, origin: Origin, schedule: Schedule | None = None, state: State | None = None,
        history: History | None = None, rewindable: bool = True,
    ) -> None:  # fmt: skip
        """From step 0, or on from a `state` with its `history`."""
        settings, zeros = origin.settings, np.zeros(len(origin.weights))
        self.origin, self.rewindable = origin, rewindable
        self.schedule = schedule or Schedule((Segment(0, settings.steps, settings.lr, settings.batch_size, 0),))
        self.diverges_at: int | None = None  # the step whose loss is out of bounds; it is never reached
        self._start = State(0, origin.weights, zeros, zeros)
        self._given = self._replayed = state or self._start
        self._exam_steps = exam_steps(origin, self.schedule)
        self._journal = Journal(self.schedule.steps)
        if history:
            self._journal.extend(history.losses)
            self._journal.exams += history.exams
        fit = BUDGET_BYTES // (3 * origin.weights.nbytes)
        quick = KEYFRAME_SECONDS / origin.seconds_per_step(self.schedule.segments[-1].batch_size)
        self.keyframes = Keyframes(max(1, int(quick), self.schedule.steps // max(1, fit) + 1))
        self._network = origin.network()
        self.step = _restore(self._network, self._given)
        self._take_exam()
        self.newest = Snapshot(origin, self.schedule, self._given, self._journal.history())

    @property
    def last_step(self) -> int:
        """The furthest that the run can go."""
        return self.schedule.steps if self.diverges_at is None else self.diverges_at - 1

    @property
    def history(self) -> History:
        return self._journal.history()

    def snapshot(self) -> Snapshot:
        if self.step == self.newest.step:
            return self.newest
        snapshot = Snapshot(self.origin, self.schedule, _state(self._network, self.step), self.history)
        if self.step > self.newest.step:
            self.newest = snapshot
        return snapshot

    def approach(self, target: int, seconds: float = SLICE_SECONDS) -> bool:
        """Work for about `seconds` towards `target`, forwards or back. Returns whether there is no further to go."""
        target = max(0, min(target, self.last_step))
        if target < self.step or self.step < self._journal.last_step:
            if self.step == self._journal.last_step:
                self.snapshot()  # so that the furthest state is kept
            nearest = self._nearest(target)
            if not nearest.step <= self.step <= target:
                self.step = _restore(self._network, nearest)
        if self.step < target:
            self._advance(min(target, self.step + self._steps_in(seconds, self.step)))
        return self.step == min(target, self.last_step)

    def seek(self, target: int) -> Snapshot:
        while not self.approach(target, seconds=0.05):
            pass
        return self.snapshot()

    def state_at(self, step: int) -> Snapshot:
        """A step that the run has passed, without moving it."""
        state = self._nearest(step)
        if state.step < step:
            network, diverged = self.origin.network(), False
            at = _restore(network, state)
            while at < step and not diverged:
                losses, diverged = self._train(network, at, step)
                at += len(losses)
            state = self._replayed = _state(network, at)
        return Snapshot(self.origin, self.schedule, state, self.newest.history)

    def fork(self, step: int, steps: int, lr: float, batch_size: int) -> Run:
        """A run that shares this one's past up to `step`, and then goes its own way until `steps`."""
        there = self.seek(step)
        schedule = self.schedule.forked(there.step, steps, lr, batch_size)
        fork = Run(self.origin, schedule, there.state, there.history.until(there.step))
        fork.keyframes = Keyframes(fork.keyframes.spacing, self.keyframes.until(there.step))
        return fork

    def _nearest(self, step: int) -> State:
        kept = [self._start, self._given, self._replayed, self.newest.state, *self.keyframes.until(step)]
        return max((state for state in kept if state.step <= step), key=lambda state: state.step)

    def _steps_in(self, seconds: float, step: int) -> int:
        return max(1, int(seconds / self.origin.seconds_per_step(self.schedule.at(step).batch_size)))

    def _train(self, network: Network, start: int, stop: int) -> tuple[Floats, bool]:
        segment, end = next(span for span in self.schedule.spans() if start < span[1])
        rates = segment.rates(start, min(stop, end))
        return network.train(self.origin.corpus.train, segment.document(start), segment.batch_size, start, rates)

    def _advance(self, stop: int) -> None:
        known, spacing = self._journal.last_step, self.keyframes.spacing
        next_exam = bisect.bisect_right(self._exam_steps, max(self.step, known))
        stop = min([stop, *self._exam_steps[next_exam : next_exam + 1]])
        if self.rewindable:
            stop = min(stop, (self.step // spacing + 1) * spacing)
        losses, diverged = self._train(self._network, self.step, stop)
        self._journal.extend(losses[max(0, known - self.step) :])
        self.step += len(losses)
        if diverged:
            self.diverges_at = self.step + 1
        self._take_exam()
        if self.rewindable and self.step and self.keyframes.wants(self.step):
            self.keyframes.add(_state(self._network, self.step))

    def _take_exam(self) -> None:
        exams = self._journal.exams
        if self.step in self._exam_steps and (not exams or exams[-1].step < self.step):
            exams.append(Exam(self.step, *examine(self._network, self.origin.corpus)))


def divergence_message(step: int) -> str:
    return f"the loss diverged at step {step:,}; try a lower learning rate (--lr)"


def _restore(network: Network, state: State) -> int:
    network.weights[:], network.m[:], network.v[:] = state.weights, state.m, state.v
    return state.step


def _state(network: Network, step: int) -> State:
    return State(step, network.weights.copy(), network.m.copy(), network.v.copy())
