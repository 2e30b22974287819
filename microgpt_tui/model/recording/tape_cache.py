"""Tapes that need not be recorded again: those that a run still uses, and the latest few if they are small."""

import threading
import weakref
from collections.abc import Callable, Hashable

from .source_to_tape import RecordedSource

MAX_RECENT_NODES = 1_000_000  # some 50 MB


class TapeCache:
    def __init__(self) -> None:
        self._alive: weakref.WeakValueDictionary[Hashable, RecordedSource] = weakref.WeakValueDictionary()
        self._recent: list[RecordedSource] = []  # the newest first
        self._lock = threading.Lock()

    def get(self, key: Hashable, record: Callable[[], RecordedSource]) -> RecordedSource:
        recorded = self._alive.get(key) or record()
        with self._lock:
            self._alive[key] = recorded
            # The newest stays whatever its size, since one thread checks a model before another starts its run.
            self._recent = [recorded, *(other for other in self._recent if other is not recorded)]
            while sum(len(other.tape.slot) for other in self._recent[1:]) > MAX_RECENT_NODES:
                self._recent.pop()
        return recorded
