"""A run's states at earlier steps. They take a replay, which any thread can see the progress of."""

import functools
import time
from dataclasses import dataclass, field, replace

from ..training.keyframes import nearest
from ..training.schedule import Schedule
from ..training.setup import RunSetup
from ..training.snapshot import Snapshot, State
from ..training.trainer import ReplayMismatch, rewound

QUIET_SECONDS = 0.5  # a shorter replay is not worth a word


@dataclass(eq=False)
class _Replay:
    total: int  # steps
    done: int = 0
    began: float = field(default_factory=time.monotonic)

    def advance(self, steps: int) -> None:
        self.done += steps


_under_way: set[_Replay] = set()


def replay_progress() -> float | None:
    """From 0 to 1, of a long replay that is under way."""
    long = [each for each in _under_way.copy() if each.total and time.monotonic() - each.began > QUIET_SECONDS]
    return min((each.done / each.total for each in long), default=None)


def past_states(snapshot: Snapshot, steps: list[int]) -> dict[int, State | None]:
    """For rising `steps`. None where no replay leads to one."""
    known = _replayed_states(snapshot.setup, snapshot.schedule)
    at_hand = [snapshot.state, *snapshot.keyframes]
    starts = [max(before, nearest(at_hand, step).step) for before, step in zip([0, *steps], steps)]
    replay = _Replay(total=sum(step - start for start, step in zip(starts, steps) if step not in known))
    _under_way.add(replay)
    try:
        for step in steps:
            if step not in known:
                keyframes = (*snapshot.keyframes, *filter(None, list(known.values())))
                known[step] = _state_at(replace(snapshot, keyframes=keyframes), step, replay)
    finally:
        _under_way.remove(replay)
    return {step: known[step] for step in steps}


def _state_at(snapshot: Snapshot, step: int, replay: _Replay) -> State | None:
    try:
        return rewound(snapshot, step, replay.advance).state
    except ReplayMismatch:
        return None


@functools.lru_cache(maxsize=2)
def _replayed_states(_setup: RunSetup, _schedule: Schedule) -> dict[int, State | None]:
    """A place to keep one run's milestones."""
    return {}
