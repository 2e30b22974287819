"""The compiled loops that turn logits into probabilities, and random draws into text."""

from ...arrays import Floats, Ints
from ...engine.elementwise import exp
from ...engine.jit import entry, inline, kernel
from ...engine.lanes import Pointer, address, load, store, width
from ...engine.replay import Machine, forward
from ...engine.rows import row_index, row_largest, row_total
from .loops import Slots

NO_SAMPLE = -1  # ends a linked list


@kernel
def _keep_likeliest(probs: Pointer, size: int, goal: float, by_count: bool) -> None:
    """Zero all but the fewest likeliest that reach `goal`, in number or in sum. Ties stay together."""
    # The cut-off lies between two bounds, which close in as in quickselect.
    enough = 0.0  # a cut-off that reaches the goal
    too_high = 2.0  # one that does not
    for i in range(size):
        if enough < probs[i] < too_high:
            reached = 0.0
            for j in range(size):
                weight = 1.0 if by_count else probs[j]
                reached += weight if probs[j] >= probs[i] else 0.0
            # In one assignment, because `if` and `else` would compile to a branch here.
            enough, too_high = (probs[i], too_high) if reached >= goal else (enough, probs[i])
    for i in range(size):
        probs[i] = probs[i] if probs[i] >= enough else 0.0


@inline
def _distribution(probs: Pointer, size: int, temperature: float, top_k: int, top_p: float) -> float:
    """Turn logits into unnormalised probabilities, in place. Returns their sum."""
    peak = row_largest(probs, size)
    if temperature < 1e-300:
        best = row_index(probs, size, peak)
        for i in range(size):
            probs[i] = 1.0 if i == best else 0.0
        return 1.0
    for i in range(0, size, width(probs)):
        scaled = (load(probs + i) - peak) * (1 / temperature)
        store(probs + i, exp(scaled))
    if 0 < top_k < size:
        _keep_likeliest(probs, size, goal=float(top_k), by_count=True)
    if top_p < 1:
        _keep_likeliest(probs, size, goal=top_p * row_total(probs, size), by_count=False)
    return row_total(probs, size)


@entry
def distribution(logits: Floats, temperature: float, top_k: int, top_p: float) -> None:
    """Turn `logits` into probabilities, in place. Temperature 0 is greedy; top-k 0 and top-p 1 keep everything."""
    total = _distribution(address(logits), len(logits), temperature, top_k, top_p)
    for i in range(len(logits)):
        logits[i] /= total


@entry
def sample(
    machine: Machine,
    slots: Slots,
    prefix: Ints,
    end: int,
    temperature: float,
    top_k: int,
    top_p: float,
    draws: Floats,
    out: Ints,
    probs: Floats,
    lists: Ints,
    heads: Ints,
) -> None:
    """Go on from `prefix` once for each row of `draws`, into the rows of `out`, until `end` is drawn.

    Samples that agree so far share one replay: this walks the tree of their prefixes depth first, so the keys and
    values of the earlier positions are always in place.

    The last three arguments are scratch memory, since compiled code allocates nothing: `probs` is [token], `lists`
    is [3, sample], and `heads` is [token] and full of NO_SAMPLE.
    """
    size = len(probs)
    block = out.shape[1]
    count = len(out)
    next_member = lists[0]  # a group of samples that agree so far is a linked list
    stack_groups = lists[1]  # the first member of each group that has yet to go on
    stack_positions = lists[2]  # and where it goes on
    for i in range(count):
        next_member[i] = i + 1 if i + 1 < count else NO_SAMPLE
    for i in range(len(prefix)):
        machine.values[slots.first_token + i] = prefix[i]
    forward(machine, 0, len(prefix) - 1, slots.until_logits)
    stack_groups[0] = 0
    stack_positions[0] = len(prefix) - 1
    top = 1
    while top:
        top -= 1
        member = stack_groups[top]
        position = stack_positions[top]
        first_new = top
        if position >= len(prefix):
            machine.values[slots.first_token + position] = out[member, position - 1]
        forward(machine, slots.first_readers[position], position + 1, slots.until_logits)
        for token in range(size):
            probs[token] = machine.values[slots.logits[position, token]]
        _distribution(address(probs), size, temperature, top_k, top_p)
        for token in range(1, size):
            probs[token] += probs[token - 1]
        while member != NO_SAMPLE:
            point = draws[member, position] * probs[size - 1]
            token = 0
            span = size
            while span > 1:  # a binary search for the first token whose running sum passes the point
                half = span // 2
                token += half if probs[token + half - 1] <= point else 0
                span -= half
            out[member, position] = token
            after = next_member[member]
            if token != end and position + 1 < block:
                if heads[token] == NO_SAMPLE:
                    stack_groups[top] = token  # stands in for the group until that is complete
                    stack_positions[top] = position + 1
                    top += 1
                next_member[member] = heads[token]
                heads[token] = member
            member = after
        for i in range(first_new, top):
            token = stack_groups[i]
            stack_groups[i] = heads[token]
            heads[token] = NO_SAMPLE
