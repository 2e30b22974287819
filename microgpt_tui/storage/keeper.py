"""All that keeps one run outside its process: its autosave, its feed, and its stored states."""

from pathlib import Path

from ..errors import UserError
from ..training.run import Run
from . import stored_states
from .autosave import Autosave
from .feed import FeedWriter

WATCHABLE_AFTER = 1.0  # seconds of training


class Keeper:
    def __init__(
        self, run: Run, is_watchable: bool, is_dashboard: bool, save: Path | None = None, own_file: Path | None = None
    ) -> None:
        """Begin to keep a run.

        `save` is the user's file for it, by which watchers can name it. `own_file` is the autosave that it was resumed
        from.
        """
        first_after = WATCHABLE_AFTER if is_watchable else None
        self.autosave = Autosave(run.newest, first_after, own_file, is_dashboard, save)
        self.feed = FeedWriter()
        self._run = run
        if not run.is_quick_in_all:
            # The run must not refer back to its keeper, or only a full collection would free either.
            run.call_at(stored_states.steps_to_store(run.schedule, run.newest.state), stored_states.Writer().store)

    def seconds_until_due(self) -> float | None:
        """Return how long the next write can wait, or None while there is nothing to write."""
        step = self._run.furthest_step
        waits = [self.autosave.seconds_until_due(step), self._seconds_until_news()]
        return min((seconds for seconds in waits if seconds is not None), default=None)

    def write_what_is_due(self) -> UserError | None:
        """Write the autosave and the feed if they are due. Return why a save failed, the first time only."""
        run = self._run
        is_news_due = self._seconds_until_news() == 0
        if self.autosave.seconds_until_due(run.furthest_step) == 0 or (is_news_due and self.autosave.is_displaced):
            shown_step = run.snapshot().step
            try:
                self.autosave.save(run.newest, shown_step)
            except UserError as error:
                return error if self.autosave.failures == 1 else None
        if self.autosave.path and is_news_due:
            run.snapshot()
            self.feed.publish(self.autosave.path, run.newest)
        return None

    def close(self) -> None:
        """Let go of the run after its last save, so that another process may take it."""
        self.autosave.release()

    def _seconds_until_news(self) -> float | None:
        """Return how long the feed can wait. It begins after the first save, where a watcher starts."""
        is_there = self.autosave.has_saved and self.autosave.path
        return self.feed.seconds_until_due(self._run.furthest_step) if is_there else None
