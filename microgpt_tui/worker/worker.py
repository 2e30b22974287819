"""The thread that owns the runs. It takes commands between slices of steps, and never waits for the screen."""

from __future__ import annotations

import contextlib
import gc
import queue
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from .. import faults
from ..errors import UserError
from ..experiments.no_effect import notes_on_model
from ..model.model import Model
from ..plan import Plan
from ..settings.settings import Choices
from ..storage.detach import train_in_background
from ..storage.saves import Saved
from ..training.best import setback
from ..training.own_mask import notes_on_own_mask
from ..training.run import Run
from ..training.snapshot import Snapshot
from . import commands
from .background_experiment import BackgroundExperiment
from .commands import Command
from .followed_run import FollowedRun, FollowingPlayhead
from .playhead import Playhead
from .reload import Comparison, in_short
from .run_kind import RunKind
from .run_store import RunStore
from .status import ExperimentStatus, Notice, RunId, Status
from .tour_runs import TourRuns

if TYPE_CHECKING:
    from .model_watcher import ModelWatcher

AnyRun = TypeVar("AnyRun", bound=Run)

PUBLISH_SECONDS = 0.04
STOP_SECONDS = 0.3  # This is enough for a slice of steps.


class _Stopped(Exception):
    """A sign that the worker was stopped in the middle of a command. The rest of that command is dropped."""


