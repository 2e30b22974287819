"""Training without a screen, as `train` and `figures` do it. The run is kept however it ends."""

import contextlib
import signal
from collections.abc import Sequence
from pathlib import Path

from ..errors import UserError
from ..plan import Plan
from ..storage import checkpoint, feed, holders, saves
from ..storage.checkpoint import Checkpoint
from ..storage.keeper import Keeper
from ..storage.saves import Saved
from ..training.run import Run
from .common import how_to_resume
from .printing import note
from .reports import Report
from .signals import StopRequest

SLICE_SECONDS = 0.05


class BatchJob:
    def __init__(self, plan: Plan, run: Run, stop: StopRequest, path: Path | None = None) -> None:
        """Take on a run that was started from `plan`. `path` is where the user wants its checkpoint."""
        self._plan = plan
        self._run = run
        self._stop = stop
        self._path = path
        self._keeper = Keeper(run, not run.is_quick_in_all, is_dashboard=False, save=path, own_file=plan.own_file)
        self._autosave = self._keeper.autosave
        self.saved: Saved | None = None

    @property
    def is_complete(self) -> bool:
        return self._run.step == self._run.schedule.steps and not self._run.diverges_at

    def claim(self, must_keep_id: bool = False) -> None:
        """Take the run's file before the first step, so that other processes can see that it is training."""
        run = self._run
        own_file = self._plan.own_file
        if run.step < run.last_step and (own_file or not run.is_quick_in_all):
            self._autosave.reserve()
            if must_keep_id:
                self._check_seen_to_hold(own_file)
        for line in self._plan.resuming_notes(self._autosave.path):
            self._note(line)

    def _check_seen_to_hold(self, own_file: Path | None) -> None:
        """Fail unless this trainer is on record under the run's id, which a detaching dashboard waits for."""
        if own_file and self._autosave.path == own_file and holders.holder_of(own_file):
            return
        self._keeper.close()
        raise UserError("another process has taken its file, or the state folder cannot be written")

    def train(self, reports: Sequence[Report]) -> None:
        run = self._run
        finished = False
        while not finished and not self._stop.signal:
            start = run.step
            finished = run.approach(run.schedule.steps, SLICE_SECONDS)
            if error := self._keeper.write_what_is_due():
                self._warn(error)
            if self._autosave.path and feed.is_asked_to_stop(self._autosave.path):
                self._stop.signal = self._stop.signal or signal.SIGTERM
            for report in reports:
                report(start)

    def keep(self, failed: bool = False) -> bool:
        """Save the run where it belongs, and say where. Return whether it was worth saving."""
        run = self._run
        is_wanted = failed or self._stop.signal or self._plan.saved or self._took_long()
        try:
            if self._path and run.step and (self._has_trained or not self._was_resumed_from(self._path)):
                self.saved = self._save_to(self._path)
            elif self._has_trained and is_wanted:
                self.saved = self._autosave.save(run.snapshot())
        finally:
            self._keeper.close()
        if self.saved:
            self._say(self.saved)
        return self.saved is not None

    @property
    def _has_trained(self) -> bool:
        return self._run.step > self._run.first_step

    def _was_resumed_from(self, path: Path) -> bool:
        return self._plan.saved_in is not None and self._plan.saved_in.resolve() == path.resolve()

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
            with contextlib.suppress(UserError):  # The run is not lost, if the state folder has room.
                error = UserError(f"{error}; the run is saved in {self._autosave.save(snapshot).path} instead")
            raise error from None
        if self._autosave.has_saved or (self._plan.own_file and self._has_trained):  # Its id must not lag behind.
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
        if saves.is_own(saved.path):
            self._note(f"its id is {saves.short_id(saved.path)}")

    def _note(self, message: str) -> None:
        with contextlib.suppress(OSError):  # A reader that has gone must not stop a save.
            note(message)


def _holds_nothing_else(path: Path, ours: Checkpoint) -> bool:
    """Tell whether the path is free, or holds only an earlier state of this run."""
    try:
        return not (path.exists() and path.stat().st_size) or checkpoint.read(path).leads_to(ours)
    except (UserError, OSError):
        return False
