"""Work that someone waits for. One thread does it, and any other can tell how far it is."""

import contextlib
import time
from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(eq=False)
class Work:
    what: str
    total: int | None  # None where that is not known
    quiet_until: float
    done: int = 0

    @property
    def share(self) -> float:
        return self.done / self.total if self.total else 0.0

    @property
    def text(self) -> str:
        return f"{self.what}… {self.share:.0%}" if self.total else f"{self.what}…"

    def advance(self, by: int) -> None:
        self.done += by


_under_way: set[Work] = set()


@contextlib.contextmanager
def working(what: str, quiet_seconds: float, total: int | None = None) -> Iterator[Work]:
    """Work that ends within `quiet_seconds` is not worth a word."""
    work = Work(what, total, quiet_until=time.monotonic() + quiet_seconds)
    _under_way.add(work)
    try:
        yield work
    finally:
        _under_way.remove(work)


def long_work() -> Work | None:
    """Of several, the one with most still to do."""
    long = [work for work in _under_way.copy() if work.total != 0 and time.monotonic() >= work.quiet_until]
    return min(long, key=lambda work: work.share, default=None)
