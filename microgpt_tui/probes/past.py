"""A run's states at earlier steps, which are found by replaying it."""

from dataclasses import replace

from .. import progress
from ..caching import weak_lru_cache
from ..training.keyframes import nearest
from ..training.schedule import Schedule
from ..training.setup import RunSetup
from ..training.snapshot import Snapshot, State
from ..training.trainer import ReplayMismatch, rewound

QUIET_SECONDS = 0.5


def past_states(snapshot: Snapshot, steps: list[int]) -> dict[int, State | None]:
    """Return the state at each of the rising `steps`, or None for a step that no replay leads to."""
    known = _replayed_states(snapshot.setup, snapshot.schedule)
    at_hand = [snapshot.state, *snapshot.keyframes]
    starts = [max(before, nearest(at_hand, step).step) for before, step in zip([0, *steps], steps)]
    n_steps = sum(step - start for start, step in zip(starts, steps) if step not in known)
    with progress.working("replaying the milestones", QUIET_SECONDS, n_steps) as replay:
        for step in steps:
            if step not in known:
                keyframes = (*snapshot.keyframes, *filter(None, list(known.values())))
                known[step] = _state_at(replace(snapshot, keyframes=keyframes), step, replay)
    return {step: known[step] for step in steps}


def _state_at(snapshot: Snapshot, step: int, replay: progress.Work) -> State | None:
    try:
        return rewound(snapshot, step, replay.advance).state
    except ReplayMismatch:
        return None


@weak_lru_cache(maxsize=2)
def _replayed_states(_setup: RunSetup, _schedule: Schedule) -> dict[int, State | None]:
    """Return the dict in which one run's replayed states are kept."""
    return {}