class Worker:
    """The owner of the dashboard's runs, which works on a thread of its own. Its public methods are for others."""

    def __init__(self, pace: float) -> None:
        self.status = Status(pace=pace, busy="starting")
        self.on_change: Callable[[], object] = lambda: None
        """The worker calls this for what should be shown at once. Steady progress must be fetched from `status`."""
        self._commands: queue.SimpleQueue[Command | None] = queue.SimpleQueue()  # None only wakes the thread.
        self._thread = threading.Thread(target=self._serve, name="training", daemon=True)
        self._store = RunStore()
        self._tour = TourRuns(self._store, self._start_run)
        self._playhead: Playhead | None = None
        self._watcher: ModelWatcher | None = None
        self._comparison: Comparison | None = None
        self._experiment: BackgroundExperiment | None = None
        self._judged: set[RunId] = set()  # the runs whose end has been compared with their best
        self._warm_precisions: set[int] = set()  # the precisions whose loops have been compiled or loaded
        self._using_runs = threading.Lock()  # Only the thread that holds it may change or save a run.
        self._sending = threading.Lock()
        self._request_id = 0
        self._published_at = 0.0
        self._n_sent = 0
        self._n_taken = 0
        self._n_finished = 0
        self._is_stopping = False

    @property
    def idle(self) -> bool:
        """Tell whether every command so far has been carried out, and its result published."""
        return self._n_finished == self._n_sent

    def start(self) -> None:
        self._thread.start()

    def send(self, command: Command) -> None:
        """Queue a command, without waiting for it."""
        with self._sending:
            self._n_sent += 1
            self._commands.put(command)

    def stop(self) -> None:
        """End the worker and its helpers. Wait for a slice of steps, but not for a compile or a recording."""
        self._is_stopping = True
        self._commands.put(None)
        self._stop_experiment()
        if self._watcher:
            self._watcher.stop()
        self._tour.stop()
        if self._thread.is_alive() and self.status.run:
            self._thread.join(STOP_SECONDS)

    def stop_and_save(self) -> list[Saved | UserError]:
        """Stop, and save the runs once the worker has finished the step or evaluation that is under way."""
        self.stop()
        with self._using_runs, contextlib.closing(self._store):
            self._keep_newest_state()
            shown = self.status.snapshot
            if shown is None or self.status.run is None:
                return []
            was_wound_back = shown.step < shown.history.last_step
            return list(
                self._store.save_all(self.status.run.id, shown.step if was_wound_back else shown.schedule.steps)
            )

    def _serve(self) -> None:
        with self._using_runs:
            while not self._is_stopping:
                try:
                    had_commands = self._run_commands()
                    if self._playhead and not self._is_stopping:
                        self._advance(self._playhead, had_commands)
                        self._autosave()
                except _Stopped:
                    break
                except Exception as error:  # It is shown, so that the screen never just stands still.
                    self._fail(error)
                if not self._playhead or self._playhead.target is None:
                    self._n_finished = self._n_taken

    @contextlib.contextmanager
    def _leaving_runs(self) -> Iterator[None]:
        """Let the runs be saved during slow work that touches none of them, so that quitting need not wait for it."""
        self._using_runs.release()
        try:
            yield
        finally:
            self._using_runs.acquire()
            if self._is_stopping:
                raise _Stopped

    def _run_commands(self) -> bool:
        """Carry out the commands that come before the next step or save is due. Return whether any came."""
        had_commands = False
        wait = self._seconds_until_work()
        while not self._is_stopping:
            try:
                command = self._commands.get(timeout=wait)
            except queue.Empty:
                break
            if command:
                self._n_taken += 1
                self._keep_newest_state()  # The command may leave this run.
                self._run_command(command)
                had_commands = True
                wait = 0
        return had_commands

    def _seconds_until_work(self) -> float | None:
        if not self._playhead:
            return None
        until_step = self._playhead.seconds_until_work()
        return self._store.seconds_until_save() if until_step is None else until_step

    def _keep_newest_state(self) -> None:
        if self._playhead and self._playhead.run.step == self._playhead.run.furthest_step:
            self._playhead.run.snapshot()

    def _run_command(self, command: Command) -> None:
        if self.status.error:
            self.status = replace(self.status, error="")
        match command:
            case commands.Open(plan, play):
                self._open(plan, play)
            case commands.Follow():
                self._follow(command)
            case commands.Watch(model):
                self._watch(model)
            case commands.ReportOnModel(report):
                self._publish(replace(self.status, model_report=report))
            case commands.RepeatRuns(run_ids, n_seeds):
                self._repeat(ExperimentStatus(run_ids, n_seeds))
            case commands.StopExperiment():
                self._stop_experiment()
            case commands.ReportOnExperiment(experiment):
                self.status = replace(self.status, experiment=experiment)
            case commands.Fork(run_id, step, changes):
                self._fork(self._store.find(run_id), step, changes)
            case commands.Prepare(steps):
                self._tour.prepare(steps)
            case commands.Show(plan, step, play_to, pace, beside, request_id):
                playhead = self._show(self._tour.begin_stop(plan, beside, last_step=play_to or step))
                self._watch(plan.model)
                playhead.pacer.pace = pace
                playhead.go(step, play=play_to is not None, play_to=play_to)
                self._request_id = request_id
            case _ if self._playhead:
                self._run_command_on(self._playhead, command)

    def _run_command_on(self, playhead: Playhead, command: Command) -> None:
        match command:
            case commands.Reload(model):
                self._reload(playhead, model)
            case commands.SwitchRun(run_id):
                self._switch(playhead, self._store.after(playhead.run) if run_id is None else self._store.find(run_id))
            case commands.DropRun(run_id):
                self._drop(playhead, self._store.find(run_id))
            case commands.Detach():
                self._detach(playhead)
            case _:
                playhead.obey(command, self.status.speed)

    def _open(self, plan: Plan, play: bool) -> None:
        run = self._start_run(plan)
        with self._leaving_runs():
            on_model = in_short(notes_on_model(run.setup, run.schedule))
        self._store.add(run, own_file=plan.own_file)
        self._show(run).go(plan.first_shown_step, play)
        self._watch(plan.model)
        notes = "; ".join([*plan.resuming_notes(self._store.file_of(run)), *plan.notes, *notes_on_own_mask(run.setup)])
        if text := ". ".join(filter(None, [notes, *on_model])):
            self._notify(Notice(text))

    def _fork(self, parent: Run, step: int, changes: Choices) -> None:
        while not parent.approach(step):  # This may be a long replay, which must not hold up quitting.
            if self._is_stopping:
                raise _Stopped
        fork = self._store.add(parent.fork(step, changes))
        self._show(fork).go(fork.step, play=True)

    def _follow(self, command: commands.Follow) -> None:
        """Show a run that another process trains. From here on, its playhead does all that is special about it."""
        run = self._start(command.plan, lambda saved: FollowedRun(saved, command.path))
        self._store.add(run, RunKind.FOLLOWED)
        self._playhead = FollowingPlayhead(run, self.status.pace, self._notify)
        self._playhead.follow(command.plan.notes, self.send, should_stop=lambda: self._is_stopping)

    def _detach(self, playhead: Playhead) -> None:
        self._publish(replace(self.status, busy="starting a trainer in the background"))
        try:
            saved = self._store.hand_over(playhead.run)
            with self._leaving_runs():
                detached = train_in_background(saved)
        except UserError as error:
            self._store.take_back(playhead.run)
            return self._notify(Notice(f"The run stays here, because no trainer could take it: {error}", is_bad=True))
        playhead.stop()
        self._publish(replace(self.status, detached=detached))

    def _switch(self, playhead: Playhead, run: Run) -> None:
        step = playhead.heading
        self._show(run).go(step, playhead.playing)

    def _drop(self, playhead: Playhead, run: Run) -> None:
        next_run = self._store.after(run)
        if next_run is run:
            return
        try:
            saved = self._store.drop(run)
        except UserError as error:
            return self._notify(Notice(f"The run stays: {error}", is_bad=True))
        if playhead.run is run:
            self._switch(playhead, next_run)
        self._notify(Notice(f"Dropped. It is saved as {saved.path}" if saved else "Dropped."))

    def _repeat(self, status: ExperimentStatus) -> None:
        if self.status.experiment and self.status.experiment.is_running:
            return
        plans = [self._store.summary(self._store.find(run_id)).plan for run_id in status.run_ids]
        self._experiment = BackgroundExperiment(plans, status, self.send)
        self.status = replace(self.status, experiment=status)

    def _stop_experiment(self) -> None:
        if self._experiment:
            self._experiment.stop()

    def _watch(self, model: Model) -> None:
        watched = self.status.watched
        if model.path is None or (watched and watched.path == model.path):
            return
        from .model_watcher import ModelWatcher  # It is slow to import, and seldom needed.

        if self._watcher:
            self._watcher.stop()
        self._watcher = ModelWatcher(model, lambda: self.status, self.send)
        self._publish(replace(self.status, watched=model, model_report=None))

    def _reload(self, playhead: Playhead, model: Model) -> None:
        old = playhead.run
        plan = self._store.summary(old).plan.with_model(model)
        if self._comparison and self._comparison.run is old:  # The old run was never shown.
            before, shown = self._comparison.before, self._comparison.shown
        else:
            before, shown = old.evaluation(), old.setup
        try:
            with self._leaving_runs():
                run = plan.start()
                comparison = Comparison.of(run, before, shown)
        except UserError as error:  # Another run has come into sight since the watcher checked the file.
            return self._publish(replace(self.status, model_report=Notice(str(error), is_bad=True)))
        self.status = replace(self.status, watched=model, model_report=None)
        self._store.add_reload(run, superseded=old)
        self._comparison = comparison
        playhead.carry_over(run)

    def _show(self, run: Run) -> Playhead:
        if not self._playhead:
            self._playhead = Playhead(run, self.status.pace, self._notify)
        self._playhead.run = run
        return self._playhead

    def _start_run(self, plan: Plan) -> Run:
        return self._start(plan, Run)

    def _start(self, plan: Plan, make_run: Callable[[Snapshot], AnyRun]) -> AnyRun:
        """Do the slow part of starting a run, and say on the screen what takes the time."""
        with self._leaving_runs():
            self._publish(replace(self.status, busy="starting"))
            from ..engine import jit  # It is imported here so that Numba loads after the first frame.

            is_first = not self._warm_precisions
            is_compiling = is_first and not jit.is_compiled()
            busy = "compiling (first start only)" if is_compiling else "recording the graph"
            self._publish(replace(self.status, busy=busy))
            run = make_run(plan.first_snapshot(plan.recording))
            if plan.settings.precision not in self._warm_precisions:
                run.setup.network().warm_up()
                self._warm_precisions.add(plan.settings.precision)
            corpus = run.setup.corpus
            _ = corpus.baselines, corpus.summary()  # These are too slow on a large text to leave to a frame.
            if is_first:
                # A full collection of all that is loaded by now would hold up a key for 80 ms.
                # Freezing again later would keep for good whatever garbage there is by then.
                gc.freeze()
                gc.set_threshold(10_000)
            return run

    def _advance(self, playhead: Playhead, had_commands: bool) -> None:
        has_news = playhead.advance()
        now = time.monotonic()
        if playhead.target is not None:
            if now - max(playhead.seek_began, self._published_at) > 2 * PUBLISH_SECONDS:
                busy = f"going to step {playhead.target:,}, now at {playhead.run.step:,}"
                self._publish(replace(self.status, busy=busy))
            return
        if self._comparison and self._comparison.run is playhead.run:
            self.status = replace(self.status, notice=self._comparison.notice())
        elif playhead.run.step == playhead.run.schedule.steps:
            self._judge_end(playhead.run)
        self._comparison = None
        is_urgent = had_commands or has_news
        is_stale = now - self._published_at > PUBLISH_SECONDS
        will_be_stale = playhead.pacer.due - now > PUBLISH_SECONDS
        if is_urgent or (playhead.playing and (is_stale or will_be_stale)):
            self._publish(self._status_at(playhead, now), is_urgent)

    def _judge_end(self, run: Run) -> None:
        summary = self._store.summary(run)
        if summary.id not in self._judged and not summary.kind.is_of_tour and (why := setback(run.snapshot())):
            self.status = replace(self.status, notice=Notice(f"It {why}. b goes there, and s saves it."))
        self._judged.add(summary.id)

    def _status_at(self, playhead: Playhead, now: float) -> Status:
        run = playhead.run
        speed = playhead.speed(now)
        return replace(
            self.status,
            run=self._store.summary(run),
            snapshot=run.snapshot(),
            runs=self._store.summaries(),
            playing=playhead.playing,
            pace=playhead.pace,
            speed=speed if playhead.playing else 0.0,
            busy="",
            request_id=self._request_id,
        )

    def _autosave(self) -> None:
        if error := self._store.save_what_is_due():
            self._notify(Notice(f"The run is not being saved as it goes: {error}", is_bad=True))

    def _fail(self, error: Exception) -> None:
        if self._playhead:
            self._playhead.stop()
        message = str(error) if isinstance(error, UserError) else faults.record(error)
        self._publish(replace(self.status, playing=False, busy="", error=message))

    def _notify(self, notice: Notice) -> None:
        self._publish(replace(self.status, notice=notice))

    def _publish(self, status: Status, is_urgent: bool = True) -> None:
        self.status = status
        self._published_at = time.monotonic()
        if is_urgent:
            self.on_change()
