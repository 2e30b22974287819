"""A recorded model with memory to run in. Importing this loads Numba."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Documents, Floats, Ints
from ..engine import replay
from ..engine.graph import OUTPUT
from ..engine.tape import Tape
from . import loops, sampling
from .choosing import Choosing, HeadsOff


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
        losses = np.empty(len(rates))
        taken = loops.train(self._whole, self._ports, *documents, first, batch, step, rates, self.m, self.v, losses)
        if taken < len(rates):
            self.grads[:] = 0
        return losses[:taken], taken < len(rates)

    def losses(self, documents: Documents) -> Floats:
        """Of every token. Afterwards `values` holds the last document."""
        return self._examine(documents, range(documents.size))[0]

    def losses_and_guesses(self, documents: Documents) -> tuple[Floats, Ints]:
        return self._examine(documents, range(documents.size), guess=True)

    def gradients(self, documents: Documents, chosen: Sequence[int], batch: int) -> Floats:
        """Set `grads` to the share of `chosen` in a batch's gradient; for a single one, of every node."""
        self.grads[:] = 0
        return self._examine(documents, chosen, share=1 / batch)[0]

    def _examine(
        self, documents: Documents, chosen: Sequence[int], share: float = 0.0, guess: bool = False
    ) -> tuple[Floats, Ints]:
        losses = np.empty(len(chosen) * self.tape.graph.n_positions)
        guesses, which = np.empty(len(losses) * guess, np.int32), np.array(chosen, np.int64)
        count = loops.examine(self._machine, self._ports, *documents, which, share, len(which) == 1, losses, guesses)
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
        self.losses(documents)
        self.sample(np.zeros((1, block)), Choosing(1.0))
        self.distribution(np.zeros(size), Choosing(1.0))
