"""Work that someone waits for. One thread does it, and any other can tell how far it is, or stop waiting."""

import contextlib
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass


class Cancelled(BaseException):
    """A sign that nobody waits for this work any longer. It is no fault, so handlers of faults let it pass."""


_is_cancelled: ContextVar[Callable[[], bool]] = ContextVar("is_cancelled", default=lambda: False)


@contextlib.contextmanager
def cancelled_when(condition: Callable[[], bool]) -> Iterator[None]:
    """Let long work on this thread end with `Cancelled` once the condition holds."""
    token = _is_cancelled.set(condition)
    try:
        yield
    finally:
        _is_cancelled.reset(token)


def stop_if_cancelled() -> None:
    if _is_cancelled.get()():
        raise Cancelled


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
        stop_if_cancelled()


_under_way: set[Work] = set()


@contextlib.contextmanager
def working(what: str, quiet_seconds: float, total: int | None = None) -> Iterator[Work]:
    """Announce work for as long as it lasts. It is shown only once it has taken `quiet_seconds`."""
    work = Work(what, total, quiet_until=time.monotonic() + quiet_seconds)
    _under_way.add(work)
    try:
        yield work
    finally:
        _under_way.remove(work)


def long_work() -> Work | None:
    """Return the work that has taken long enough to be shown or, of several, the one with most still to do."""
    long = [work for work in _under_way.copy() if work.total != 0 and time.monotonic() >= work.quiet_until]
    return min(long, key=lambda work: work.share, default=None)
