"""Where the dashboard stands in a run, where it is heading, and how fast."""

import time
import weakref
from collections.abc import Callable

from ..training.run import Run, gap_message
from . import commands
from . import pace as paces
from .status import Notice

LONG_SEEK_SECONDS = 0.5
AT_THE_END = "This is the last step. home goes back to the start, and f trains on."


class Playhead:
    def __init__(self, run: Run, pace: float, notify: Callable[[Notice], object]) -> None:
        self.run = run
        self.pacer = paces.Pacer(pace)
        self.playing = False
        self.target: int | None = None  # the step that a seek under way is heading for
        self.seek_began = 0.0
        self._play_to: int | None = None  # where playing stops, if not at the end
        self._missed: tuple[weakref.ref[Run], int] | None = None  # a run that diverged on its way to this step
        self._notify = notify

    @property
    def heading(self) -> int:
        """Return the step at which the playhead will stand once any seek is over."""
        return self.run.step if self.target is None else self.target

    @property
    def pace(self) -> float:
        return self.pacer.pace

    def speed(self, now: float) -> float:
        """Measure how many steps a second have lately been played."""
        return self.pacer.speed(now, self.run.step)

    def obey(self, command: commands.Command, measured_speed: float) -> None:
        """Carry out a command that concerns only the run shown."""
        match command:
            case commands.TogglePlay():
                self._toggle()
            case commands.Play():
                self.go(self.heading, play=True)
            case commands.Seek(step):
                self.go(step)
            case commands.SeekNewest():
                self.go(self.run.furthest_step)
            case commands.Move(steps):
                self.go(self.heading + steps)
            case commands.ChangePace(faster):
                self._change_pace(faster, measured_speed)
            case _:
                raise TypeError(f"unknown command {command}")

    def go(self, step: int, play: bool = False, play_to: int | None = None) -> None:
        """Head for a step, and then pause or play. The work is left to `advance`."""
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

    def seconds_until_work(self) -> float | None:
        """Return how long `advance` can wait, or None if it has nothing to do."""
        if self.target is not None:
            return 0.0
        if self._takes_steps:
            return max(0.0, self.pacer.due - time.monotonic())
        return None

    def advance(self) -> bool:
        """Work for one slice. Return whether a seek has arrived, or playing has come to its end."""
        now = time.monotonic()
        if self.target is not None:
            return self._seek(self.target, now)
        if not self._takes_steps:
            return False
        self._play(now)
        return not self.playing

    @property
    def _takes_steps(self) -> bool:
        """Tell whether steps are to be taken as they fall due."""
        return self.playing

    @property
    def _has_steps_left(self) -> bool:
        return self.run.step < self._end()

    def _why_not_play(self) -> str | None:
        return AT_THE_END if self.heading == self.run.schedule.steps else None

    def _toggle(self) -> None:
        if self.target is not None and time.monotonic() - self.seek_began > LONG_SEEK_SECONDS:
            self.go(self.run.step)
        elif why := self._why_not_play():
            self._notify(Notice(why))
        else:
            self.go(self.heading, play=not self.playing)

    def _change_pace(self, faster: bool, measured: float) -> None:
        """Take the next pace. Slowing down starts from the run's real speed, which may be less than its pace."""
        current = paces.steps_per_second(self.pacer.pace, self.run.step, self.run.schedule.steps)
        if faster:
            self.pacer.pace = paces.faster(current)
        else:
            self.pacer.pace = paces.slower(min(current, measured or current))
        self.pacer.restart(time.monotonic())

    def _seek(self, target: int, now: float) -> bool:
        """Work towards the target, and tell whether it is reached.

        Playing waits for the next slice, so that the step itself is seen.
        """
        if not self.run.approach(target):
            return False
        if gap := self.run.gap_at(target):
            self._notify(Notice(gap_message(gap), is_bad=True))
        if target > self.run.last_step:
            self._missed = weakref.ref(self.run), target
        self.target = None
        self.playing = self.playing and self._has_steps_left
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
        self.playing = self._has_steps_left

    def _end(self) -> int:
        return min(self._play_to or self.run.last_step, self.run.last_step)

    def _over_gap(self, step: int) -> int:
        """Return the step to head for. From just before a gap, going on means going to the step after it."""
        gap = self.run.gap_at(self.run.step + 1)
        if gap is None or step <= self.run.step:
            return step
        self._notify(Notice(gap_message(gap), is_bad=True))
        return max(step, gap.stop)
