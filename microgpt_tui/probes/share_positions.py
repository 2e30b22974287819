"""Find the variables of a model's code that have an item for each letter that a head sees, and whose each item is."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from ..caching import weak_lru_cache
from ..model.lines.cache import lines_of
from ..model.lines.calls import Call, Line
from ..model.recording.labels import Head
from ..model.recording.recording import Recording

ItemPositions = Mapping[tuple[int, int, str], list[int]]
"""The position of each item of a variable, by its line's number, that line's first node, and its name."""


def item_positions(recording: Recording, position: int) -> ItemPositions:
    """Find the variables at a position that have an item for each of a head's shares, or for each letter so far."""
    trace = lines_of(recording, position + 1)
    by_share = _by_share(recording, len(trace.positions))
    found = {}
    for line, head in _with_heads(recording, trace.positions[position]):
        for name, _ in line.inputs + line.outputs + line.labels:
            if head and (head.label, line.number, name) in by_share:
                found[line.number, line.start, name] = head.sight.columns_at(position).tolist()
            elif (line.number, name) in trace.by_position:
                found[line.number, line.start, name] = list(range(position + 1))
    return found


@weak_lru_cache(maxsize=4)
def _by_share(recording: Recording, n_positions: int) -> set[tuple[str, int, str]]:
    """Find each head, line and variable that always has as many items as the head has shares.

    A width may fit by chance, so a variable must fit two different counts, unless it holds the shares themselves.
    """
    counts: defaultdict[tuple[str, int, str], set[int]] = defaultdict(set)
    misfits = set()
    shares = set()
    for position, root in enumerate(lines_of(recording, n_positions).positions):
        for line, head in _with_heads(recording, root):
            if head is None:
                continue
            own = recording.tape.graph.names[head.attention].get(position, np.empty(0, int))
            for name, nodes in line.inputs + line.outputs + line.labels:
                key = head.label, line.number, name
                counts[key].add(len(own))
                if nodes.shape[:1] != own.shape:
                    misfits.add(key)
                elif np.array_equal(nodes, own):
                    shares.add(key)
    return (shares | {key for key, seen in counts.items() if len(seen) > 1}) - misfits


def _with_heads(recording: Recording, call: Call, outer: Head | None = None) -> Iterator[tuple[Line, Head | None]]:
    """Yield every line with the head that it works for, if it works for one."""
    labelling = [(i, head) for i, line in enumerate(call.lines) if (head := _only_head(recording, line))]
    for index, line in enumerate(call.lines):
        # In a loop over heads, the lines up to the label's belong to the next label, and the others to the last.
        ahead = [head for i, head in labelling if i >= index and call.lines[i].number >= line.number]
        behind = [head for i, head in labelling if i < index and call.lines[i].number < line.number]
        head = ahead[0] if ahead else behind[-1] if behind else outer
        yield line, head
        for inner in line.calls:
            yield from _with_heads(recording, inner, head)


def _only_head(recording: Recording, line: Line) -> Head | None:
    """Return the head whose shares a line labels, with its calls, unless there are none or several."""
    lines = [line, *(inner for call in line.calls for _, inner in call.walk())]
    labels = {label for each in lines for label, _ in each.labels}
    heads = [head for head in recording.heads if head.attention in labels] if labels else []
    return heads[0] if len(heads) == 1 else None
