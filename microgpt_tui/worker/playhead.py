"""Where the dashboard stands in a run, where it is heading, and how fast."""

import time
import weakref
from collections.abc import Callable

from ..training.run import Run, gap_message
from . import pace as paces
from .status import Notice

LONG_SEEK_SECONDS = 0.5
AT_THE_TRAINERS_END = "Its trainer got no further. f trains on from here, as a run of your own."
AT_THE_END = "This is the last step. home goes back to the start, and f trains on."


class Playhead:
    def __init__(self, run: Run, pace: float, notify: Callable[[Notice], object]) -> None:
        self.run = run
        self.pacer = paces.Pacer(pace)
        self.playing = False
        self.target: int | None = None  # of a seek under way
        self.seek_began = 0.0
        self._play_to: int | None = None  # where playing stops, if not at the end
        self._missed: tuple[weakref.ref[Run], int] | None = None  # a run that diverged on its way to this step
        self._notify = notify

    @property
    def heading(self) -> int:
        """The step that it will stand at once any seek is over."""
        return self.run.step if self.target is None else self.target

    def go(self, step: int, play: bool = False, play_to: int | None = None) -> None:
        """While another process is training the run, playing means keeping up with that."""
        if play and self.run.is_growing:
            step = self.run.last_step
        self.target = self._over_gap(max(0, min(step, self.run.last_step)))
        self.playing = play
        self.seek_began = time.monotonic()
        self._play_to = play_to

    def carry_over(self, run: Run) -> None:
        """Go on in a repeat of this run. If this one stands where it diverged, head for the step that it missed."""
        step = self.heading
        if self._missed and step == self.run.last_step:
            diverged, missed_step = self._missed
            if diverged() is self.run:
                step = missed_step
        self.run = run
        self.go(step, self.playing, self._play_to)

    def stop(self) -> None:
        self.playing = False
        self.target = None

    def toggle(self) -> None:
        if self.target is not None and time.monotonic() - self.seek_began > LONG_SEEK_SECONDS:
            self.go(self.run.step)
        elif self.heading == self.run.schedule.steps:
            self._notify(Notice(AT_THE_END))
        elif self.heading == self.run.last_step and self.run.is_followed and not self.run.is_growing:
            self._notify(Notice(AT_THE_TRAINERS_END))
        else:
            self.go(self.heading, play=not self.playing)

    def change_pace(self, faster: bool, measured: float) -> None:
        """Slowing down starts from the speed that the run really has, which may be less than its pace."""
        current = paces.steps_per_second(self.pacer.pace, self.run.step, self.run.schedule.steps)
        if faster:
            self.pacer.pace = paces.faster(current)
        else:
            self.pacer.pace = paces.slower(min(current, measured or current))
        self.pacer.restart(time.monotonic())

    def seconds_until_work(self) -> float | None:
        """None while it rests."""
        if self.target is not None:
            return 0.0
        if self.playing and not self.run.is_growing:
            return max(0.0, self.pacer.due - time.monotonic())
        return None

    def advance(self) -> bool:
        """Work for one slice. Returns whether a seek has arrived, or playing has come to its end."""
        now = time.monotonic()
        if self.target is not None:
            return self._seek(self.target, now)
        if not self.playing or self.run.is_growing:
            return False
        self._play(now)
        return not self.playing

    def _seek(self, target: int, now: float) -> bool:
        """Playing waits for the next slice, so that the step itself is seen."""
        if not self.run.approach(target):
            return False
        if gap := self.run.gap_at(target):
            self._notify(Notice(gap_message(gap), is_bad=True))
        if target > self.run.last_step:
            self._missed = weakref.ref(self.run), target
        self.target = None
        self.playing = self.playing and (self.run.step < self._end() or self.run.is_growing)
        self.pacer.restart(now)
        return True

    def _play(self, now: float) -> None:
        run = self.run
        start = run.step
        count = min(self._end() - start, self.pacer.steps_due(now, start, run.schedule.steps))
        if count > 0:
            run.approach(self._over_gap(start + count))
            taken = max(0, min(count, run.step - start))
            self.pacer.took(now, taken, start, run.schedule.steps)
        self.playing = run.step < self._end()

    def _end(self) -> int:
        return min(self._play_to or self.run.last_step, self.run.last_step)

    def _over_gap(self, step: int) -> int:
        """From the step before a gap, going on means going to the step after it."""
        gap = self.run.gap_at(self.run.step + 1)
        if gap is None or step <= self.run.step:
            return step
        self._notify(Notice(gap_message(gap), is_bad=True))
        return max(step, gap.stop)
