"""The compiled loops over documents: their losses, their gradient, and training on them."""

from typing import NamedTuple

from ..arrays import Floats, Ints
from ..engine.jit import entry, inline
from ..engine.lanes import address
from ..engine.replay import Machine, backward, forward
from . import adam

DIVERGED = 745.0  # beyond this loss a probability is 0 in float64, and the original stops at log(0)


class Ports(NamedTuple):
    """The slots through which the loops talk to the graph."""

    first_token: int
    losses: Ints  # [position]
    logits: Ints  # [position, token]
    until_logits: int  # instructions


@inline
def _read(machine: Machine, ports: Ports, tokens: Ints, starts: Ints, document: int) -> int:
    """Run one document forwards. Returns how many tokens it predicts."""
    start = starts[document]
    length: int = min(len(ports.losses), starts[document + 1] - start)
    for i in range(length + 1):
        machine.values[ports.first_token + i] = tokens[start + i]
    forward(machine, 0, length, len(machine.code))
    return length


def _gradient(
    machine: Machine, ports: Ports, tokens: Ints, starts: Ints, first: int, count: int, batch: int, keep: bool
) -> float:
    """Add the share of `count` documents to a batch's gradient. Returns their share of its loss."""
    loss = 0.0
    for document in range(first, first + count):
        length = _read(machine, ports, tokens, starts, document % (len(starts) - 1))
        share = 1 / (length * batch)
        for i in range(length):
            loss += share * machine.values[ports.losses[i]]
            machine.grads[ports.losses[i]] = share
        backward(machine, length, keep)
    return loss


gradient = entry(inline(_gradient))


@entry
def train(
    machine: Machine, ports: Ports, tokens: Ints, starts: Ints, first: int, batch: int, step: int, rates: Floats,
    m: Floats, v: Floats, losses: Floats,
) -> int:  # fmt: skip
    """Take a step for each of `rates`. Returns how many were taken before any diverged.

    It adds to the gradients and to `losses`, so with a batch of 0 it only applies what is there already.
    """
    for i in range(len(rates)):
        losses[i] += _gradient(machine, ports, tokens, starts, first + i * batch, batch, batch, False)
        if not losses[i] < DIVERGED:
            return i
        weights, grads = address(machine.values), address(machine.grads)
        adam.update(weights, grads, address(m), address(v), len(m), rates[i], step + i + 1)
    return len(rates)


@entry
def examine(machine: Machine, ports: Ports, tokens: Ints, starts: Ints, losses: Floats, guesses: Ints) -> int:
    """Write each token's loss, and the likeliest token if `guesses` has room. Returns how many there are."""
    done = 0
    for document in range(len(starts) - 1):
        length = _read(machine, ports, tokens, starts, document)
        for i in range(length):
            losses[done + i] = machine.values[ports.losses[i]]
            if len(guesses):
                best = 0
                for token in range(ports.logits.shape[1]):
                    if machine.values[ports.logits[i, token]] > machine.values[ports.logits[i, best]]:
                        best = token
                guesses[done + i] = best
        done += length
    return done
