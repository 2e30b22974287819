"""What the model's source calls a node."""

from typing import NamedTuple

import numpy as np

from ..caching import weak_lru_cache
from ..model.lines.cache import NoLines, lines_of
from ..model.lines.calls import LOSS, RESULT, Line, Path
from ..model.recording import labels
from ..model.recording.recording import Recording


class SourcePlace(NamedTuple):
    """The place in the model's source at which a node is made."""

    variable: str  # An example is `shares[2]`. It is empty for a step within an expression.
    function: str
    line: int
    code: str  # This is the text of the whole statement.
    part: str  # This names the head or layer that the node belongs to, if any.
    path: Path


@weak_lru_cache(maxsize=4096)
def place_of(recording: Recording, node: int) -> SourcePlace | None:
    position = int(recording.tape.graph.position[node])
    try:
        trace = lines_of(recording, position + 1)
    except NoLines:
        return None
    root = trace.positions[position]
    path = root.path_to(node)
    if path is None:
        return None
    stack = root.stack(path)
    return SourcePlace(
        variable=_variable(stack, node),
        function=root.call_at(path).function,
        line=stack[-1].number,
        code=trace.source.text_of(stack[-1].number),
        part=_part(recording, [root.call_at(path[:length]).lines for length in range(len(path), 0, -2)]),
        path=path,
    )


def _variable(stack: list[Line], node: int) -> str:
    """Return the first name that a node gets. What a function returns is named by its caller, or by a label."""
    for line in reversed(stack):
        for name, nodes in [*line.outputs, *line.labels]:
            places = np.argwhere(nodes == node)
            if len(places) and name not in (RESULT, LOSS):
                return name.rpartition(".")[2] + "".join(f"[{index}]" for index in places[0])
    return ""


def _part(recording: Recording, calls: list[list[Line]]) -> str:
    """Name the head or layer of the innermost call whose labels all belong to one."""
    names = {head.label: head.name for head in recording.heads}
    for lines in calls:
        owners = {labels.layer_of(label) for line in lines for label, _ in line.labels}
        if len(owners) == 1 and (owner := owners.pop()):
            return names.get(owner, owner)
    return ""
