"""The compiled loops over documents: their losses, their gradient, and training on them."""

from typing import NamedTuple

from ...arrays import Documents, Floats, Ints
from ...engine import phases
from ...engine.cpu import flush_denormals, restore_mode
from ...engine.jit import entry, inline, kernel
from ...engine.lanes import Pointer, address
from ...engine.replay import Machine, backward, forward, transpose_weights
from ...engine.rows import log_sum_exp
from ...engine.tape import PADDING
from . import optimizer_kernels
from .steps import DIVERGED, Batches, Updates

TRANSPOSE, GRADIENT, UPDATE = range(3)  # the phases of a step
N_PHASES = 3
WAITING = -1


class Work(NamedTuple):
    """What the threads of a stretch of steps share."""

    board: Ints
    grads: Floats  # [shard, weight], zero between steps
    losses: Floats  # [step, shard] its share of the step's loss
    document_losses: Floats  # [step, document of the batch]


class Slots(NamedTuple):
    """The slots through which the loops talk to the graph."""

    first_token: int
    losses: Ints  # [position]
    logits: Ints  # [position, token]
    until_logits: int  # instructions
    first_readers: Ints  # [position] where a replay for the logits starts after that position's token has changed
    are_cross_entropy: bool  # whether the model's own losses are
    counted_from: int  # the first position whose loss has a gradient
    scratch: Floats  # [token]


@inline
def _read(machine: Machine, slots: Slots, documents: Documents, document: int) -> int:
    """Run one document forwards. Returns how many tokens it predicts."""
    start = documents.starts[document]
    length: int = min(len(slots.losses), documents.ends[document] - start)
    for i in range(length + 1):
        machine.values[slots.first_token + i] = documents.tokens[start + i]
    forward(machine, 0, length, len(machine.code))
    return length


@inline
def _cross_entropy(machine: Machine, slots: Slots, position: int) -> float:
    """Return the cross-entropy of the logits, whatever the model trains on, so that models compare."""
    own: float = machine.values[slots.losses[position]]
    return own if slots.are_cross_entropy else _of_logits(machine.values, slots, position)


@kernel
def _of_logits(values: Floats, slots: Slots, position: int) -> float:
    logits = slots.scratch
    for token in range(len(logits)):
        logits[token] = values[slots.logits[position, token]]
    chosen: float = logits[int(values[slots.first_token + position + 1])]
    return log_sum_exp(address(logits), len(logits)) - chosen


@inline
def _gradient(
    machine: Machine,
    slots: Slots,
    documents: Documents,
    first: int,
    batch: int,
    weight_grads: Pointer,
    keep: bool,
    document_losses: Floats,
) -> float:
    """Add the share of some documents to a batch's gradient, and write the mean cross-entropy of each.

    Returns their share of the batch's loss.
    """
    loss = 0.0
    for i in range(len(document_losses)):
        length = _read(machine, slots, documents, first + i)
        share = 1 / ((length - slots.counted_from) * batch)
        whole = 0.0
        for position in range(slots.counted_from, length):
            slot = slots.losses[position]
            loss += share * machine.values[slot]
            whole += _cross_entropy(machine, slots, position)
            machine.grads[slot] = share
        document_losses[i] = whole / length
        backward(machine, weight_grads, length, keep)
    return loss


@entry
def prepare(machine: Machine) -> None:
    """Transpose the weights. Call it after they have changed, and before any of the other loops but `train`."""
    transpose_weights(machine, 0, 1)


@entry
def gradient(
    machine: Machine, slots: Slots, documents: Documents, first: int, batch: int, keep: bool, document_losses: Floats
) -> float:
    """Do what `_gradient` does, into the machine's own `grads`."""
    mode = flush_denormals()
    loss = _gradient(machine, slots, documents, first, batch, address(machine.grads), keep, document_losses)
    restore_mode(mode)
    return loss


@entry
def train(machine: Machine, slots: Slots, batches: Batches, updates: Updates, work: Work, first_choice: int) -> int:
    """Take a step for each of the rates, with any other threads that are given the same `work`.

    Returns how many were taken before any diverged, or WAITING if it should be called again after a pause.
    """
    mode = flush_denormals()
    outcome = _train(machine, slots, batches, updates, work, first_choice)
    restore_mode(mode)
    return outcome


@inline
def _train(machine: Machine, slots: Slots, batches: Batches, updates: Updates, work: Work, first_choice: int) -> int:
    n_shards = batches.n_shards
    while True:
        phase = phases.current(work.board)
        step = phase // N_PHASES
        kind = phase % N_PHASES
        if step == len(updates.rates) or (kind == UPDATE and _has_diverged(work.losses, step)):
            return step
        shard = phases.take(work.board, phase, first_choice)
        if shard == phases.NONE_FREE:
            if phases.await_end(work.board, phase):
                continue
            return WAITING
        if kind == TRANSPOSE:
            transpose_weights(machine, shard, n_shards)
        elif kind == GRADIENT:
            start = batches.size * shard // n_shards
            stop = batches.size * (shard + 1) // n_shards
            first = step * batches.size + start
            grads = address(work.grads) + shard * work.grads.shape[1]
            losses = work.document_losses[step, start:stop]
            work.losses[step, shard] = _gradient(
                machine, slots, batches.documents, first, batches.size, grads, False, losses
            )
        else:
            n_vectors = updates.state.shape[1] // PADDING
            start = n_vectors * shard // n_shards * PADDING
            stop = n_vectors * (shard + 1) // n_shards * PADDING
            optimizer_kernels.update(updates, step, address(machine.shared), work.grads, start, stop)
        phases.finish(work.board)


@inline
def _has_diverged(losses: Floats, step: int) -> bool:
    loss = 0.0
    for shard in range(losses.shape[1]):
        loss += losses[step, shard]
    return not abs(loss) < DIVERGED


@entry
def evaluate(machine: Machine, slots: Slots, documents: Documents, losses: Floats, guesses: Ints) -> int:
    """Write each token's cross-entropy, and the likeliest token if `guesses` has room. Returns how many there are."""
    mode = flush_denormals()
    done = 0
    for document in range(len(documents.starts)):
        length = _read(machine, slots, documents, document)
        for i in range(length):
            losses[done + i] = _cross_entropy(machine, slots, i)
            if len(guesses):
                best = 0
                for token in range(slots.logits.shape[1]):
                    if machine.values[slots.logits[i, token]] > machine.values[slots.logits[i, best]]:
                        best = token
                guesses[done + i] = best
        done += length
    restore_mode(mode)
    return done
