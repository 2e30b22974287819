"""States kept along a run, from which any step can be replayed."""

from collections.abc import Iterable

from .snapshot import State

BUDGET_BYTES = 256_000_000


class Keyframes:
    def __init__(self, spacing: int, pinned: Iterable[State], others: Iterable[State] = ()) -> None:
        """Keep the `pinned` states for good, because a replay may not lead to them again."""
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
        """Widen the spacing until the states that it leaves fit the budget."""
        self._budget = budget
        if self.bytes > budget:
            self._thin()
        while self.bytes > budget:
            self.spacing *= 2
            self._thin()

    def _thin(self) -> None:
        """Keep the first state in each stretch of the spacing. Those of a watched run come at any step."""
        firsts: dict[int, State] = {}
        for step in sorted(self._others):
            if step >= self.spacing:  # The first stretch has the state of step 0.
                firsts.setdefault(step // self.spacing, self._others[step])
        self._others = {state.step: state for state in firsts.values()}


def nearest(states: Iterable[State], step: int) -> State:
    """Return the latest state at or before `step`. Of equals, take the first."""
    return max((state for state in states if state.step <= step), key=lambda state: state.step)
