"""The run that `watch` shows, and the playhead that keeps up with it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from ..storage.feed import Activity
from ..training.run import Run
from ..training.snapshot import Snapshot
from .commands import Command, SeekNewest
from .follower import Follower, Progress
from .pace import UNLIMITED
from .playhead import Playhead
from .status import Notice

AT_THE_TRAINERS_END = "The trainer got no further. f trains on from here, as a run of your own."
NEWS_OF_TRAINER = {
    Activity.FINISHED: Notice("The trainer has finished."),
    Activity.STOPPED: Notice("The trainer has stopped before the last step."),
    Activity.DIED: Notice("The trainer has died. train --resume goes on from its last save.", is_bad=True),
    Activity.SILENT: Notice("The trainer has fallen silent: it has died, or is suspended.", is_bad=True),
}


class FollowedRun(Run):
    """A run whose new steps another process takes. It can be wound back and forked like any other."""

    def __init__(self, saved: Snapshot, path: Path) -> None:
        """Start from the trainer's newest state. `saved` is what the checkpoint at `path` holds."""
        self.follower = Follower(path, saved)
        self.activity = self.follower.activity  # The follower's own may be ahead, since another thread sets it.
        super().__init__(self.follower.newest)

    @property
    def last_step(self) -> int:
        """Return the step that the trainer has reached, since the run goes no further here."""
        return self.furthest_step


@dataclass(frozen=True)
class CatchUp(Command):
    """Add to a followed run what its trainer has done since the last such command."""

    run: FollowedRun
    progress: Progress


class FollowingPlayhead(Playhead):
    """The playhead of a dashboard that follows a run.

    While that run is shown and its trainer lives, playing means keeping up with the trainer. At any other time, and
    in any other run, this is an ordinary playhead.
    """

    def follow(self, notes: list[str], send: Callable[[Command], object], should_stop: Callable[[], bool]) -> None:
        """Begin at the followed run's newest step. Its progress comes back through `send`, for `obey`."""
        run = self.run
        assert isinstance(run, FollowedRun)
        self.go(run.step, play=run.activity.is_live)
        news = NEWS_OF_TRAINER.get(run.activity, Notice(""))
        if text := f"{news.text} {'; '.join(notes)}".strip():
            self._notify(replace(news, text=text))
        run.follower.start(lambda progress: send(CatchUp(run, progress)), should_stop)

    @property
    def pace(self) -> float:
        return UNLIMITED if self._live_run else super().pace

    def speed(self, now: float) -> float:
        return self._live_run.follower.speed if self._live_run else super().speed(now)

    def obey(self, command: Command, measured_speed: float) -> None:
        match command:
            case CatchUp(run, progress):
                self._catch_up(run, progress)
            case SeekNewest() if self._live_run:
                self.go(self.run.furthest_step, play=True)
            case _:
                super().obey(command, measured_speed)

    def go(self, step: int, play: bool = False, play_to: int | None = None) -> None:
        super().go(self.run.last_step if play and self._live_run else step, play, play_to)

    @property
    def _live_run(self) -> FollowedRun | None:
        """Return the run shown, if another process is still training it."""
        return self.run if isinstance(self.run, FollowedRun) and self.run.activity.is_live else None

    @property
    def _takes_steps(self) -> bool:
        return super()._takes_steps and not self._live_run

    @property
    def _has_steps_left(self) -> bool:
        return super()._has_steps_left or self._live_run is not None

    def _why_not_play(self) -> str | None:
        has_ended = isinstance(self.run, FollowedRun) and not self._live_run and self.heading == self.run.last_step
        return super()._why_not_play() or (AT_THE_TRAINERS_END if has_ended else None)

    def _catch_up(self, run: FollowedRun, progress: Progress) -> None:
        if run.follower.is_stopped:  # The run has been dropped since the command was sent.
            return
        was_keeping_up = self._live_run is run and self.playing
        if run.activity.is_live and not progress.activity.is_live:
            self._notify(replace(NEWS_OF_TRAINER[progress.activity]))
        run.catch_up(progress.newest)
        run.activity = progress.activity
        if was_keeping_up:
            self.go(run.furthest_step, play=run.activity.is_live)
