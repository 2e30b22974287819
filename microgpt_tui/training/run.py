"""A run that can be stepped forwards, wound to any step and forked."""

from __future__ import annotations

import bisect
from collections.abc import Callable
from dataclasses import replace

from ..model.runtime.steps import DIVERGED
from ..settings.settings import Choices
from . import overrides
from .best import best_weights
from .evaluation import evaluate, evaluation_steps, mean_loss, steps_to_score
from .history import Evaluation, History, HistoryRecorder, ParentLoss
from .keyframes import BUDGET_BYTES, Keyframes, nearest
from .snapshot import Best, Snapshot
from .trainer import ReplayMismatch, Trainer

KEYFRAME_SECONDS = 0.006
SLICE_SECONDS = 0.004
QUICK_SECONDS = 1.0


class Run:
    """A run with its history and keyframes. One thread owns it, and the others get its snapshots."""

    def __init__(
        self,
        start: Snapshot,
        rewindable: bool = True,
        evaluated_steps: list[int] | None = None,
        n_threads: int | None = None,
    ) -> None:
        """Go on from `start`, and keep its keyframes for good."""
        self.setup = start.setup
        self.schedule = start.schedule
        self.first_step = start.step
        self.diverges_at: int | None = None  # the step whose loss is out of bounds; it is never reached
        self.gaps: list[range] = []  # steps that were taken elsewhere, and that no replay here leads to
        self.keyframes = Keyframes(_keyframe_spacing(start), pinned=[start.state, *start.keyframes])
        self._rewindable = rewindable
        self._best = start.best
        self._called_at: list[int] = []
        self._call: Callable[[Snapshot], object] = lambda _: None
        self._trainer = Trainer(start.setup, start.schedule, start.state, start.setup.network(n_threads))
        self._recorder = HistoryRecorder(start.history, start.schedule.steps)
        self._evaluation_steps = evaluated_steps or evaluation_steps(start.setup, start.schedule)
        self._parent_steps = evaluated_steps or steps_to_score(
            start.setup.parent_documents, start.setup, start.schedule
        )
        self._newest = start.state
        self._unchecked = False  # whether a replay has led to weights that no saved loss has vouched for yet
        self._evaluate_if_due()

    @property
    def step(self) -> int:
        return self._trainer.step

    @property
    def last_step(self) -> int:
        """Return the furthest step that the run can reach."""
        return self.schedule.steps if self.diverges_at is None else self.diverges_at - 1

    @property
    def furthest_step(self) -> int:
        """Return the furthest step that the run has reached so far."""
        return self._recorder.last_step

    @property
    def history(self) -> History:
        return self._recorder.history()

    @property
    def newest(self) -> Snapshot:
        """Return the run at the furthest step of which a snapshot has been taken."""
        return Snapshot(self.setup, self.schedule, self._newest, self.history, self.keyframes.states, self._best)

    @property
    def is_quick_to_repeat(self) -> bool:
        """Tell whether the steps taken here are sooner taken again than found in a file."""
        return self._seconds(self.first_step, self.furthest_step) < QUICK_SECONDS

    @property
    def is_quick_in_all(self) -> bool:
        return self._seconds(0, self.schedule.steps) < QUICK_SECONDS

    def _seconds(self, start: int, stop: int) -> float:
        seconds = 0.0
        for segment, end in self.schedule.spans():
            taken = range(max(segment.first_step, start), min(end, stop))
            seconds += len(taken) * self.setup.seconds_per_step(segment.batch_size)
        return seconds

    def call_at(self, steps: list[int], call: Callable[[Snapshot], object]) -> None:
        """Have `call` called with a snapshot as each of these steps is first reached."""
        self._called_at = steps
        self._call = call

    def catch_up(self, newest: Snapshot) -> None:
        """Take over steps that were taken elsewhere."""
        self.keyframes.pinned = newest.keyframes
        if newest.step > self.furthest_step:
            self._recorder.catch_up(newest.history)
            self.keyframes.add(newest.state)
            self.first_step = newest.step
            self._newest = newest.state
            self._best = newest.best

    def snapshot(self) -> Snapshot:
        if self.step > self._newest.step:
            self._newest = self._trainer.state()
        if self.step == self._newest.step:
            return self.newest
        return replace(self.newest, state=self._trainer.state())

    def evaluation(self) -> Evaluation | None:
        """Evaluate the weights of this very step, or return None if nothing is held out."""
        corpus = self.setup.corpus
        if not corpus.held_out.size:
            return None
        known = self.history.evaluation_at(self.step)
        if known and known.step == self.step:
            return known
        return evaluate(self._trainer.network, corpus, self.step, is_last=self.step == self.schedule.steps)

    def gap_at(self, step: int) -> range | None:
        return next((gap for gap in self.gaps if step in gap), None)

    def approach(self, target: int, seconds: float = SLICE_SECONDS) -> bool:
        """Work for about `seconds` towards `target`, forwards or back. Return whether there is no further to go.

        A target in a gap stands for the step before the gap.
        """
        try:
            return self._approach(self._reachable(target), seconds)
        except ReplayMismatch as mismatch:
            self._add_gap(mismatch.step)
            return False

    def seek(self, target: int) -> Snapshot:
        while not self.approach(target, seconds=0.05):
            pass
        return self.snapshot()

    def fork(self, step: int, changes: Choices) -> Run:
        """Return a run that shares this one's past up to `step`, and then goes its own way."""
        overrides.check_fork(self.setup.recording, self.schedule, step, changes)
        there = self.seek(step)
        schedule = self.schedule.forked(there.step, changes)
        pinned = tuple(state for state in self.keyframes.pinned if state.step < there.step)
        fork = Run(
            Snapshot(self.setup, schedule, there.state, there.history.until(there.step), pinned, best_weights(there))
        )
        shared = [state for state in self.keyframes.states if state.step < there.step]
        fork.keyframes = Keyframes(fork.keyframes.spacing, fork.keyframes.pinned, shared)
        fork.gaps = [gap for gap in self.gaps if gap.stop <= there.step]
        return fork

    def _reachable(self, step: int) -> int:
        step = max(0, min(step, self.last_step))
        gap = self.gap_at(step)
        return gap.start - 1 if gap else step

    def _approach(self, target: int, seconds: float) -> bool:
        if target < self.step or self.step < self._recorder.last_step:
            self._restore_near(target)
        if self.step < target:
            self._advance(min(target, self.step + self._trainer.steps_in(seconds)))
        arrived = self.step == min(target, self.last_step)
        if self._unchecked and (arrived or self.keyframes.wants(self.step)):
            self._trainer.check(self.history.losses)
            self._unchecked = False
        if self._rewindable and self.step and self.keyframes.wants(self.step):
            self.keyframes.add(self._trainer.state())
        return arrived

    def _restore_near(self, target: int) -> None:
        """Restore the latest state before `target`, unless the run stands nearer already."""
        if self.step == self._recorder.last_step:
            self.snapshot()  # so that the furthest state is kept
        state = nearest([self._newest, *self.keyframes.states], target)
        if not state.step <= self.step <= target:
            self._trainer.restore(state)
            self._unchecked = False

    def _advance(self, stop: int) -> None:
        if self._rewindable:
            spacing = self.keyframes.spacing
            stop = min(stop, (self.step // spacing + 1) * spacing)
        if self.step < self._recorder.last_step:
            self._trainer.replay(stop, self.history.losses)
            self._unchecked = self.step < self.first_step  # later steps were taken here, and repeat bit for bit
        else:
            self._train(stop)

    def _train(self, stop: int) -> None:
        for halts in (self._evaluation_steps, self._parent_steps, self._called_at):
            following = bisect.bisect_right(halts, self.step)
            stop = min([stop, *halts[following : following + 1]])
        first_document = self.schedule.document(self.step)
        steps = self._trainer.train(stop)
        tokens = self.setup.corpus.comparable_tokens(first_document, steps.document_losses.size)
        self._recorder.extend(steps.losses, steps.document_losses, tokens.reshape(steps.document_losses.shape))
        if steps.diverged:
            self.diverges_at = self.step + 1
        self._evaluate_if_due()
        if len(steps.losses) and self.step in self._called_at:
            self._call(self.snapshot())

    def _evaluate_if_due(self) -> None:
        """Evaluate the weights if that is due, and check the last ones for divergence."""
        self._measure_parent_if_due()
        evaluations = self._recorder.evaluations
        is_due = self.step in self._evaluation_steps and (not evaluations or evaluations[-1].step < self.step)
        if is_due and (evaluation := self.evaluation()):
            evaluations.append(evaluation)
            if self.history.best is evaluation:
                self._best = Best(self.step, self._trainer.network.weights.copy())
        if self.step == self.schedule.steps:
            losses = [self._trainer.next_loss(), *(evaluation.loss for evaluation in evaluations[-1:])]
            if not all(abs(loss) < DIVERGED for loss in losses):
                self.diverges_at = self.step + 1

    def _measure_parent_if_due(self) -> None:
        documents = self.setup.parent_documents
        losses = self._recorder.parent_losses
        is_due = self.step in self._parent_steps and (not losses or losses[-1].step < self.step)
        if is_due and documents is not None:
            losses.append(ParentLoss(self.step, mean_loss(self._trainer.network, documents)))

    def _add_gap(self, mismatch: int) -> None:
        """Mark as a gap the steps from a mismatch up to the next state that was not replayed."""
        saved = [self._newest, *self.keyframes.pinned]
        start = max(mismatch, nearest(saved, mismatch).step + 1)
        stop = min(state.step for state in saved if state.step > mismatch)
        self.gaps.append(range(start, stop))
        self._trainer.restore(nearest([*saved, *self.keyframes.states], start - 1))
        self._unchecked = False


def _keyframe_spacing(start: Snapshot) -> int:
    """Space the keyframes closely enough for a seek to be instant, if the memory allows."""
    schedule = start.schedule
    instant = int(KEYFRAME_SECONDS / start.setup.seconds_per_step(schedule.segments[-1].batch_size))
    room = max(1, BUDGET_BYTES // start.state.bytes)
    return max(instant, schedule.steps // room + 1)


def divergence_message(step: int, steps: int) -> str:
    if step == 1:
        return "the first loss is out of bounds; lower --init-std, or look for a log or root of a negative number"
    when = f"at step {step:,}" if step <= steps else "with the last step"
    return f"the loss diverged {when}; try a lower learning rate (--lr)"


def gap_message(gap: range) -> str:
    steps = f"Steps {gap.start:,} to {gap[-1]:,}" if len(gap) > 1 else f"Step {gap.start:,}"
    return f"{steps} cannot be shown: replayed here, the losses part from the saved ones, as they may on another CPU."
