"""The compiled loops that turn logits into probabilities, and random draws into text."""

from ..arrays import Floats, Ints
from ..engine.elementwise import exp
from ..engine.jit import entry, inline, kernel
from ..engine.lanes import Pointer, address, load, store
from ..engine.replay import Machine, forward
from ..engine.rows import row_index, row_largest, row_total
from .loops import Slots

NOBODY = -1


@kernel
def _keep_likeliest(odds: Pointer, size: int, goal: float, by_count: bool) -> None:
    """Zero all but the fewest likeliest that reach `goal`, in number or in sum. Ties stay together."""
    enough = 0.0
    too_high = 2.0  # bounds on the cut-off, closed in as in quickselect
    for i in range(size):
        if enough < odds[i] < too_high:
            reached = 0.0
            for j in range(size):
                reached += (1.0 if by_count else odds[j]) if odds[j] >= odds[i] else 0.0
            enough, too_high = (odds[i], too_high) if reached >= goal else (enough, odds[i])
    for i in range(size):
        odds[i] = odds[i] if odds[i] >= enough else 0.0


@inline
def _distribution(odds: Pointer, size: int, temperature: float, top_k: int, top_p: float) -> float:
    peak = row_largest(odds, size)
    if temperature < 1e-300:
        best = row_index(odds, size, peak)
        for i in range(size):
            odds[i] = i == best
        return 1.0
    for i in range(0, size, 4):
        store(odds + i, exp((load(odds + i) - peak) * (1 / temperature)))
    if 0 < top_k < size:
        _keep_likeliest(odds, size, float(top_k), True)
    if top_p < 1:
        _keep_likeliest(odds, size, top_p * row_total(odds, size), False)
    return row_total(odds, size)


@entry
def distribution(logits: Floats, temperature: float, top_k: int, top_p: float) -> None:
    """Turn `logits` into probabilities, in place. Temperature 0 is greedy; top-k 0 and top-p 1 keep everything."""
    whole = _distribution(address(logits), len(logits), temperature, top_k, top_p)
    for i in range(len(logits)):
        logits[i] /= whole


@entry
def sample(
    machine: Machine, slots: Slots, prefix: Ints, temperature: float, top_k: int, top_p: float, draws: Floats,
    out: Ints, odds: Floats, lists: Ints, heads: Ints,
) -> None:  # fmt: skip
    """Go on from `prefix` once for each row of `draws`, into the rows of `out`, which start full of end tokens.

    Samples that agree so far share one replay: this walks the tree of their prefixes depth first, so the keys and
    values of the earlier positions are always in place.
    """
    size = len(odds)
    block = out.shape[1]
    count = len(out)
    following = lists[0]
    waiting = lists[1]
    positions = lists[2]  # a group of samples is a linked list
    for i in range(count):
        following[i] = i + 1 if i + 1 < count else NOBODY
    for i in range(len(prefix)):
        machine.values[slots.first_token + i] = prefix[i]
    forward(machine, 0, len(prefix) - 1, slots.until_logits)
    waiting[0] = 0
    positions[0] = len(prefix) - 1
    top = 1
    while top:
        top -= 1
        member = waiting[top]
        position = positions[top]
        first_new = top
        if position >= len(prefix):
            machine.values[slots.first_token + position] = out[member, position - 1]
        forward(machine, position, position + 1, slots.until_logits)
        for token in range(size):
            odds[token] = machine.values[slots.logits[position, token]]
        _distribution(address(odds), size, temperature, top_k, top_p)
        for token in range(1, size):
            odds[token] += odds[token - 1]
        while member != NOBODY:
            point = draws[member, position] * odds[size - 1]
            token = 0
            span = size
            while span > 1:  # the first token whose running sum passes the point
                token += span // 2 if odds[token + span // 2 - 1] <= point else 0
                span -= span // 2
            out[member, position] = token
            after = following[member]
            if token != size - 1 and position + 1 < block:
                if heads[token] == NOBODY:
                    waiting[top] = token
                    positions[top] = position + 1
                    top += 1
                following[member] = heads[token]
                heads[token] = member
            member = after
        for i in range(first_new, top):
            token = waiting[i]
            waiting[i] = heads[token]
            heads[token] = NOBODY
