"""The reader of what another process writes about the run that it trains."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from .. import faults
from ..errors import UserError
from ..storage import checkpoint, feed, holders, stored_states
from ..storage.feed import Activity
from ..storage.restore import restored
from ..training.snapshot import Snapshot

POLL_SECONDS = 0.15
SPEED_SECONDS = 5.0  # After so long without news, a speed is out of date.


class Progress(NamedTuple):
    newest: Snapshot
    activity: Activity


class Follower:
    def __init__(self, path: Path, saved: Snapshot) -> None:
        """Look once at how far the trainer is. `saved` is what the checkpoint at `path` holds."""
        self._path = path
        self._saved = saved
        self._versions = self._file_versions()
        self._stopped = threading.Event()
        self.speed = 0.0  # steps a second
        self._heard_at: float | None = None
        self.activity = holders.activity_of(path) or self._ended(saved)
        news = self._news()
        is_repeat = self.activity is Activity.TRAINING  # The file may hold the end of an earlier repeat of this run.
        self.newest = news if news and (is_repeat or news.step > saved.step) else saved

    @property
    def is_stopped(self) -> bool:
        return self._stopped.is_set()

    def start(self, report: Callable[[Progress], object], should_stop: Callable[[], bool]) -> None:
        """Report each change from a thread of its own, until `stop` is called or `should_stop` holds."""
        threading.Thread(target=self._follow, args=[report, should_stop], name="following", daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def _follow(self, report: Callable[[Progress], object], should_stop: Callable[[], bool]) -> None:
        while not (self._stopped.wait(POLL_SECONDS) or should_stop()):
            try:
                if change := self._poll():
                    report(change)
            except Exception as error:  # The next poll may go better.
                faults.record(error)

    def _poll(self) -> Progress | None:
        before = self.newest, self.activity
        activity = holders.activity_of(self._path)
        versions = self._file_versions()
        if versions != self._versions or (not (activity and activity.is_live) and self.activity.is_live):
            self._versions = versions
            news = self._news()
            self._take(news)
            if not (news and activity and activity.is_live):
                self._take(self._checkpoint())
        self.activity = activity or self._ended(self.newest)
        if (self.newest, self.activity) == before:
            return None
        known = {state.step for state in self.newest.keyframes}
        self.newest = replace(self.newest, keyframes=(*self.newest.keyframes, *stored_states.load(self.newest, known)))
        return Progress(self.newest, self.activity)

    def _take(self, snapshot: Snapshot | None) -> None:
        """Make a snapshot the newest, if it is a later step of the same run."""
        step = self.newest.step
        if snapshot is None or snapshot.step <= step or snapshot.schedule != self.newest.schedule:
            return
        if (snapshot.history.totals[step] != self.newest.history.totals[step]).any():
            return
        now = time.monotonic()
        if self._heard_at is not None:
            latest = (snapshot.step - step) / (now - self._heard_at)
            is_steady = self.speed and now - self._heard_at < SPEED_SECONDS
            self.speed = 0.7 * self.speed + 0.3 * latest if is_steady else latest
        self._heard_at = now
        self.newest = replace(snapshot, keyframes=self.newest.keyframes)

    def _news(self) -> Snapshot | None:
        news = feed.read(self._path) if holders.holder_of(self._path) else None
        return news.of(self._saved) if news else None

    def _checkpoint(self) -> Snapshot | None:
        try:
            return restored(checkpoint.read(self._path), self._saved.setup)
        except UserError:  # The file has been removed, or replaced by another run.
            return None

    def _file_versions(self) -> list[int]:
        return [_version(self._path), _version(feed.folder_of(self._path) / feed.NOW)]

    @staticmethod
    def _ended(newest: Snapshot) -> Activity:
        return Activity.FINISHED if newest.done else Activity.STOPPED


def _version(path: Path) -> int:
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return 0
