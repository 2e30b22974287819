"""One letter's way through the model's code."""

from typing import NamedTuple

from ..caching import weak_lru_cache
from ..model.lines.cache import lines_of
from ..model.lines.calls import Call, Line, LineTrace
from ..model.recording.recording import Recording
from ..training.snapshot import Snapshot
from .flow import Flow, flow_of
from .letter import Letter, LetterPass, letter_pass
from .share_positions import ItemPositions, item_positions


class Walkthrough(NamedTuple):
    trace: LineTrace
    root: Call  # This is the tree of calls at the letter's position.
    flow: Flow
    numbers: LetterPass
    item_positions: ItemPositions

    def positions_of(self, line: Line, variable: str) -> list[int]:
        """Return the position that each item of a variable belongs to, or nothing if they do not belong to letters."""
        return self.item_positions.get((line.number, line.start, variable), [])


def walkthrough(snapshot: Snapshot, letter: Letter) -> Walkthrough:
    recording = snapshot.setup.recording
    numbers = letter_pass(snapshot, letter)
    trace = lines_of(recording, numbers.position + 1)
    flow, positions = _found_in_lines(recording, numbers.position)
    return Walkthrough(trace, trace.positions[numbers.position], flow, numbers, positions)


@weak_lru_cache(maxsize=16)
def _found_in_lines(recording: Recording, position: int) -> tuple[Flow, ItemPositions]:
    root = lines_of(recording, position + 1).positions[position]
    return flow_of(recording, root), item_positions(recording, position)
