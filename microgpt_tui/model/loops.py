"""The compiled loops over documents: training on them, and examining them."""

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
    count: int = min(len(ports.losses), starts[document + 1] - start)
    for i in range(count + 1):
        machine.values[ports.first_token + i] = tokens[start + i]
    forward(machine, 0, count, len(machine.code))
    return count


@inline
def _blame(machine: Machine, ports: Ports, count: int, share: float, keep: bool) -> float:
    """Add the gradient of `share` times the document's mean loss. Returns that loss."""
    loss = 0.0
    for i in range(count):
        loss += machine.values[ports.losses[i]]
        machine.grads[ports.losses[i]] = share / count
    backward(machine, count, keep)
    return loss * share / count


@entry
def train(
    machine: Machine, ports: Ports, tokens: Ints, starts: Ints, document: int, batch: int, step: int,
    rates: Floats, m: Floats, v: Floats, losses: Floats,
) -> int:  # fmt: skip
    """Take a step for each of `rates`, from `document` on. Returns how many were taken before any diverged."""
    for i in range(len(rates)):
        loss = 0.0
        for _ in range(batch):
            document %= len(starts) - 1
            loss += _blame(machine, ports, _read(machine, ports, tokens, starts, document), 1 / batch, False)
            document += 1
        losses[i] = loss
        if not loss < DIVERGED:
            return i
        weights, grads = address(machine.values), address(machine.grads)
        adam.update(weights, grads, address(m), address(v), len(m), rates[i], step + i + 1)
    return len(rates)


@entry
def examine(
    machine: Machine, ports: Ports, tokens: Ints, starts: Ints, documents: Ints, share: float, keep: bool,
    losses: Floats, guesses: Ints,
) -> int:  # fmt: skip
    """Write each token's loss, and the likeliest token if `guesses` has room. With a `share`, add gradients too."""
    done = 0
    for document in documents:
        count = _read(machine, ports, tokens, starts, document)
        for i in range(count):
            losses[done + i] = machine.values[ports.losses[i]]
            if len(guesses):
                best = 0
                for token in range(ports.logits.shape[1]):
                    if machine.values[ports.logits[i, token]] > machine.values[ports.logits[i, best]]:
                        best = token
                guesses[done + i] = best
        done += count
        if share:
            _blame(machine, ports, count, share, keep)
    return done
