"""All that keeps one run outside its process: its autosave, its feed, and its stored states."""

from pathlib import Path

from ..errors import UserError
from . import stored_states
from .autosave import Autosave
from .feed import FeedWriter
from .run import Run
from .snapshot import Snapshot

WATCHABLE_AFTER = 1.0  # seconds of training


class Keeper:
    def __init__(self, run: Run, is_watchable: bool, is_dashboard: bool, save: Path | None = None) -> None:
        """`save` is the user's own file for it, by which watchers can name it."""
        self.autosave = Autosave(run.newest, first_after=WATCHABLE_AFTER if is_watchable else None)
        self.feed = FeedWriter(is_dashboard, save)
        self._run = run
        self._has_made_room = False
        if not run.is_quick_in_all:
            run.call_at(stored_states.steps_to_store(run.schedule, run.newest.state), self._store)

    def announce(self) -> None:
        """So that watchers know that a first save is on its way."""
        self.autosave.reserve()
        if self.autosave.path:
            self.feed.open(self.autosave.path)

    def seconds_until_due(self) -> float | None:
        """None while there is nothing to write."""
        step = self._run.furthest_step
        waits = [self.autosave.seconds_until_due(step), self._seconds_until_news()]
        return min((seconds for seconds in waits if seconds is not None), default=None)

    def write_what_is_due(self) -> UserError | None:
        """Returns why the run could not be saved, the first time that happens."""
        run = self._run
        if self.autosave.seconds_until_due(run.furthest_step) == 0:
            shown_step = run.snapshot().step
            try:
                self.autosave.save(run.newest, shown_step)
            except UserError as error:
                return error if self.autosave.failures == 1 else None
        if self.autosave.path and self._seconds_until_news() == 0:
            run.snapshot()
            self.feed.publish(self.autosave.path, run.newest)
        return None

    def close(self) -> None:
        """After the last save. Another process may then take the run."""
        self.feed.close()
        self.autosave.release()

    def _seconds_until_news(self) -> float | None:
        """A watcher starts from the checkpoint."""
        is_there = self.autosave.has_saved and self.autosave.path
        return self.feed.seconds_until_due(self._run.furthest_step) if is_there else None

    def _store(self, snapshot: Snapshot) -> None:
        if not self._has_made_room:
            stored_states.make_room(min(stored_states.RUN_BYTES, stored_states.PER_RUN * snapshot.state.bytes))
            self._has_made_room = True
        stored_states.store(snapshot)
