"""When to write a run's progress: not too often, and never for more than a share of the time."""

import contextlib
import time
from collections.abc import Iterator


class Throttle:
    def __init__(self, seconds: float, share_of_time: float, first_after: float) -> None:
        self._seconds = seconds
        self._share_of_time = share_of_time
        self._interval = first_after
        self._waiting_since: float | None = None

    def seconds_until_due(self) -> float:
        """Return how long the next write can wait. The interval starts at the first call after a write."""
        now = time.monotonic()
        if self._waiting_since is None:
            self._waiting_since = now
        return max(0.0, self._waiting_since + self._interval - now)

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        began = time.monotonic()
        try:
            yield
        finally:
            self._interval = max(self._seconds, (time.monotonic() - began) / self._share_of_time)
            self._waiting_since = None
