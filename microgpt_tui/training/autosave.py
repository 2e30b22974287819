"""A run's own file in the state folder, saved without being asked for."""

from __future__ import annotations

import contextlib
import hashlib
import secrets
import threading
import time
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from .. import files
from ..errors import UserError
from . import checkpoint
from .checkpoint import Checkpoint
from .saves import RUNS, Saved, keep_source, keep_text, private_folder
from .snapshot import Snapshot

if TYPE_CHECKING:
    import filelock

INTERVAL_SECONDS = 30.0
SHARE_OF_TIME = 0.02  # the most that saving may take


class Autosave:
    """A repeat of a run gets the same file, unless another process holds it or its numbers differ."""

    def __init__(self, start: Snapshot) -> None:
        self.saved_step = start.step  # progress past this is in no file yet
        self.has_saved = False
        self.failures = 0
        self._names = files.numbered(Path(f"run-{_identity(start)}.safetensors"))
        self._path: Path | None = None
        self._file_lock: filelock.BaseFileLock | None = None
        self._is_ours = False  # whether the file is known to hold an earlier state of this run
        self._saving = threading.Lock()  # the last save may come from another thread
        self._interval = INTERVAL_SECONDS
        self._unsaved_since: float | None = None

    def reserve(self) -> None:
        """Take the file now, so that a second session on the same run gets another even if this one ends later."""
        with contextlib.suppress(UserError):  # told when there is something to save
            self._path = self._claim()

    def seconds_until_due(self, newest_step: int) -> float | None:
        """None while there is nothing to save."""
        if newest_step <= self.saved_step:
            return None
        now = time.monotonic()
        if self._unsaved_since is None:
            self._unsaved_since = now
        return max(0.0, self._unsaved_since + self._interval - now)

    def save(self, newest: Snapshot, shown_step: int | None = None) -> Saved:
        with self._saving:
            began = time.monotonic()
            try:
                return self._save(newest, shown_step)
            except UserError:
                self.failures += 1
                raise
            finally:
                self._interval = max(INTERVAL_SECONDS, (time.monotonic() - began) / SHARE_OF_TIME)
                self._unsaved_since = None

    def _save(self, newest: Snapshot, shown_step: int | None) -> Saved:
        ours = Checkpoint.of(newest, shown_step)
        while True:
            self._path = self._path or self._claim()
            if furthest := self._furthest(self._path, ours):
                break
            self._path = None
        has_data = keep_text(newest.setup.corpus.text)
        keep_source(newest.setup.model)
        furthest.write(self._path, private=True)
        self._is_ours = furthest is ours
        self.saved_step = newest.step
        self.has_saved = True
        return Saved(self._path, furthest.step, needs_data=not has_data)

    def _furthest(self, path: Path, ours: Checkpoint) -> Checkpoint | None:
        """What the file should hold, or None if it is not ours to replace."""
        if self._is_ours or not path.exists():
            return ours
        try:
            theirs = checkpoint.read(path)
        except UserError:  # perhaps from a newer release
            return None
        if theirs.leads_to(ours):
            return ours
        if ours.leads_to(theirs):
            return replace(theirs, settings=ours.settings, shown_step=ours.shown_step)
        return None

    def _claim(self) -> Path:
        """The next name that no other process holds."""
        import filelock  # slow to import, and not needed for the first frame

        runs = private_folder(RUNS)
        locks = private_folder("locks")
        while True:
            name = next(self._names)
            lock = filelock.FileLock(locks / name.stem, timeout=0, mode=0o600, thread_local=False)
            try:
                lock.acquire()
            except filelock.Timeout:
                continue
            except (OSError, NotImplementedError):  # no locks here, as on some NFS mounts: take a name that none shares
                return runs / name.with_stem(f"{name.stem}-{secrets.token_hex(4)}")
            self._file_lock = lock
            return runs / name


def _identity(snapshot: Snapshot) -> str:
    setup = snapshot.setup
    facts = setup.model.sha256, setup.settings.recipe(), snapshot.schedule, setup.corpus.text.sha256
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:10]
