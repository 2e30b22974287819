"""Train without a screen, as `train` and `figures` do, and keep the run however it ends."""

import contextlib
import signal
from collections.abc import Sequence
from pathlib import Path

from ..errors import UserError
from ..training import checkpoint, saves
from ..training.checkpoint import Checkpoint
from ..training.keeper import Keeper
from ..training.run import Run
from ..training.saves import Saved
from .common import how_to_resume
from .printing import note
from .reports import Report
from .signals import StopRequest

SLICE_SECONDS = 0.05


class BatchJob:
    def __init__(self, run: Run, stop: StopRequest, path: Path | None = None, is_autosaved: bool = False) -> None:
        """`path` is where the user wants the checkpoint. A run that `is_autosaved` already stays up to date there."""
        self._run = run
        self._stop = stop
        self._path = path
        self._is_autosaved = is_autosaved
        self._keeper = Keeper(run, is_watchable=not run.is_quick_in_all, is_dashboard=False, save=path)
        self._autosave = self._keeper.autosave
        self.saved: Saved | None = None

    @property
    def is_complete(self) -> bool:
        return self._run.step == self._run.schedule.steps and not self._run.diverges_at

    def train(self, reports: Sequence[Report]) -> None:
        run = self._run
        if not run.is_quick_in_all:
            self._keeper.announce()
        finished = False
        while not finished and not self._stop.signal:
            start = run.step
            finished = run.approach(run.schedule.steps, SLICE_SECONDS)
            if error := self._keeper.write_what_is_due():
                self._warn(error)
            if self._keeper.feed.is_asked_to_stop:
                self._stop.signal = self._stop.signal or signal.SIGTERM
            for report in reports:
                report(start)

    def keep(self, failed: bool = False) -> bool:
        """Save the run where it belongs, and say where. Returns whether it was worth saving."""
        run = self._run
        is_wanted = failed or self._stop.signal or self._is_autosaved or self._took_long()
        try:
            if self._path and run.step:
                self.saved = self._save_to(self._path)
            elif run.step > run.first_step and is_wanted:
                self.saved = self._autosave.save(run.snapshot())
        finally:
            self._keeper.close()
        if self.saved:
            self._say(self.saved)
        return self.saved is not None

    def _took_long(self) -> bool:
        return self._autosave.has_saved or not self._run.is_quick_to_repeat

    def _save_to(self, path: Path) -> Saved:
        snapshot = self._run.snapshot()
        if not (self.is_complete or _holds_nothing_else(path, Checkpoint.of(snapshot))):
            saved = self._autosave.save(snapshot)
            self._note(f"{path} is left as it was, because this run did not end well")
            return saved
        try:
            saved = saves.save(snapshot, path)
        except UserError as error:
            with contextlib.suppress(UserError):  # the run is not lost with it, if the state folder has room
                error = UserError(f"{error}; the run is saved in {self._autosave.save(snapshot).path} instead")
            raise error from None
        if self._autosave.has_saved:  # or a bare --resume would find an earlier step
            self._autosave_or_warn()
        return saved

    def _autosave_or_warn(self) -> None:
        try:
            self._autosave.save(self._run.snapshot())
        except UserError as error:
            if self._autosave.failures == 1:
                self._warn(error)

    def _warn(self, error: UserError) -> None:
        self._note(f"microgpt-tui: the run is not being saved as it goes: {error}")

    def _say(self, saved: Saved) -> None:
        if self.is_complete:
            self._note(f"saved to {saved.path}")
        elif self._run.diverges_at:
            self._note(how_to_resume("microgpt-tui", saved, purpose="wind it back"))
        else:
            self._note(how_to_resume("microgpt-tui train", saved))

    def _note(self, message: str) -> None:
        with contextlib.suppress(OSError):  # a reader that has gone must not stop a save
            note(message)


def _holds_nothing_else(path: Path, ours: Checkpoint) -> bool:
    """Whether nothing is there but an earlier state of this run."""
    try:
        return not (path.exists() and path.stat().st_size) or checkpoint.read(path).leads_to(ours)
    except (UserError, OSError):
        return False
