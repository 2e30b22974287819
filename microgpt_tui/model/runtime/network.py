"""A recorded model with memory to run in. Importing this loads Numba."""

import contextlib
import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...arrays import DTYPES, Documents, Flags, Floats, Ints
from ...engine import phases, replay
from ...engine.graph import DRAWS, OUTPUT
from ...engine.replay import Machine
from ...engine.tape import NOISE_KINDS
from ..context_window import window_start
from ..recording.labels import LOGITS, PartsOff
from ..recording.recording import Recording
from ..recording.training_rules import Optimizer, built_in_optimizer
from ..sampling_options import SamplingOptions
from . import compile_ahead, loops, sampling, threads
from .crowding import Crowding
from .optimizer_kernels import Updater, rows_like
from .steps import Batches, Steps, Updates

NO_END = -1
PAUSE_SECONDS = 20e-6
EVALUATION_CHUNK = 10_000_000  # weights times tokens that one thread evaluates at a time


class Runner(NamedTuple):
    """The memory that one thread needs to replay the tape."""

    machine: Machine
    slots: loops.Slots


class Network:
    """A recorded model with weights. One thread uses it at a time, and may call on up to `n_threads` in all."""

    def __init__(self, recording: Recording, precision: int = 64, n_threads: int = 1, seed: int = 0) -> None:
        compile_ahead.start(precision)
        tape = recording.tape
        self.recording = recording
        self.tape = tape
        self._n_threads = n_threads
        self._crowding = Crowding()
        self._whole = replay.machine(tape, DTYPES[precision])
        self._whole_slots = loops.Slots(
            first_token=tape.first_input,
            losses=tape.table(OUTPUT)[:, 0].copy(),
            logits=tape.table(LOGITS),
            until_logits=tape.instructions_until(LOGITS),
            first_readers=tape.first_readers(LOGITS),
            are_cross_entropy=recording.trains_on_cross_entropy,
            noise=tape.noise if any(map(tape.count_of, NOISE_KINDS)) else tape.noise[:0],
            seed=seed % 2**63,
            scratch=replay.aligned(recording.shape.vocab_size),
        )
        self._runners = [Runner(self._whole, self._whole_slots)]
        self._shard_grads: Floats | None = None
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

    def updater(self, optimizer: Optimizer, clip: float = 0.0, frozen: Flags | None = None) -> Updater:
        return Updater(optimizer, self.weights, clip, frozen)

    def _team(self, n_tasks: int) -> list[Runner]:
        """Return a runner for each thread that takes part, with this thread's first."""
        size = min(n_tasks, self._n_threads)
        while len(self._runners) < size:
            machine = replay.machine(self.tape, self.values.dtype, sharing=self._whole)
            scratch = replay.aligned(self.recording.shape.vocab_size)
            self._runners.append(Runner(machine, self._whole_slots._replace(scratch=scratch)))
        return self._runners[:size]

    def train(self, batches: Batches, updates: Updates) -> Steps:
        """Take a step for each of the rates, unless the loss diverges first."""
        count = len(updates.shared)
        n_shards = batches.n_shards
        if self._shard_grads is None or len(self._shard_grads) != n_shards:
            self._shard_grads = rows_like(self.weights, n_shards)
        losses = np.zeros((count, n_shards))
        document_losses = np.zeros((count, batches.size))
        work = loops.Work(phases.board(n_shards), self._shard_grads, losses, document_losses, np.zeros(n_shards))
        team = self._team(1 if self._crowding.is_crowded else n_shards)

        def work_on(member: int) -> int:
            first_choice = n_shards * member // len(team)
            with contextlib.nullcontext() if member else self._crowding.measuring():
                return loops.train(*team[member], batches, updates, work, first_choice)

        def take_part(member: int) -> int:
            while (taken := work_on(member)) == loops.WAITING:
                time.sleep(PAUSE_SECONDS)
            return taken

        threads.invite(take_part, len(team))
        taken = take_part(0)
        if taken < count:
            self._shard_grads = None
        return Steps(losses[:taken].sum(axis=1), work.document_losses[:taken], diverged=taken < count)

    def gradient(self, batch: Documents, first_document: int) -> float:
        """Leave a batch's gradient in the weights' `grads`, and return its loss.

        `first_document` is how many the run has read before it, so that it gets the noise that it has in training.
        """
        return self._backward(self._whole, Batches(batch, batch.size, 1, first_document), range(batch.size), keep=False)

    def backward_pass(self, batch: Documents, first_document: int, member: int) -> float:
        """Leave in `values` and `grads` every node of one member of a batch, and return that member's own loss."""
        batches = Batches(batch, batch.size, 1, first_document)
        return self._backward(self._whole, batches, range(member, member + 1), keep=True) * batch.size

    def backward_pass_at(self, tokens: Ints, position: int) -> None:
        """Leave in `values` every node up to `position`, and in `grads` the gradients of that position's loss alone."""
        document = Documents.single(tokens[: position + 2])._replace(skipped=np.array([position]))
        self._backward(self._machine, Batches(document, 1, 1, loops.NOT_TRAINING), range(1), keep=True)

    def _backward(self, machine: Machine, batches: Batches, members: range, keep: bool) -> float:
        self.grads[:] = 0
        loops.prepare(self._whole)
        return loops.gradient(machine, self._slots, batches, members.start, keep, np.empty(len(members)))

    def losses(self, documents: Documents) -> Floats:
        """Return the cross-entropy of every token. Afterwards `values` holds the last document."""
        loops.prepare(self._whole)
        return self._evaluate(self._runners[0], documents, guess=False)[0]

    def evaluate(self, documents: Documents, guess: bool) -> tuple[Floats, Ints]:
        """Return each token's loss and, with `guess`, the token that the model found likeliest there."""
        loops.prepare(self._whole)
        n_chunks = min(documents.size, 1 + len(self.weights) * int(documents.lengths.sum()) // EVALUATION_CHUNK)
        edges = [documents.size * i // max(1, n_chunks) for i in range(max(1, n_chunks) + 1)]
        team = self._team(max(1, n_chunks))

        def evaluate_chunk(member: int, chunk: int) -> tuple[Floats, Ints]:
            return self._evaluate(team[member], documents.select(slice(edges[chunk], edges[chunk + 1])), guess)

        losses, guesses = zip(*threads.share(evaluate_chunk, len(edges) - 1, len(team)))
        return np.concatenate(losses), np.concatenate(guesses)

    def _evaluate(self, runner: Runner, documents: Documents, guess: bool) -> tuple[Floats, Ints]:
        room = int(documents.lengths.sum())
        losses = np.empty(room)
        guesses = np.empty(room if guess else 0, np.int32)
        machine = runner.machine._replace(code=self._machine.code, runs=self._machine.runs)
        count = loops.evaluate(machine, runner.slots, documents, losses, guesses)
        return losses[:count], guesses[:count]

    def named(self, label: str, *positions: int) -> Floats:
        return self.values[self.tape.slots(label, *positions)]

    def sample(self, draws: Floats, options: SamplingOptions, prefix: Sequence[int] = ()) -> Ints:
        """Return [sample, position] tokens, padded with the end token. `draws` has that shape, from 0 up to 1."""
        loops.prepare(self._whole)
        boundary = self.recording.shape.vocab_size - 1
        return self._sample(np.array([boundary, *prefix], np.int32), boundary, draws, options)

    def write(self, start: Ints, draws: Floats, options: SamplingOptions) -> Ints:
        """Return the tokens of a running text: `start`, and then one for each draw."""
        loops.prepare(self._whole)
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
        if len(draws) > 1 and self.tape.count_of(DRAWS):  # each sample has noise of its own, so none shares a replay
            return np.concatenate([self._sample(start, end, row[None], options) for row in draws])
        if len(self._slots.noise) and draws.size:
            loops.draw_noise(self._machine, self._slots, int(draws[0, -1] * 2**53))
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
        no_updates = self.updater(built_in_optimizer("adam")).updates(0, np.empty(0), 0.0)
        self.train(Batches(documents, size=1, n_shards=1, first_document=0), no_updates)
        self.backward_pass(documents, 0, 0)
        loops.draw_noise(self._whole, self._slots._replace(noise=self.tape.noise), 0)
        self.losses(documents)
        self.sample(np.zeros((1, block_size)), SamplingOptions(1.0))
        self.distribution(np.zeros(vocab_size), SamplingOptions(1.0))


def _as_compiled(options: SamplingOptions) -> tuple[float, int, float]:
    """Give the options the types that were compiled. A whole number for a float would compile the loop again."""
    return float(options.temperature), options.top_k, float(options.top_p)
