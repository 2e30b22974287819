"""Whether other work leaves a thread less than its core.

Then helpers only slow it down: each is stopped in the middle of a task, and the others wait for that task.
"""

import contextlib
import time
from collections.abc import Iterator

WINDOW_SECONDS = 0.1
CROWDED_BELOW = 0.6  # of a core


class Crowding:
    """A measure of how much of a core one thread gets."""

    def __init__(self) -> None:
        self.is_crowded = False
        self._seconds = 0.0
        self._cpu_seconds = 0.0

    @contextlib.contextmanager
    def measuring(self) -> Iterator[None]:
        """Measure the work within, which must never sleep."""
        began = time.perf_counter()
        cpu_began = time.thread_time()
        yield
        self._seconds += time.perf_counter() - began
        self._cpu_seconds += time.thread_time() - cpu_began
        if self._seconds >= WINDOW_SECONDS:
            self.is_crowded = self._cpu_seconds < CROWDED_BELOW * self._seconds
            self._seconds = 0.0
            self._cpu_seconds = 0.0
