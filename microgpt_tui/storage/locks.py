"""The lock that a process holds on each run that it may save. The system frees it however that process ends."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from .saves import private_folder

if TYPE_CHECKING:
    import filelock

LOCKS = "locks"
POLL_SECONDS = 0.01
PATIENCE_SECONDS = 0.05  # A process that only looks at a lock holds it for a moment.


class NoLocks(Exception):
    """The file system has no locks, as on some NFS mounts."""


def acquire(run_file: Path, patience: float = PATIENCE_SECONDS) -> filelock.BaseFileLock | None:
    """Take a run's lock, or return None if it is still held after `patience` seconds."""
    import filelock  # It is slow to import, and not needed for the first frame.

    # A soft lock would be a file that outlives a killed process.
    lock = filelock.FileLock(
        private_folder(LOCKS) / run_file.stem, mode=0o600, thread_local=False, fallback_to_soft=False
    )
    try:
        lock.acquire(patience, poll_interval=POLL_SECONDS)
    except filelock.Timeout:
        return None
    except (OSError, NotImplementedError):
        raise NoLocks from None
    return lock


def is_held(run_file: Path) -> bool:
    lock = acquire(run_file)
    if lock:
        lock.release()
    return lock is None
