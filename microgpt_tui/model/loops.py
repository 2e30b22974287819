"""The compiled loops over documents: their losses, their gradient, and training on them."""

from typing import NamedTuple

from ..arrays import Documents, Floats, Ints
from ..engine.jit import entry, inline, kernel
from ..engine.lanes import address
from ..engine.replay import Machine, backward, forward
from ..engine.rows import log_sum_exp
from . import optimizer_kernels
from .steps import DIVERGED, Batches, Updates


class Slots(NamedTuple):
    """The slots through which the loops talk to the graph."""

    first_token: int
    losses: Ints  # [position]
    logits: Ints  # [position, token]
    until_logits: int  # instructions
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
    """Of the logits, whatever the model trains on, so that models compare."""
    own: float = machine.values[slots.losses[position]]
    return own if slots.are_cross_entropy else _of_logits(machine.values, slots, position)


@kernel
def _of_logits(values: Floats, slots: Slots, position: int) -> float:
    logits = slots.scratch
    for token in range(len(logits)):
        logits[token] = values[slots.logits[position, token]]
    chosen: float = logits[int(values[slots.first_token + position + 1])]
    return log_sum_exp(address(logits), len(logits)) - chosen


def _gradient(
    machine: Machine, slots: Slots, documents: Documents, first: int, batch: int, keep: bool, document_losses: Floats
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
        backward(machine, length, keep)
    return loss


gradient = entry(inline(_gradient))


@entry
def train(
    machine: Machine, slots: Slots, batches: Batches, updates: Updates, losses: Floats, document_losses: Floats
) -> int:
    """Take a step for each of the rates. Returns how many were taken before any diverged.

    `document_losses` is [step, document of the batch]. This adds to the gradients and to `losses`, so with room for no
    documents it only applies what is there already.
    """
    weights = address(machine.values)
    grads = address(machine.grads)
    for i in range(len(updates.rates)):
        first = i * batches.size
        losses[i] += _gradient(machine, slots, batches.documents, first, batches.size, False, document_losses[i])
        if not abs(losses[i]) < DIVERGED:
            return i
        number = updates.step + i + 1
        rate = updates.rates[i]
        optimizer_kernels.update(updates.kernel, weights, grads, updates.state, rate, updates.weight_decay, number)
    return len(updates.rates)


@entry
def evaluate(machine: Machine, slots: Slots, documents: Documents, losses: Floats, guesses: Ints) -> int:
    """Write each token's cross-entropy, and the likeliest token if `guesses` has room. Returns how many there are."""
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
    return done
