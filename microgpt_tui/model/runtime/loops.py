"""The compiled loops over documents: their losses, their gradient, and training on them."""

import math
from typing import NamedTuple

from ...arrays import Documents, Floats, Ints
from ...engine import phases, random_numbers
from ...engine.cpu import flush_denormals, restore_mode
from ...engine.jit import entry, inline, kernel
from ...engine.lanes import Pointer, address, call, load, splat, total, width
from ...engine.replay import Machine, backward, forward, transpose_weights
from ...engine.rows import log_sum_exp
from ...engine.tape import PADDING
from .steps import DIVERGED, Batches, Updates

TRANSPOSE, GRADIENT, NORM, UPDATE = range(4)  # the phases of a step; only clipping needs the gradient's norm
NOT_TRAINING = -1  # in place of a document's number in the run
WAITING = -1


class Work(NamedTuple):
    """What the threads of a stretch of steps share."""

    board: Ints
    grads: Floats  # [shard, weight], zero between steps
    losses: Floats  # [step, shard] its share of the step's loss
    document_losses: Floats  # [step, document of the batch]
    squares: Floats  # [part of the weights] the sum of their squared gradients


class Slots(NamedTuple):
    """The slots through which the loops talk to the graph."""

    first_token: int
    losses: Ints  # [position]
    logits: Ints  # [position, token]
    until_logits: int  # instructions
    first_readers: Ints  # [position] where a replay for the logits starts after that position's token has changed
    are_cross_entropy: bool  # whether the model's own losses are
    noise: Ints  # the tape's, or no rows if it has none
    seed: int
    scratch: Floats  # [token]


@inline
def _read(machine: Machine, slots: Slots, documents: Documents, document: int, number: int) -> int:
    """Run one document forwards, and return how many tokens it predicts. `number` is its place in the run."""
    start = documents.starts[document]
    length: int = min(len(slots.losses), documents.ends[document] - start)
    for i in range(length + 1):
        machine.values[slots.first_token + i] = documents.tokens[start + i]
    if len(slots.noise):
        is_training = number != NOT_TRAINING
        key = random_numbers.mixed(slots.seed, number if is_training else -1 - start)
        random_numbers.fill(machine.values, slots.noise, length, key, is_training)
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
    batches: Batches,
    first: int,
    weight_grads: Pointer,
    keep: bool,
    document_losses: Floats,
) -> float:
    """Add the share of some documents to a batch's gradient, and write the mean cross-entropy of each.

    Returns their share of the batch's loss.
    """
    documents = batches.documents
    first_document = batches.first_document
    loss = 0.0
    for i in range(len(document_losses)):
        number = NOT_TRAINING if first_document == NOT_TRAINING else first_document + first + i
        length = _read(machine, slots, documents, first + i, number)
        skipped = min(documents.skipped[first + i], length - 1) if len(documents.skipped) else 0
        share = 1 / ((length - skipped) * batches.size)
        whole = 0.0
        for position in range(skipped, length):
            slot = slots.losses[position]
            loss += share * machine.values[slot]
            whole += _cross_entropy(machine, slots, position)
            machine.grads[slot] = share
        document_losses[i] = whole / (length - skipped)
        backward(machine, weight_grads, length, keep)
    return loss


@entry
def prepare(machine: Machine) -> None:
    """Transpose the weights. Call it after they have changed, and before any of the other loops but `train`."""
    transpose_weights(machine, 0, 1)


@entry
def gradient(
    machine: Machine, slots: Slots, batches: Batches, first: int, keep: bool, document_losses: Floats
) -> float:
    """Do what `_gradient` does, into the machine's own `grads`."""
    mode = flush_denormals()
    loss = _gradient(machine, slots, batches, first, address(machine.grads), keep, document_losses)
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
    n_phases = 4 if updates.clip else 3
    while True:
        phase = phases.current(work.board)
        step = phase // n_phases
        kind = phase % n_phases
        if kind == n_phases - 1:
            kind = UPDATE
        if step == len(updates.shared) or (kind >= NORM and _has_diverged(work.losses, step)):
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
            work.losses[step, shard] = _gradient(machine, slots, batches, first, grads, False, losses)
        else:
            n_vectors = updates.state.shape[1] // PADDING
            start = n_vectors * shard // n_shards * PADDING
            stop = n_vectors * (shard + 1) // n_shards * PADDING
            if kind == NORM:
                work.squares[shard] = _squared_gradient(updates, work.grads, start, stop)
            else:
                _update(updates, step, machine.shared, work, start, stop)
        phases.finish(work.board)


@kernel
def _squared_gradient(updates: Updates, grads: Floats, start: int, stop: int) -> float:
    """Sum the squared gradients of those of some weights that are not frozen."""
    at = address(grads)
    result = 0.0
    for i in range(start, stop, width(at)):
        gradient = splat(at, 0.0)
        for shard in range(len(grads)):
            gradient += load(at + shard * grads.shape[1] + i)
        if len(updates.trainable):
            gradient = gradient * load(address(updates.trainable) + i)
        result += total(gradient * gradient)
    return result


@inline
def _update(updates: Updates, step: int, weights: Floats, work: Work, start: int, stop: int) -> None:
    """Update some of the weights from the sum of the shards' gradients, and clear those."""
    scale = 1.0
    if updates.clip:
        square = 0.0
        for part in range(len(work.squares)):
            square += work.squares[part]
        scale = min(1.0, updates.clip / math.sqrt(square))
    n_shards, stride = work.grads.shape
    call(
        updates.kernel,
        address(weights),
        address(work.grads),
        n_shards,
        stride,
        address(updates.state),
        address(updates.trainable),
        len(updates.trainable),
        address(updates.shared) + step * updates.shared.shape[1],
        scale,
        start,
        stop,
    )
    for i in range(max(start, updates.n_weights), stop):  # a rule may make NaN of the padding
        weights[i] = 0.0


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
        length = _read(machine, slots, documents, document, NOT_TRAINING)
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


@entry
def draw_noise(machine: Machine, slots: Slots, key: int) -> None:
    """Fill the noise of all positions, as for a sample."""
    random_numbers.fill(machine.values, slots.noise, len(slots.losses), key, False)
