"""A debugger's steps from line to line. `by` is 1 in the order in which the lines ran, and -1 against it."""

from ....model.lines.calls import Call, Path
from ....probes.flow import FlowRow, Place
from ....probes.walkthrough import Walkthrough

MAX_SIBLINGS = 8  # A line that makes more calls, such as one for each unit, is left after the first.


def first(walk: Walkthrough) -> Path:
    return _onto_spine(walk, (0,), by=1)


def last(walk: Walkthrough) -> Path:
    """Return the path of the line that yields the loss."""
    return (len(walk.root.lines) - 1,)


def over(walk: Walkthrough, path: Path, by: int) -> Path | None:
    """Step to the next line of this call, or out of the call. Return None at the very end."""
    index = path[-1] + by
    if 0 <= index < len(walk.root.call_at(path).lines):
        return _onto_spine(walk, (*path[:-1], index), by)
    if len(path) == 1:
        return None
    outer = path[:-2]
    calls = walk.root.line_at(outer).calls
    sibling = path[-2] + by
    if 0 <= sibling < len(calls) <= MAX_SIBLINGS:
        return (*outer, sibling, _edge(calls[sibling], by))
    return over(walk, outer, by)


def into(walk: Walkthrough, path: Path, by: int) -> Path | None:
    """Step into the line's call that does the most. Return None if the line makes no call."""
    line = walk.root.line_at(path)
    if not line.calls:
        return None
    return (*path, line.largest_call, _edge(line.calls[line.largest_call], by))


def out(path: Path) -> Path:
    return path[:-2] or path


def to_part(walk: Walkthrough, path: Path, current: list[FlowRow], by: int) -> Path:
    """Step to the next row of the diagram that has another line. After the loss, start again at the top."""
    rows = [row for row in walk.flow.rows if row.place is not Place.JOIN]
    stops = sorted({row.path for row in rows} | {last(walk)})
    here = current[0].path if current else path
    later = [stop for stop in stops if stop > here]
    earlier = [stop for stop in stops if stop < here]
    target = (later or stops)[0] if by > 0 else (earlier or stops)[-1]
    row = next((row for row in rows if row.path == target), None)
    if current and row and row.is_attention and current[0].is_attention:
        return _same_line(walk, path, current[0], row)
    return target


def to_layer(walk: Walkthrough, path: Path, current: list[FlowRow], by: int) -> Path:
    """Step to the same place in the next layer. After the last layer, start again at the first."""
    layers: dict[str, list[FlowRow]] = {}
    for row in walk.flow.rows:
        if row.layer:
            layers.setdefault(row.layer, []).append(row)
    if not layers:
        return path
    names = list(layers)
    if not (current and current[0].layer):
        return layers[names[0 if by > 0 else -1]][0].path
    here = current[0]
    index = next(i for i, row in enumerate(layers[here.layer]) if row is here)
    there = layers[names[(names.index(here.layer) + by) % len(names)]]
    return _same_line(walk, path, here, there[min(index, len(there) - 1)])


def _same_line(walk: Walkthrough, path: Path, here: FlowRow, there: FlowRow) -> Path:
    if len(here.region) != len(there.region):
        return there.path
    return walk.root.nearest(there.region + path[len(here.region) :])


def _onto_spine(walk: Walkthrough, path: Path, by: int) -> Path:
    """Enter any call that the diagram draws line by line, so that such a call is never stepped over."""
    for index, call in enumerate(walk.root.line_at(path).calls):
        if (*path, index) in walk.flow.entered:
            return _onto_spine(walk, (*path, index, _edge(call, by)), by)
    return path


def _edge(call: Call, by: int) -> int:
    return 0 if by > 0 else len(call.lines) - 1
