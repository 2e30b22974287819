"""A recorded model with memory to run in. Importing this loads Numba."""

import functools
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from ..arrays import Documents, Floats, Ints
from ..engine import replay
from ..engine.graph import OUTPUT
from ..engine.tape import Tape
from . import loops, sampling
from .sampling_options import HeadsOff, SamplingOptions

SHARED_FROM = 200_000  # weights times documents in a step
NO_DOCUMENTS = np.empty((1, 0))
_helper = ThreadPoolExecutor(1, "gradients")


class Steps(NamedTuple):
    losses: Floats  # [step]
    document_losses: Floats  # [step, document of the batch] the mean of its tokens' losses
    diverged: bool  # whether the step after these does


class Network:
    """For one thread at a time."""

    def __init__(self, tape: Tape) -> None:
        self.tape = tape
        self._whole = self._machine = replay.machine(tape)
        self._slots = loops.Slots(
            tape.first_input, tape.table(OUTPUT)[:, 0].copy(), tape.table("logits"), tape.instructions_until("logits")
        )
        self._until_logits = self._slots.until_logits
        self._off: HeadsOff = frozenset()
        self.values = self._machine.values
        self.grads = self._machine.grads
        size = tape.graph.n_weights
        self.weights = self.values[:size]
        self.m = replay.aligned(size)
        self.v = replay.aligned(size)

    def switch_off(self, heads: HeadsOff) -> None:
        """Zero the output of these heads, and of no others, in what runs forwards from now on."""
        if heads != self._off:
            tape = self.tape
            for layer, head in sorted(heads):
                tape = tape.silenced(f"layer{layer}.head{head}.out")
            self._machine = self._whole._replace(code=tape.code, runs=tape.runs)
            self._slots = self._slots._replace(until_logits=self._until_logits + len(heads))
            self._off = heads

    def train(self, documents: Documents, first: int, batch: int, step: int, rates: Floats) -> Steps:
        """Go on from `step`, once for each rate, unless the loss diverges first."""
        losses = np.zeros(len(rates))
        document_losses = np.zeros((len(rates), batch))

        def take_steps(part: slice, document_losses: Floats) -> int:
            return loops.train(
                self._whole, self._slots, documents, first, step + part.start, rates[part], self.m, self.v,
                losses[part], document_losses,
            )  # fmt: skip

        if self._worth_sharing(batch):
            taken = 0
            while taken < len(rates):
                losses[taken] = self._batch_gradient(documents, first + taken * batch, document_losses[taken])
                if not take_steps(slice(taken, taken + 1), NO_DOCUMENTS):
                    break
                taken += 1
        else:
            taken = take_steps(slice(0, len(rates)), document_losses)
        diverged = taken < len(rates)
        if diverged:
            self.grads[:] = 0
        return Steps(losses[:taken], document_losses[:taken], diverged)

    def _worth_sharing(self, n_documents: int) -> bool:
        """It follows from the settings, never from the machine, so that a run's numbers do too."""
        return n_documents >= 4 and n_documents * len(self.weights) >= SHARED_FROM

    def gradient(self, documents: Documents, first: int, batch: int) -> float:
        """Add a batch's gradient to the weights' `grads`, on two cores if that pays. Returns its loss."""
        return self._batch_gradient(documents, first, np.empty(batch))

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
        return Network(self.tape)

    def trace(self, documents: Documents, document: int, batch: int) -> float:
        """Leave in `values` and `grads` every node of one document of a batch. Returns its own loss."""
        self.grads[:] = 0
        return self._add_gradient(documents, document, batch, np.empty(1), keep=True) * batch

    def _add_gradient(
        self, documents: Documents, first: int, batch: int, document_losses: Floats, keep: bool = False
    ) -> float:
        return loops.gradient(self._whole, self._slots, documents, first, batch, keep, document_losses)

    def losses(self, documents: Documents) -> Floats:
        """Of every token. Afterwards `values` holds the last document."""
        return self.evaluate(documents, guess=False)[0]

    def evaluate(self, documents: Documents, guess: bool) -> tuple[Floats, Ints]:
        """Each token's loss and, with `guess`, the token that the model found likeliest there."""
        room = documents.starts[-1] - documents.starts[0]
        losses = np.empty(room)
        guesses = np.empty(room if guess else 0, np.int32)
        count = loops.evaluate(self._machine, self._slots, documents, losses, guesses)
        return losses[:count], guesses[:count]

    def evaluate_in_halves(self, documents: Documents, guess: bool) -> tuple[Floats, Ints]:
        """As `evaluate`, on two cores."""
        middle = documents.size // 2
        twin = self._twin
        twin.weights[:] = self.weights
        theirs = _helper.submit(twin.evaluate, documents._replace(starts=documents.starts[middle:]), guess)
        first_losses, first_guesses = self.evaluate(documents._replace(starts=documents.starts[: middle + 1]), guess)
        second_losses, second_guesses = theirs.result()
        return np.concatenate([first_losses, second_losses]), np.concatenate([first_guesses, second_guesses])

    def named(self, name: str, *positions: int) -> Floats:
        return self.values[self.tape.slots(name, *positions)]

    def sample(self, draws: Floats, sampling_options: SamplingOptions, prefix: Sequence[int] = ()) -> Ints:
        """[sample, position] tokens, padded with the end token. `draws` has the same shape, from 0 up to 1."""
        block, size = self._slots.logits.shape
        out = np.full((len(draws), block), size - 1, np.int32)
        out[:, : len(prefix)] = prefix
        if len(draws) and len(prefix) < block:
            start = np.array([size - 1, *prefix], np.int32)
            (temperature, top_k, top_p) = sampling_options
            scratch = replay.aligned(size), np.empty((3, len(draws)), np.int32), np.full(size, -1, np.int32)
            sampling.sample(
                self._machine, self._slots, start, float(temperature), top_k, float(top_p), draws, out, *scratch
            )
        return out

    @staticmethod
    def distribution(logits: Floats, sampling_options: SamplingOptions) -> Floats:
        odds = replay.aligned(len(logits))
        odds[:] = logits
        sampling.distribution(
            odds, float(sampling_options.temperature), sampling_options.top_k, float(sampling_options.top_p)
        )
        return odds

    def warm_up(self) -> None:
        """Compile or load every loop now, so that no key has to wait for one."""
        documents = Documents(np.zeros(2, np.int32), np.arange(2))
        (block, size) = self._slots.logits.shape
        self.train(documents, 0, 1, 0, np.empty(0))
        self.trace(documents, 0, 1)
        self.losses(documents)
        self.sample(np.zeros((1, block)), SamplingOptions(1.0))
        self.distribution(np.zeros(size), SamplingOptions(1.0))
