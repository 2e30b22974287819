"""One process's sole right to save a run's file and to write its feed."""

from __future__ import annotations

import contextlib
import os
import shutil
import threading
import weakref
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import UserError
from . import feed, holders, locks
from .feed import Activity
from .holders import Holder

if TYPE_CHECKING:
    import filelock

HEARTBEAT_SECONDS = 3.0


class Claim:
    """A run's lock, where locks work, and the record of its holder, which a thread keeps fresh."""

    def __init__(self, path: Path, lock: filelock.BaseFileLock | None, holder: Holder | None) -> None:
        """Start the heartbeat. `holder` is None if no record could be written, so that the lock is all there is."""
        self.path = path
        self._holder = holder
        ended = threading.Event()
        self._end = weakref.finalize(self, _end, path, lock, holder, ended)
        if holder:
            threading.Thread(target=_beat, args=[path, holder, ended], name="heartbeat", daemon=True).start()

    @property
    def is_lost(self) -> bool:
        """Tell whether another process has taken over or removed the run, as one may while this one is silent."""
        return holders.holder_of(self.path) != self._holder

    def release(self) -> None:
        self._end()


def take(
    path: Path,
    is_dashboard: bool = True,
    save: Path | None = None,
    from_silent: bool = False,
    patience: float = locks.PATIENCE_SECONDS,
) -> Claim | None:
    """Claim a run's file, or return None if another process holds it.

    A holder that has fallen silent gives way only if `from_silent` is set.
    """
    try:
        lock = locks.acquire(path, patience)
        if lock is None:
            return None
    except locks.NoLocks:
        lock = None
    activity = holders.recorded_activity(path, is_lock_free=lock is not None)
    if activity and (activity.is_live or (activity is Activity.SILENT and not from_silent)):
        if lock:
            lock.release()
        return None
    shutil.rmtree(feed.folder_of(path), ignore_errors=True)  # The last holder may have left its feed.
    holder = holders.this_process(is_dashboard, save, has_lock=lock is not None)
    try:
        holders.write(path, holder)
    except UserError:
        if lock is None:
            raise
        return Claim(path, lock, holder=None)
    return Claim(path, lock, holder)


def _beat(path: Path, holder: Holder, ended: threading.Event) -> None:
    while not ended.wait(HEARTBEAT_SECONDS):
        if holders.holder_of(path) == holder:
            with contextlib.suppress(OSError):
                os.utime(holders.record_of(path))


def _end(path: Path, lock: filelock.BaseFileLock | None, holder: Holder | None, ended: threading.Event) -> None:
    """Give up a claim. The record goes before the lock, or the holder would seem to have died."""
    ended.set()
    if holder and holders.holder_of(path) == holder:
        shutil.rmtree(feed.folder_of(path), ignore_errors=True)
    if lock:
        lock.release()
