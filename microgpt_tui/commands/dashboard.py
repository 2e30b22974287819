"""`microgpt-tui`"""

import contextlib
import locale
import os
import signal
import sys
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from ..errors import UserError
from ..probes.samples import shown_samples
from ..training.setup import FINAL_SAMPLES
from ..training.worker import Worker
from ..ui.terminal.environment import prepare_environment
from .common import how_to_resume, note, plan_for, printable
from .signals import STOP_SIGNALS

if TYPE_CHECKING:
    from ..ui.app import Dashboard

STALL_SECONDS = 5.0


def main(arguments: Namespace) -> NoReturn:
    prepare_environment()
    app = _dashboard(arguments)
    caught = list[int]()

    def stop(number: int, _: object) -> None:
        caught.append(number)
        app.soon(app.exit)

    for number in STOP_SIGNALS:  # also under nohup: without its terminal a dashboard is only an orphan
        signal.signal(number, stop)
    sys.setswitchinterval(0.0005)  # recording and compiling hold the GIL, and keys must get through
    app.call_later(lambda: app.exit() if caught else None)
    try:
        app.run()
    finally:
        notes, saved = _save(app.worker)
    for number in STOP_SIGNALS:  # the runs are safe now
        signal.signal(number, signal.SIG_IGN if caught else signal.SIG_DFL)
    if not app.writer or app.writer.drain(STALL_SECONDS):
        with contextlib.suppress(OSError):
            _farewell(app, notes)
    app.jobs.wait()
    failed = bool(app.return_code or app.worker.status.error or not saved)
    os._exit(128 + caught[0] if caught else failed)  # without waiting for a compile or a recording to end


def _dashboard(arguments: Namespace) -> "Dashboard":
    if arguments.tour is not None and (arguments.choices or "resume" in arguments):
        raise UserError("a tour sets its own data and settings, so --tour takes no training flags")
    worker = Worker(arguments.pace)
    guide = None
    if arguments.tour is None:
        plan = plan_for(arguments)
        worker.open(plan, play=not arguments.paused)
    else:
        from ..ui.tour import script
        from ..ui.tour.guide import Guide

        stops = script.read(Path(arguments.tour) if arguments.tour else script.BUILT_IN)
        plan = stops[0].plan
        guide = Guide(stops, worker, arguments.arrow_clicker)
    _take_terminal()
    from ..ui.app import Dashboard  # after the checks, so that a mistake is answered at once
    from ..ui.looks import Looks

    looks = Looks(arguments.theme, arguments.ascii or not _carries_braille(), arguments.fps)
    return Dashboard(worker, plan.settings.temperature, looks, guide)


def _take_terminal() -> None:
    """Keys come from the terminal even when the data came on standard input."""
    if sys.stdout.isatty() and not sys.stdin.isatty():
        with contextlib.suppress(OSError, AttributeError):
            os.dup2(os.open(os.ttyname(sys.stdout.fileno()), os.O_RDWR), sys.stdin.fileno())
    if not (sys.stdout.isatty() and sys.stdin.isatty()) or os.environ.get("TERM") == "dumb":
        raise UserError("the dashboard needs a terminal (over SSH, use ssh -t); without one, use: microgpt-tui train")


def _carries_braille() -> bool:
    encodings = [sys.stdout.encoding, *[locale.getencoding()] * (os.name == "posix")]
    return all("⠶".encode(encoding, "ignore") for encoding in encodings)


def _save(worker: Worker) -> tuple[list[str], bool]:
    """Every run that took a step; the one shown goes last, to be the newest. Returns what to say, and success."""
    worker.stop()
    notes = []
    saved = True
    shown = worker.status
    for run, autosave in sorted(worker.autosaves.items(), key=lambda pair: pair[0] is shown.run):
        step = run.newest.step
        if run is shown.run and shown.snapshot and shown.snapshot.step < shown.snapshot.history.last_step:
            step = shown.snapshot.step  # it had been wound back
        try:
            if run.newest.step:
                notes.append(how_to_resume("microgpt-tui", autosave.save(run.newest, step)._replace(step=step)))
        except UserError as error:
            notes.append(f"microgpt-tui: the run is not saved: {error}")
            saved = False
    return notes, saved


def _farewell(app: "Dashboard", notes: list[str]) -> None:
    status = app.worker.status
    controls = app.director.controls
    if status.snapshot and not app.guide:
        shown = shown_samples(
            status.snapshot, controls.temperature, FINAL_SAMPLES, controls.redraws, controls.comparing
        )
        rows = ["  ".join(sample.text for sample in shown.items[i : i + 5]) for i in range(0, FINAL_SAMPLES, 5)]
        print(f"samples at step {shown.step:,}, temperature {controls.temperature:.2f}:")
        print(printable(rows), end="", flush=True)
    if status.error:
        note(f"microgpt-tui: {status.error}")
    for line in [*notes, *(f"still {job}…" for job in app.jobs.running)]:
        note(line)
