"""The thread that owns the runs. It takes commands between slices of steps, and never waits for the screen."""

from __future__ import annotations

import gc
import queue
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from .. import faults
from ..errors import UserError
from . import pace as paces
from .autosave import Autosave
from .keyframes import BUDGET_BYTES
from .plan import Plan
from .run import Run, gap_message
from .snapshot import Snapshot

PUBLISH_SECONDS = 0.04
LONG_SEEK_SECONDS = 0.5


@dataclass(frozen=True, eq=False)
class Notice:
    """To be shown once. Each is a new object, even if it says the same."""

    text: str
    is_bad: bool = False


@dataclass(frozen=True, eq=False)
class Status:
    run: Run | None = None
    snapshot: Snapshot | None = None
    runs: tuple[Run, ...] = ()
    playing: bool = False
    pace: float = paces.AUTOMATIC
    speed: float = 0.0  # steps a second, as measured
    busy: str = ""  # what keeps the worker from showing what was asked for
    error: str = ""
    notice: Notice | None = None  # the latest
    cue: int = 0  # of the latest `show` that has been reached


class Worker:
    """The public methods are for one other thread, and return at once."""

    def __init__(self, pace: float) -> None:
        self.status = Status(pace=pace, busy="starting")
        # Told of what should be shown at once. Steady progress is there to be fetched.
        self.notify: Callable[[], object] = lambda: None
        self.autosaves: dict[Run, Autosave] = {}
        self._commands: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._serve, name="training", daemon=True)
        self._prepared: dict[Plan, Run] = {}
        self._runs: list[Run] = []
        self._run: Run | None = None
        self._playing = self._stopping = self._warm = False
        self._beat = paces.Pacer(pace)
        self._error = ""
        self._cue = 0
        self._sent = self._taken = self._finished = 0  # commands
        self._target: int | None = None  # of a seek under way
        self._until: int | None = None  # where playing stops, if not at the end
        self._published = self._sought = 0.0
        self._notice: Notice | None = None

    @property
    def idle(self) -> bool:
        """Whether every command so far has been carried out, and its result published."""
        return self._finished == self._sent

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Waits for a slice of steps, but not for a compile or a recording."""
        self._stopping = True
        self._send(lambda: None)
        if self._thread.is_alive() and self.status.run:
            self._thread.join(0.3)

    def open(self, plan: Plan, play: bool) -> None:
        def command() -> None:
            self._keep(self._build(plan))
            self._go(plan.saved.shown_step if plan.saved else 0, play)

        self._send(command)

    def prepare(self, plan: Plan, step: int) -> None:
        """Train a run out of sight, so that `show` has nothing to wait for."""
        self._send(lambda: self._prepare(plan).seek(step))

    def show(self, plan: Plan, step: int, until: int | None, pace: float, cue: int) -> None:
        def command() -> None:
            self._run = self._prepare(plan)
            self._beat.pace = pace
            self._cue = cue
            self._go(step, play=until is not None, until=until)

        self._send(command)

    def fork(self, run: Run, step: int, steps: int, lr: float, batch_size: int) -> None:
        def command() -> None:
            self._keep(run.fork(step, steps, lr, batch_size))
            self._go(step, play=True)

        self._send(command)

    def switch(self) -> None:
        """To the next run, at the same step."""

        def command(run: Run) -> None:
            runs = list(dict.fromkeys([*self._runs, run]))
            step = self._heading(run)
            self._run = runs[(runs.index(run) + 1) % len(runs)]
            self._go(step, self._playing)

        self._with_run(command)

    def toggle(self) -> None:
        """Pause or play. During a long seek, stop where it has got to."""

        def command(run: Run) -> None:
            if self._target is not None and time.monotonic() - self._sought > LONG_SEEK_SECONDS:
                self._go(run.step, play=False)
            elif self._heading(run) == run.schedule.steps:
                self._notice = Notice("This is the last step. home goes back to the start, and f trains on.")
            else:
                self._go(self._heading(run), not self._playing)

        self._with_run(command)

    def seek(self, step: int) -> None:
        self._with_run(lambda _: self._go(step, play=False))

    def move(self, steps: int) -> None:
        self._with_run(lambda run: self._go(self._heading(run) + steps, play=False))

    def seek_newest(self) -> None:
        self._with_run(lambda run: self._go(run.furthest_step, play=False))

    def change_pace(self, change: Callable[[float], float]) -> None:
        def command(run: Run) -> None:
            now = paces.steps_per_second(self._beat.pace, run.step, run.schedule.steps)
            self._beat.pace = change(min(now, self.status.speed or now) if change is paces.slower else now)
            self._beat.restart(time.monotonic())

        self._with_run(command)

    def _send(self, command: Callable[[], object]) -> None:
        self._sent += 1
        self._commands.put(command)

    def _with_run(self, command: Callable[[Run], None]) -> None:
        self._send(lambda: command(self._run) if self._run else None)

    def _heading(self, run: Run) -> int:
        return run.step if self._target is None else self._target

    def _go(self, step: int, play: bool, until: int | None = None) -> None:
        assert self._run
        gap = self._run.gap_at(step)
        if gap and self._run.step == gap.start - 1:
            step = self._cross(gap)
        self._target = max(0, min(step, self._run.last_step))
        self._playing = play
        self._until = until
        self._sought = time.monotonic()
        self._error = ""

    def _cross(self, gap: range) -> int:
        """Returns the step after it."""
        self._notice = Notice(gap_message(gap), is_bad=True)
        return gap.stop

    def _build(self, plan: Plan) -> Run:
        self._tell(replace(self.status, busy="starting"))
        from ..engine import jit  # here, so that Numba loads after the first frame

        compiling = not self._warm and not jit.is_compiled()
        self._tell(replace(self.status, busy="compiling (first start only)" if compiling else "recording the graph"))
        run = plan.start()
        if not self._warm:
            run.setup.network().warm_up()
            self._warm = True
        _ = run.setup.corpus.baselines, run.setup.corpus.summary()  # slow on a large text, so not left to a frame
        gc.freeze()  # a full collection of all that is loaded by now would hold up a key for 80 ms
        gc.set_threshold(10_000)
        return run

    def _prepare(self, plan: Plan) -> Run:
        if plan not in self._prepared:
            self._prepared[plan] = self._build(plan)
            self._share_keyframes()
        return self._prepared[plan]

    def _keep(self, run: Run) -> None:
        self._runs.append(run)
        self._run = run
        self.autosaves[run] = Autosave(run.newest)
        self.autosaves[run].reserve()
        self._share_keyframes()

    def _share_keyframes(self) -> None:
        runs = [*self._runs, *self._prepared.values()]
        for run in runs:
            run.keyframes.fit(BUDGET_BYTES // len(runs))

    def _serve(self) -> None:
        while not self._stopping:
            try:
                self._work(self._obey())
                self._save_what_is_due()
            except Exception as error:  # shown, so that the screen never just stands still
                self._playing = False
                self._target = None
                self._error = str(error) if isinstance(error, UserError) else faults.record(error)
                self._tell(replace(self.status, playing=False, busy="", error=self._error))
            if self._target is None:
                self._finished = self._taken
        if self._run:
            self._run.snapshot()

    def _obey(self) -> bool:
        """Do the commands that come before the next step is due. Returns whether there were any."""
        obeyed = False
        wait = 0 if self._target is not None else max(0, self._beat.due - time.monotonic()) if self._playing else None
        if wait is None:
            wait = min(self._seconds_until_saves().values(), default=None)
        try:
            while not self._stopping:
                command = self._commands.get(timeout=wait)
                self._taken += 1
                if self._run and self._run.step == self._run.furthest_step:
                    self._run.snapshot()  # the command may leave this run
                command()
                obeyed = True
                wait = 0
        except queue.Empty:
            pass
        return obeyed

    def _seconds_until_saves(self) -> dict[Run, float]:
        waits = {run: autosave.seconds_until_due(run.furthest_step) for run, autosave in self.autosaves.items()}
        return {run: seconds for run, seconds in waits.items() if seconds is not None}

    def _save_what_is_due(self) -> None:
        for run, seconds in self._seconds_until_saves().items():
            if seconds == 0 and not self._stopping:
                try:
                    shown_step = run.snapshot().step
                    self.autosaves[run].save(run.newest, shown_step)
                except UserError as error:
                    if self.autosaves[run].failures == 1:
                        self._notice = Notice(f"The run is not being saved as it goes: {error}", is_bad=True)
                        self._tell(replace(self.status, notice=self._notice))

    def _work(self, urgent: bool) -> None:
        run = self._run
        now = time.monotonic()
        if run is None or self._stopping:
            return
        if self._target is not None:
            if not run.approach(self._target):
                if now - max(self._sought, self._published) > 2 * PUBLISH_SECONDS:
                    self._tell(replace(self.status, busy=f"going to step {self._target:,}, now at {run.step:,}"))
                return
            if gap := run.gap_at(self._target):
                self._notice = Notice(gap_message(gap), is_bad=True)
            self._target = None
            urgent = True
            self._beat.restart(now)
        if self._playing:
            urgent |= self._play(run, now)
        if urgent or now - self._published > PUBLISH_SECONDS or self._beat.due - now > PUBLISH_SECONDS:
            speed = self._beat.speed(now, run.step) if self._playing else 0.0
            status = Status(run, run.snapshot(), tuple(self._runs), self._playing, self._beat.pace, speed)
            self._tell(replace(status, error=self._error, notice=self._notice, cue=self._cue), urgent)

    def _play(self, run: Run, now: float) -> bool:
        """Take the steps that are due. Returns whether that was the end."""
        end = min(self._until or run.last_step, run.last_step)
        before = run.step
        if count := min(end - before, self._beat.steps_due(now, before, run.schedule.steps)):
            gap = run.gap_at(before + 1)
            run.approach(self._cross(gap) if gap else before + max(0, count))
            self._beat.took(now, min(count, max(0, run.step - before)), before, run.schedule.steps)
        self._playing = run.step < min(end, run.last_step)
        return not self._playing

    def _tell(self, status: Status, urgent: bool = True) -> None:
        self.status = status
        self._published = time.monotonic()
        if urgent:
            self.notify()
