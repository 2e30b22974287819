"""States kept along a run, from which any step can be replayed."""

from collections.abc import Iterable

from .snapshot import State

BUDGET_BYTES = 256_000_000


class Keyframes:
    """One thread adds them; any may read."""

    def __init__(self, spacing: int, states: Iterable[State] = ()) -> None:
        self.spacing = spacing
        self.budget = BUDGET_BYTES
        self._states = {state.step: state for state in states}

    def wants(self, step: int) -> bool:
        return step % self.spacing == 0 and step not in self._states

    def add(self, state: State) -> None:
        self._states[state.step] = state
        self.fit(self.budget)

    def fit(self, budget: int) -> None:
        """Drop every other one until the rest fit."""
        self.budget = budget
        while self.bytes > budget:
            self.spacing *= 2
            self._states = {step: state for step, state in self._states.items() if step % self.spacing == 0}

    def until(self, step: int) -> list[State]:
        return [state for state in list(self._states.values()) if state.step <= step]

    @property
    def bytes(self) -> int:
        return len(self._states) * 3 * next((state.weights.nbytes for state in self._states.values()), 0)
