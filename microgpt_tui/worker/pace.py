"""The pace at which the dashboard plays a run."""

import math
from collections import deque

# A pace is a number of steps a second, or one of these two.
AUTOMATIC = 0.0
UNLIMITED = math.inf

AUTOMATIC_SECONDS = 30
TICK_SECONDS = 0.01  # Steps that fall due within this time are taken together.
CATCH_UP_SECONDS = 0.5
PACES: list[float] = [base * 10**power for power in range(5) for base in (1, 2, 5)]


def steps_per_second(pace: float, step: int, steps: int) -> float:
    """Return the speed that a pace asks for at this step.

    At the automatic pace a run speeds up evenly from a standstill, because the first steps change most.
    """
    return pace or max(1.0, 2 * math.sqrt(steps * (step + 0.5)) / AUTOMATIC_SECONDS)


def seconds_left(pace: float, step: int, steps: int, measured: float) -> float:
    """Estimate the time left: by the automatic pace while that holds the run back, else by measured speed."""
    if pace == AUTOMATIC and measured > 0.7 * steps_per_second(pace, step, steps):
        return min(steps - step, AUTOMATIC_SECONDS * (1 - math.sqrt(step / steps)))
    return (steps - step) / measured


class Pacer:
    """A clock that says when steps are due, and measures how fast they come."""

    def __init__(self, pace: float) -> None:
        self.pace = pace
        self.due = 0.0
        self._recent: deque[tuple[float, int]] = deque()

    def restart(self, now: float) -> None:
        self.due = now
        self._recent.clear()

    def steps_due(self, now: float, step: int, steps: int) -> int:
        if now < self.due:
            return 0
        behind = steps_per_second(self.pace, step, steps) * (now - self.due + TICK_SECONDS)
        return max(1, int(min(steps, behind)))

    def took(self, now: float, count: int, step: int, steps: int) -> None:
        self.due = max(self.due, now - CATCH_UP_SECONDS) + count / steps_per_second(self.pace, step, steps)

    def speed(self, now: float, step: int) -> float:
        """Measure the recent steps a second. The result is 0 until there is enough to go on."""
        self._recent.append((now, step))
        while len(self._recent) > 2 and now - self._recent[1][0] > 1.5:
            self._recent.popleft()
        then, earlier = self._recent[0]
        return (step - earlier) / (now - then) if now - then > 0.2 else 0.0


def faster(current: float) -> float:
    return next((pace for pace in PACES if pace > current * 1.2), UNLIMITED)


def slower(current: float) -> float:
    return next((pace for pace in reversed(PACES) if pace < current / 1.2), PACES[0])
