"""How fast a watched run goes."""

import math

AUTOMATIC, UNLIMITED = 0.0, math.inf  # any other pace is steps a second
AUTOMATIC_SECONDS = 30
LADDER: list[float] = [base * 10**power for power in range(5) for base in (1, 2, 5)]


def steps_per_second(pace: float, step: int, steps: int) -> float:
    """Left to itself, a run speeds up evenly from a standstill, because the first steps change most."""
    return pace or max(1.0, 2 * math.sqrt(steps * (step + 0.5)) / AUTOMATIC_SECONDS)


def seconds_left(pace: float, step: int, steps: int, measured: float) -> float:
    if pace == AUTOMATIC and measured > 0.7 * steps_per_second(pace, step, steps):
        return AUTOMATIC_SECONDS * (1 - math.sqrt(step / steps)) if steps > 225 else (steps - step) / measured
    return (steps - step) / measured


def faster(now: float) -> float:
    return next((pace for pace in LADDER if pace > now * 1.2), UNLIMITED)


def slower(now: float) -> float:
    return next((pace for pace in reversed(LADDER) if pace < now / 1.2), LADDER[0])
