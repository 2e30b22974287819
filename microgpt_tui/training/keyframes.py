"""States kept along a run, from which any step can be replayed."""

from collections.abc import Iterable

from .snapshot import State

BUDGET_BYTES = 256_000_000


class Keyframes:
    def __init__(self, spacing: int, pinned: Iterable[State], others: Iterable[State] = ()) -> None:
        """`pinned` states are never dropped, because a replay may not lead to them again."""
        self.spacing = spacing
        self.pinned = tuple(pinned)
        self._budget = BUDGET_BYTES
        self._others = {state.step: state for state in others if state.step}  # no spacing would drop step 0

    @property
    def states(self) -> tuple[State, ...]:
        return (*self.pinned, *self._others.values())

    @property
    def bytes(self) -> int:
        return len(self._others) * self.pinned[0].bytes

    def wants(self, step: int) -> bool:
        return step % self.spacing == 0 and step not in self._others

    def add(self, state: State) -> None:
        self._others[state.step] = state
        self.fit(self._budget)

    def fit(self, budget: int) -> None:
        """Drop every other one until the rest fit."""
        self._budget = budget
        while self.bytes > budget:
            self.spacing *= 2
            self._others = {step: state for step, state in self._others.items() if step % self.spacing == 0}


def nearest(states: Iterable[State], step: int) -> State:
    """The latest by `step`; of equals, the first."""
    return max((state for state in states if state.step <= step), key=lambda state: state.step)
