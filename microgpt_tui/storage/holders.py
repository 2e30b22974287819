"""The record of which process holds a run, and whether that process still lives.

A lock alone cannot tell: some file systems have none, and some keep each host's locks to that host. So the holder also
leaves a record, and touches it every few seconds. Silence proves no death, since a process may only be suspended.
"""

import contextlib
import json
import os
import socket
import time
from pathlib import Path
from typing import NamedTuple

from .. import files
from ..errors import UserError
from . import feed, locks, saves
from .feed import Activity

RECORD = "holder.json"
SILENT_AFTER = 30.0  # seconds
START_TOLERANCE = 1.0  # seconds


class Holder(NamedTuple):
    """A process that holds a run. Release 0.2.0 recorded only the first three fields."""

    is_dashboard: bool
    save: str | None  # its --save, as an absolute path
    host: str
    has_lock: bool = True
    pid: int | None = None
    started_at: float = 0.0  # The start of the process tells it from a later one with the same pid.
    since: float = 0.0  # when it took the run

    @property
    def activity(self) -> Activity:
        return Activity.OPEN if self.is_dashboard else Activity.TRAINING

    @property
    def is_elsewhere(self) -> bool:
        return self.host != socket.gethostname()


def this_process(is_dashboard: bool, save: Path | None, has_lock: bool) -> Holder:
    import psutil  # It is slow to import, and not needed for the first frame.

    started_at = psutil.Process().create_time()
    saved_as = str(save.resolve()) if save else None
    return Holder(is_dashboard, saved_as, socket.gethostname(), has_lock, os.getpid(), started_at, time.time())


def record_of(run_file: Path) -> Path:
    return feed.folder_of(run_file) / RECORD


def write(run_file: Path, holder: Holder) -> None:
    saves.private_folder(feed.LIVE)
    record = record_of(run_file)
    with files.writing(record):
        record.parent.mkdir(exist_ok=True)
    files.write_whole(record, json.dumps(holder).encode(), durable=False)


def holder_of(run_file: Path) -> Holder | None:
    """Return the holder that is on record, which may have died."""
    try:
        return Holder(*json.loads(record_of(run_file).read_bytes())) if saves.is_own(run_file) else None
    except feed.UNREADABLE:
        return None


def activity_of(run_file: Path) -> Activity | None:
    """Return what the run's holder is doing, or None if the last one ended in good order."""
    if not saves.is_own(run_file):
        return None
    try:
        is_locked = locks.is_held(run_file)
    except (locks.NoLocks, UserError):
        return recorded_activity(run_file, is_lock_free=False)
    if not is_locked:
        return recorded_activity(run_file, is_lock_free=True)
    holder = holder_of(run_file)
    return holder.activity if holder else Activity.OPEN


def recorded_activity(run_file: Path, is_lock_free: bool) -> Activity | None:
    """Judge by the record, where no lock shows a holder. `is_lock_free` is false if locks do not work here."""
    holder = holder_of(run_file)
    if holder is None:
        return None
    if not holder.is_elsewhere:
        is_alive = False if is_lock_free and holder.has_lock else _is_alive(holder)
        if is_alive is not None:
            return holder.activity if is_alive else Activity.DIED
    return holder.activity if _seconds_of_silence(run_file) < SILENT_AFTER else Activity.SILENT


def _is_alive(holder: Holder) -> bool | None:
    """Look for the holder among this host's processes. Return None if that does not settle it."""
    import psutil

    if holder.pid is None:
        return None
    try:
        process = psutil.Process(holder.pid)
        if process.status() == psutil.STATUS_ZOMBIE:
            return False
        # Another start means either that the pid has been reused, or that the clock has been set.
        return True if abs(process.create_time() - holder.started_at) < START_TOLERANCE else None
    except psutil.NoSuchProcess:
        return False
    except psutil.Error:
        return None


def _seconds_of_silence(run_file: Path) -> float:
    """Measure the record's age by the file system's clock, because the clocks of two hosts may differ."""
    now = time.time()
    with contextlib.suppress(OSError, UserError):
        clock = saves.private_folder(locks.LOCKS) / "clock"
        clock.touch()
        now = clock.stat().st_mtime
    try:
        return now - record_of(run_file).stat().st_mtime
    except OSError:  # The holder has just let go.
        return 0.0
