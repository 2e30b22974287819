"""A run's own file in the state folder, saved without being asked for."""

from __future__ import annotations

import contextlib
import math
import secrets
import threading
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from .. import files
from ..errors import UserError
from . import checkpoint, identity, locks
from .checkpoint import Checkpoint
from .saves import RUNS, Saved, keep_source, keep_text, private_folder
from .snapshot import Snapshot
from .throttle import Throttle

if TYPE_CHECKING:
    import filelock

INTERVAL_SECONDS = 30.0
SHARE_OF_TIME = 0.02  # the most that saving may take


class Autosave:
    """A repeat of a run gets the same file, unless another process holds it or its numbers differ."""

    def __init__(self, start: Snapshot, first_after: float | None = None) -> None:
        self.saved_step = start.step  # progress past this is in no file yet
        self.has_saved = False
        self.failures = 0
        setup = start.setup
        digits = identity.of_run(setup.model, setup.settings, start.schedule, setup.corpus.text.sha256)
        self._first_name = Path(f"run-{digits}.safetensors")
        self._names = files.numbered(self._first_name)
        self.path: Path | None = None
        self._file_lock: filelock.BaseFileLock | None = None
        self._is_ours = False  # whether the file is known to hold an earlier state of this run
        self._saving = threading.Lock()  # the last save may come from another thread
        self._throttle = Throttle(INTERVAL_SECONDS, SHARE_OF_TIME, min(INTERVAL_SECONDS, first_after or math.inf))

    def reserve(self) -> None:
        """Take the file now, so that a second session on the same run gets another even if this one ends later."""
        with contextlib.suppress(UserError):  # told when there is something to save
            self.path = self.path or self._claim()

    def release(self) -> None:
        """A later save takes a file anew."""
        if self._file_lock:
            self._file_lock.release()
        self._file_lock = None
        self.path = None
        self._is_ours = False
        self._names = files.numbered(self._first_name)

    def seconds_until_due(self, newest_step: int) -> float | None:
        """None while there is nothing to save."""
        return self._throttle.seconds_until_due() if newest_step > self.saved_step else None

    def save(self, newest: Snapshot, shown_step: int | None = None) -> Saved:
        with self._saving, self._throttle.writing():
            try:
                return self._save(newest, shown_step)
            except UserError:
                self.failures += 1
                raise

    def _save(self, newest: Snapshot, shown_step: int | None) -> Saved:
        ours = Checkpoint.of(newest, shown_step)
        while True:
            self.path = self.path or self._claim()
            if furthest := self._furthest(self.path, ours):
                break
            self.path = None
        has_data = keep_text(newest.setup.corpus.text, for_autosave=True)
        keep_source(newest.setup.model)
        furthest.write(self.path, private=True)
        self._is_ours = furthest is ours
        self.saved_step = newest.step
        self.has_saved = True
        return Saved(self.path, furthest.step, needs_data=not has_data)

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
        if ours.leads_to(theirs) and theirs.model_source == ours.model_source:
            return replace(theirs, settings=ours.settings, shown_step=ours.shown_step)
        return None

    def _claim(self) -> Path:
        """The next name that no other process holds."""
        runs = private_folder(RUNS)
        while True:
            path = runs / next(self._names)
            try:
                lock = locks.acquire(path)
            except locks.NoLocks:  # then take a name that none shares
                return path.with_stem(f"{path.stem}-{secrets.token_hex(4)}")
            if lock:
                self._file_lock = lock
                return path
