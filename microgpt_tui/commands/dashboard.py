"""The bare `microgpt-tui` command, which opens the dashboard."""

import contextlib
import locale
import os
import signal
import sys
from argparse import Namespace
from collections.abc import Callable
from typing import TYPE_CHECKING, NoReturn

from ..data.tasks import built_in_task, has_table
from ..errors import UserError
from ..plan import Plan
from ..screen.presenter import Presenter
from ..screen.tour.player import TourPlayer
from ..screen.widgets.samples import SamplingState
from ..storage.detach import Detached
from ..storage.saves import Saved, short_id
from ..training.snapshot import Snapshot
from ..ui.terminal.environment import prepare_environment
from ..worker.commands import Command, Open
from ..worker.worker import Worker
from .common import how_to_resume, plan_for
from .printing import note
from .sample_output import in_rows, print_samples
from .signals import STOP_SIGNALS
from .tour import read_tour

if TYPE_CHECKING:
    from ..ui.app import Dashboard

STALL_SECONDS = 5.0


def main(arguments: Namespace) -> NoReturn:
    run(arguments, _run_presenter if arguments.tour is None else _tour_presenter)


def run(arguments: Namespace, make_presenter: Callable[[Namespace], Presenter]) -> NoReturn:
    prepare_environment()
    app = _dashboard(arguments, make_presenter(arguments))
    caught: list[int] = []

    def stop(number: int, _: object) -> None:
        caught.append(number)
        app.soon(app.exit)

    for number in STOP_SIGNALS:  # This holds under nohup too, since a dashboard is of no use without its terminal.
        signal.signal(number, stop)
    sys.setswitchinterval(0.0005)  # Recording and compiling hold the GIL, and keys must get through.
    app.call_later(lambda: app.exit() if caught else None)
    try:
        app.run()
    finally:
        saves = app.worker.stop_and_save()
    for number in STOP_SIGNALS:  # The runs are safe now.
        signal.signal(number, signal.SIG_IGN if caught else signal.SIG_DFL)
    if not app.writer or app.writer.drain(STALL_SECONDS):
        with contextlib.suppress(OSError):
            _report(app, saves)
    app.jobs.wait()
    failed = app.return_code or app.worker.status.error or any(isinstance(save, UserError) for save in saves)
    status = 1 if failed else 0
    os._exit(128 + caught[0] if caught else status)  # This does not wait for a compile or a recording to end.


def _dashboard(arguments: Namespace, presenter: Presenter) -> "Dashboard":
    _take_terminal()
    from ..ui.app import Dashboard  # It loads after the checks, so that a mistake is answered at once.
    from ..ui.appearance import Appearance

    appearance = Appearance(arguments.theme, ascii=arguments.ascii or not _carries_braille(), fps=arguments.fps)
    return Dashboard(presenter, appearance)


def _run_presenter(arguments: Namespace) -> Presenter:
    if arguments.stop:
        raise UserError("--stop goes with --tour")
    plan = plan_for(arguments)
    return presenter_for(plan, Open(plan, play=not arguments.paused), arguments.pace)


def presenter_for(plan: Plan, first_command: Command, pace: float) -> Presenter:
    worker = Worker(pace)
    worker.send(first_command)
    return Presenter(worker, plan.settings.temperature, view="task" if has_table(built_in_task(plan.text)) else "live")


def _tour_presenter(arguments: Namespace) -> Presenter:
    if set(arguments.choices) - {"model"} or "resume" in arguments:
        raise UserError("a tour sets its own data and settings, so --tour takes no training flags but --model")
    stops = read_tour(arguments.tour, arguments.choices.get("model"))
    first = (arguments.stop or 1) - 1
    if first >= len(stops):
        raise UserError(f"--stop {arguments.stop}: the tour ends at stop {len(stops)}")
    tour = TourPlayer(stops, arguments.arrow_clicker, first)
    worker = Worker(arguments.pace)
    for command in tour.opening_commands():
        worker.send(command)
    return Presenter(worker, stops[first].temperature, tour)


def _take_terminal() -> None:
    """Read keys from the terminal, even when the data came on standard input. Refuse to go on without one."""
    if sys.stdout.isatty() and not sys.stdin.isatty():
        with contextlib.suppress(OSError, AttributeError):
            os.dup2(os.open(os.ttyname(sys.stdout.fileno()), os.O_RDWR), sys.stdin.fileno())
    if not (sys.stdout.isatty() and sys.stdin.isatty()) or os.environ.get("TERM") == "dumb":
        raise UserError("the dashboard needs a terminal (over SSH, use ssh -t); without one, use: microgpt-tui train")


def _carries_braille() -> bool:
    encodings = [sys.stdout.encoding]
    if os.name == "posix":
        encodings.append(locale.getencoding())
    return all("⠶".encode(encoding, "ignore") for encoding in encodings)


def _report(app: "Dashboard", saves: list[Saved | UserError]) -> None:
    """Print what stays in the terminal after the dashboard has closed."""
    status = app.worker.status
    if status.snapshot and not app.presenter.tour:
        _report_samples(status.snapshot, app.presenter.states.get(SamplingState))
    if status.error:
        note(f"microgpt-tui: {status.error}")
    for save in saves:
        if isinstance(save, UserError):
            note(f"microgpt-tui: the run is not saved: {save}")
        else:
            note(how_to_resume("microgpt-tui", save))
    if status.detached:
        _report_detached(status.detached)
    for job in app.jobs.running:
        note(f"still {job}…")


def _report_detached(detached: Detached) -> None:
    name = short_id(detached.saved.path)
    note(f"run {name} is training on from step {detached.saved.step:,} in the background")
    note(f"  watch it with: microgpt-tui watch {name}")
    note(f"  stop it with:  microgpt-tui runs stop {name}")
    if not detached.outlives_session:
        note("Windows does not let the trainer leave this session, so it may end when you close this or log out")
        note(f"  then go on from its last save with: microgpt-tui train --resume {name}")


def _report_samples(snapshot: Snapshot, sampling: SamplingState) -> None:
    print(f"samples at step {snapshot.step:,}, temperature {sampling.temperature:.2f}:")
    print_samples(snapshot, sampling.temperature, in_rows, sampling.redraws, sampling.comparing)
