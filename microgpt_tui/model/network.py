"""A recorded model with memory to run in. Importing this loads Numba."""

import functools
import math
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from ..arrays import Documents, Floats, Ints
from ..engine import replay
from ..engine.graph import OUTPUT
from . import loops, sampling
from .context_window import window_start
from .labels import LOGITS, PartsOff
from .optimizers import Optimizer
from .recording import Recording
from .sampling_options import SamplingOptions
from .steps import Batches, Steps, Updates

SHARED_FROM = 200_000  # weights times documents in a step
NO_END = -1
NO_DOCUMENTS = np.empty((1, 0))
_helper = ThreadPoolExecutor(os.cpu_count(), "gradients")  # a thread for each run that trains at the same time


class Network:
    """For one thread at a time."""

    def __init__(self, recording: Recording) -> None:
        tape = recording.tape
        self.recording = recording
        self.tape = tape
        self._whole = replay.machine(tape)
        self._whole_slots = loops.Slots(
            first_token=tape.first_input,
            losses=tape.table(OUTPUT)[:, 0].copy(),
            logits=tape.table(LOGITS),
            until_logits=tape.instructions_until(LOGITS),
            are_cross_entropy=recording.trains_on_cross_entropy,
            counted_from=0,
            scratch=replay.aligned(recording.shape.vocab_size),
        )
        self._machine = self._whole  # these two have the parts switched off
        self._slots = self._whole_slots
        self._off: PartsOff = frozenset()
        self.values = self._whole.values
        self.grads = self._whole.grads
        self.weights = self.values[: tape.graph.n_weights]

    def switch_off(self, parts: PartsOff) -> None:
        """Zero the output of these heads and MLPs, and of no others, in all but training from now on."""
        if parts == self._off:
            return
        tape = self.tape
        for label in sorted(parts):
            tape = tape.silenced(label)
        self._machine = self._whole._replace(code=tape.code, runs=tape.runs)
        self._slots = self._whole_slots._replace(until_logits=tape.instructions_until(LOGITS))
        self._off = parts

    def optimizer_memory(self, optimizer: Optimizer) -> Floats:
        """[array, weight] zeros for its state, with the padding that the kernels need."""
        padded = math.ceil(len(self.weights) / 16) * 16
        return replay.aligned(len(optimizer.state) * padded).reshape(len(optimizer.state), padded)

    def train(self, batches: Batches, updates: Updates) -> Steps:
        """Take a step for each of the rates, unless the loss diverges first."""
        count = len(updates.rates)
        losses = np.zeros(count)
        document_losses = np.zeros((count, batches.size))
        if self._worth_sharing(batches.size):
            taken = 0
            while taken < count:
                first = taken * batches.size
                losses[taken] = self._batch_gradient(batches.documents, first, document_losses[taken])
                update = updates._replace(step=updates.step + taken, rates=updates.rates[taken : taken + 1])
                if not loops.train(self._whole, self._slots, batches, update, losses[taken:], NO_DOCUMENTS):
                    break
                taken += 1
        else:
            taken = loops.train(self._whole, self._slots, batches, updates, losses, document_losses)
        diverged = taken < count
        if diverged:
            self.grads[:] = 0
        return Steps(losses[:taken], document_losses[:taken], diverged)

    def _worth_sharing(self, n_documents: int) -> bool:
        """It follows from the settings, never from the machine, so that a run's numbers do too."""
        return n_documents >= 4 and n_documents * len(self.weights) >= SHARED_FROM

    def gradient(self, batch: Documents) -> float:
        """Add a batch's gradient to the weights' `grads`, on two cores if that pays. Returns its loss."""
        return self._batch_gradient(batch, 0, np.empty(batch.size))

    def _batch_gradient(self, documents: Documents, first: int, document_losses: Floats) -> float:
        batch = len(document_losses)
        if not self._worth_sharing(batch):
            return self._add_gradient(documents, first, batch, document_losses)
        twin = self._twin
        size = len(self.weights)
        middle = batch - batch // 2

        def second_half() -> float:
            twin.weights[:] = self.weights
            twin.grads[:size] = 0
            return twin._add_gradient(documents, first + middle, batch, document_losses[middle:])

        theirs = _helper.submit(second_half)
        loss = self._add_gradient(documents, first, batch, document_losses[:middle]) + theirs.result()
        self.grads[:size] += twin.grads[:size]
        return loss

    @functools.cached_property
    def _twin(self) -> "Network":
        return Network(self.recording)

    def trace(self, batch: Documents, document: int) -> float:
        """Leave in `values` and `grads` every node of one document of a batch. Returns its own loss."""
        self.grads[:] = 0
        return self._add_gradient(batch, document, batch.size, np.empty(1), keep=True) * batch.size

    def trace_position(self, tokens: Ints, position: int) -> None:
        """Leave in `values` every node up to `position`, and in `grads` the gradients of that position's loss alone."""
        self.grads[:] = 0
        document = Documents.single(tokens[: position + 2])
        loops.gradient(self._machine, self._slots._replace(counted_from=position), document, 0, 1, True, np.empty(1))

    def _add_gradient(
        self, documents: Documents, first: int, batch: int, document_losses: Floats, keep: bool = False
    ) -> float:
        return loops.gradient(self._whole, self._slots, documents, first, batch, keep, document_losses)

    def losses(self, documents: Documents) -> Floats:
        """The cross-entropy of every token. Afterwards `values` holds the last document."""
        return self.evaluate(documents, guess=False)[0]

    def evaluate(self, documents: Documents, guess: bool) -> tuple[Floats, Ints]:
        """Each token's loss and, with `guess`, the token that the model found likeliest there."""
        room = int(documents.lengths.sum())
        losses = np.empty(room)
        guesses = np.empty(room if guess else 0, np.int32)
        count = loops.evaluate(self._machine, self._slots, documents, losses, guesses)
        return losses[:count], guesses[:count]

    def evaluate_in_halves(self, documents: Documents, guess: bool) -> tuple[Floats, Ints]:
        """As `evaluate`, on two cores."""
        middle = documents.size // 2
        twin = self._twin
        twin.weights[:] = self.weights
        twin.switch_off(self._off)
        theirs = _helper.submit(twin.evaluate, documents.select(slice(middle, None)), guess)
        first_losses, first_guesses = self.evaluate(documents.select(slice(middle)), guess)
        second_losses, second_guesses = theirs.result()
        return np.concatenate([first_losses, second_losses]), np.concatenate([first_guesses, second_guesses])

    def named(self, label: str, *positions: int) -> Floats:
        return self.values[self.tape.slots(label, *positions)]

    def sample(self, draws: Floats, options: SamplingOptions, prefix: Sequence[int] = ()) -> Ints:
        """[sample, position] tokens, padded with the end token. `draws` has the same shape, from 0 up to 1."""
        boundary = self.recording.shape.vocab_size - 1
        return self._sample(np.array([boundary, *prefix], np.int32), boundary, draws, options)

    def write(self, start: Ints, draws: Floats, options: SamplingOptions) -> Ints:
        """The tokens of a running text: `start`, and then one for each draw."""
        block_size = self.recording.shape.block_size
        tokens = np.concatenate([start, np.empty(len(draws), np.int32)])
        known = len(start)
        while known < len(tokens):
            first = window_start(known - 1, block_size)
            position = known - 1 - first
            stop = min(block_size, len(tokens) - 1 - first)
            window_draws = np.zeros((1, stop))
            window_draws[0, position:] = draws[known - len(start) :][: stop - position]
            [written] = self._sample(tokens[first:known], NO_END, window_draws, options)
            tokens[known : first + stop + 1] = written[position:]
            known = first + stop + 1
        return tokens

    def _sample(self, start: Ints, end: int, draws: Floats, options: SamplingOptions) -> Ints:
        vocab_size = self.recording.shape.vocab_size
        out = np.full(draws.shape, end, np.int32)
        out[:, : len(start) - 1] = start[1:]
        if len(draws) and len(start) <= draws.shape[1]:
            odds = replay.aligned(vocab_size)
            lists = np.empty((3, len(draws)), np.int32)
            heads = np.full(vocab_size, -1, np.int32)
            compiled = _as_compiled(options)
            sampling.sample(self._machine, self._slots, start, end, *compiled, draws, out, odds, lists, heads)
        return out

    @staticmethod
    def distribution(logits: Floats, options: SamplingOptions) -> Floats:
        odds = replay.aligned(len(logits))
        odds[:] = logits
        sampling.distribution(odds, *_as_compiled(options))
        return odds

    def warm_up(self) -> None:
        """Compile or load every loop now, so that no key has to wait for one."""
        documents = Documents.single(np.zeros(2, np.int32))
        block_size, vocab_size = self._slots.logits.shape
        no_updates = Updates(kernel=0, state=np.empty((0, 0)), step=0, rates=np.empty(0), weight_decay=0.0)
        self.train(Batches(documents, size=1), no_updates)
        self.trace(documents, 0)
        self.losses(documents)
        self.sample(np.zeros((1, block_size)), SamplingOptions(1.0))
        self.distribution(np.zeros(vocab_size), SamplingOptions(1.0))


def _as_compiled(options: SamplingOptions) -> tuple[float, int, float]:
    """A whole number in place of a float would compile the loop again."""
    return float(options.temperature), options.top_k, float(options.top_p)
