"""A recorded model with memory to run in. Importing this loads Numba."""

import functools
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from ..arrays import Documents, Floats, Ints
from ..engine import replay
from ..engine.graph import OUTPUT
from ..engine.tape import Tape
from . import loops, sampling
from .choosing import Choosing, HeadsOff

SHARED_FROM = 200_000  # weights times documents in a step
_helper = ThreadPoolExecutor(1, "gradients")


class Network:
    """For one thread at a time."""

    def __init__(self, tape: Tape) -> None:
        self.tape = tape
        self._whole = self._machine = replay.machine(tape)
        self._ports = loops.Ports(
            tape.first_input, tape.table(OUTPUT)[:, 0].copy(), tape.table("logits"), tape.instructions_until("logits")
        )
        self._until_logits = self._ports.until_logits
        self._off: HeadsOff = frozenset()
        self.values, self.grads = self._machine.values, self._machine.grads
        size = tape.graph.n_weights
        self.weights, self.m, self.v = self.values[:size], replay.aligned(size), replay.aligned(size)

    def switch_off(self, heads: HeadsOff) -> None:
        """Zero the output of these heads, and of no others, in what runs forwards from now on."""
        if heads != self._off:
            tape = self.tape
            for layer, head in sorted(heads):
                tape = tape.silenced(f"layer{layer}.head{head}.out")
            self._machine = self._whole._replace(code=tape.code, runs=tape.runs)
            self._ports = self._ports._replace(until_logits=self._until_logits + len(heads))
            self._off = heads

    def train(self, documents: Documents, first: int, batch: int, step: int, rates: Floats) -> tuple[Floats, bool]:
        """Go on from `step`, once for each rate. Returns the losses, and whether the step after them diverges."""
        losses = np.zeros(len(rates))

        def steps(start: int, stop: int, batch: int) -> int:
            return start + loops.train(
                self._whole, self._ports, *documents, first, batch, step + start, rates[start:stop], self.m, self.v,
                losses[start:stop],
            )  # fmt: skip

        if self._worth_sharing(batch):
            taken = 0
            while taken < len(rates):
                losses[taken] = self.gradient(documents, first + taken * batch, batch)
                if steps(taken, taken + 1, batch=0) == taken:
                    break
                taken += 1
        else:
            taken = steps(0, len(rates), batch)
        if taken < len(rates):
            self.grads[:] = 0
        return losses[:taken], taken < len(rates)

    def _worth_sharing(self, batch: int) -> bool:
        """It follows from the settings, never from the machine, so that a run's numbers do too."""
        return batch >= 4 and batch * len(self.weights) >= SHARED_FROM

    def gradient(self, documents: Documents, first: int, batch: int) -> float:
        """Add a batch's gradient to the weights' `grads`, on two cores if that pays. Returns its loss."""
        if not self._worth_sharing(batch):
            return self._add_gradient(documents, first, batch, batch)
        twin, half, size = self._twin, batch // 2, len(self.weights)

        def other_half() -> float:
            twin.weights[:], twin.grads[:size] = self.weights, 0
            return twin._add_gradient(documents, first + batch - half, half, batch)

        theirs = _helper.submit(other_half)
        loss = self._add_gradient(documents, first, batch - half, batch) + theirs.result()
        self.grads[:size] += twin.grads[:size]
        return loss

    @functools.cached_property
    def _twin(self) -> "Network":
        return Network(self.tape)

    def trace(self, documents: Documents, document: int, batch: int) -> float:
        """Leave in `values` and `grads` every node of one document of a batch. Returns its own loss."""
        self.grads[:] = 0
        return self._add_gradient(documents, document, 1, batch, keep=True) * batch

    def _add_gradient(self, documents: Documents, first: int, count: int, batch: int, keep: bool = False) -> float:
        return loops.gradient(self._whole, self._ports, *documents, first, count, batch, keep)

    def losses(self, documents: Documents) -> Floats:
        """Of every token. Afterwards `values` holds the last document."""
        return self.examine(documents, guess=False)[0]

    def examine(self, documents: Documents, guess: bool) -> tuple[Floats, Ints]:
        """Each token's loss and, with `guess`, the token that the model found likeliest there."""
        losses, guesses = np.empty(len(documents.tokens)), np.empty(len(documents.tokens) * guess, np.int32)
        count = loops.examine(self._machine, self._ports, *documents, losses, guesses)
        return losses[:count], guesses[:count]

    def named(self, name: str, *positions: int) -> Floats:
        return self.values[self.tape.slots(name, *positions)]

    def sample(self, draws: Floats, choosing: Choosing, prefix: Sequence[int] = ()) -> Ints:
        """[sample, position] tokens, padded with the end token. `draws` has the same shape, from 0 up to 1."""
        block, size = self._ports.logits.shape
        out = np.full((len(draws), block), size - 1, np.int32)
        out[:, : len(prefix)] = prefix
        if len(draws) and len(prefix) < block:
            start, (temperature, top_k, top_p) = np.array([size - 1, *prefix], np.int32), choosing
            scratch = replay.aligned(size), np.empty((3, len(draws)), np.int32), np.full(size, -1, np.int32)
            sampling.sample(
                self._machine, self._ports, start, float(temperature), top_k, float(top_p), draws, out, *scratch
            )
        return out

    @staticmethod
    def distribution(logits: Floats, choosing: Choosing) -> Floats:
        odds = replay.aligned(len(logits))
        odds[:] = logits
        sampling.distribution(odds, float(choosing.temperature), choosing.top_k, float(choosing.top_p))
        return odds

    def warm_up(self) -> None:
        """Compile or load every loop now, so that no key has to wait for one."""
        documents, (block, size) = Documents(np.zeros(2, np.int32), np.arange(2)), self._ports.logits.shape
        self.train(documents, 0, 1, 0, np.empty(0))
        self.trace(documents, 0, 1)
        self.losses(documents)
        self.sample(np.zeros((1, block)), Choosing(1.0))
        self.distribution(np.zeros(size), Choosing(1.0))
