"""One letter's way through the model's code."""

from typing import NamedTuple

from ..caching import weak_lru_cache
from ..model.lines.cache import lines_of
from ..model.lines.calls import Call, LineTrace
from ..model.recording.recording import Recording
from ..training.snapshot import Snapshot
from .flow import Flow, flow_of
from .letter import Letter, LetterPass, letter_pass


class Walkthrough(NamedTuple):
    trace: LineTrace
    root: Call  # This is the tree of calls at the letter's position.
    flow: Flow
    numbers: LetterPass


def walkthrough(snapshot: Snapshot, letter: Letter) -> Walkthrough:
    recording = snapshot.setup.recording
    numbers = letter_pass(snapshot, letter)
    trace = lines_of(recording, numbers.position + 1)
    return Walkthrough(trace, trace.positions[numbers.position], _flow(recording, numbers.position), numbers)


@weak_lru_cache(maxsize=16)
def _flow(recording: Recording, position: int) -> Flow:
    return flow_of(recording, lines_of(recording, position + 1).positions[position])
