"""A run's own file in the state folder, saved without being asked for."""

import contextlib
import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from .. import files
from ..errors import UserError
from ..scripts.script_model import ScriptModel
from ..training.snapshot import Snapshot
from . import checkpoint, claims, identity, kept_scripts
from .checkpoint import Checkpoint
from .claims import Claim
from .saves import RUNS, Saved, keep_source, keep_text, private_folder
from .throttle import Throttle

INTERVAL_SECONDS = 30.0
SHARE_OF_TIME = 0.02  # Saving takes at most this share of the time.
OWN_FILE_PATIENCE = 1.0  # Wait this many seconds, so that a process that only looks at the lock costs no run its id.


class Autosave:
    """The saves of one run. A resumed run keeps its file, and a repeat of a run gets the same file as that.

    Either gets another if a live process holds that file, or if the numbers in it differ.
    """

    def __init__(
        self,
        start: Snapshot,
        first_after: float | None = None,
        own_file: Path | None = None,
        is_dashboard: bool = False,
        save: Path | None = None,
    ) -> None:
        """Prepare the saves of a run.

        `own_file` is the autosave that it was resumed from. `is_dashboard` and `save` go into the record of its holder.
        """
        self.saved_step = start.step  # Progress past this step is in no file yet.
        self.has_saved = False
        self.failures = 0
        self._own_file = own_file
        self._is_dashboard = is_dashboard
        self._save_as = save
        setup = start.setup
        self._digits = identity.of_run(setup.model, setup.settings, start.schedule, setup.corpus.text.sha256)
        self._claim: Claim | None = None
        self._is_ours = False  # whether the file is known to hold an earlier state of this run
        self._throttle = Throttle(INTERVAL_SECONDS, SHARE_OF_TIME, min(INTERVAL_SECONDS, first_after or math.inf))

    @property
    def path(self) -> Path | None:
        return self._claim.path if self._claim else None

    @property
    def is_displaced(self) -> bool:
        """Tell whether another process has taken the file, so that the run is kept nowhere until its next save."""
        return self._claim is not None and self._claim.is_lost

    def reserve(self) -> None:
        """Take the file now, so that a second session on the same run gets another even if this one ends later."""
        with contextlib.suppress(UserError):  # The error is reported once there is something to save.
            self._claim = self._claim or next(self._free_files())

    def release(self) -> None:
        """Let go of the file. A later save claims one anew."""
        if self._claim:
            self._claim.release()
        self._claim = None
        self._is_ours = False

    def seconds_until_due(self, newest_step: int) -> float | None:
        """Return how long the next save can wait, or None while there is nothing to save."""
        return self._throttle.seconds_until_due() if newest_step > self.saved_step else None

    def save(self, newest: Snapshot, shown_step: int | None = None) -> Saved:
        with self._throttle.writing():
            try:
                return self._save(newest, shown_step)
            except UserError:
                self.failures += 1
                raise

    def _save(self, newest: Snapshot, shown_step: int | None) -> Saved:
        ours = Checkpoint.of(newest, shown_step)
        if self.is_displaced:
            self.release()
        free_files = self._free_files()
        while True:
            self._claim = self._claim or next(free_files)
            path = self._claim.path
            if furthest := self._furthest(path, ours):
                break
            self.release()
        has_data = keep_text(newest.setup.corpus.text, for_autosave=True)
        model = newest.setup.model
        if isinstance(model, ScriptModel):
            kept_scripts.keep(model)
        else:
            keep_source(model)
        furthest.write(path, private=True)
        self._own_file = path
        self._is_ours = furthest is ours
        self.saved_step = newest.step
        self.has_saved = True
        return Saved(path, furthest.step, needs_data=not has_data)

    def _furthest(self, path: Path, ours: Checkpoint) -> Checkpoint | None:
        """Return what the file should hold, or None if it is not ours to replace."""
        if self._is_ours or not path.exists():
            return ours
        try:
            theirs = checkpoint.read(path)
        except UserError:  # The file may be from a newer release.
            return None
        if theirs.leads_to(ours):
            return ours
        if ours.leads_to(theirs) and theirs.model_source == ours.model_source:
            return replace(theirs, settings=ours.settings, shown_step=ours.shown_step)
        return None

    def _free_files(self) -> Iterator[Claim]:
        """Claim in turn the run's own file and then its numbered names, but for those that other processes hold."""
        runs = private_folder(RUNS)
        holder = self._is_dashboard, self._save_as
        if self._own_file and (
            claim := claims.take(self._own_file, *holder, from_silent=True, patience=OWN_FILE_PATIENCE)
        ):
            yield claim
        for path in files.numbered(runs / f"run-{self._digits}.safetensors"):
            if claim := claims.take(path, *holder):
                yield claim
