"""The watcher of a model's file, through which each saved version is recorded and trained."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace

from .. import faults, progress
from ..errors import UserError
from ..model.model import Model, read_model
from ..model.recording import child_process
from .commands import Command, Reload, ReportOnModel
from .reload import check_reload
from .status import Notice, Status

POLL_SECONDS = 0.02
SPARE_AFTER_SECONDS = 0.4  # Starting a process sooner would slow the run that was just reloaded.
SLOW_SECONDS = 0.3  # The screen says that a recording is under way once it has taken this long.

Reading = Model | str  # A text says why the file cannot be read.


class ModelWatcher:
    """A thread that has each saved version of a model's file recorded and reloaded.

    It reads the whole file at each poll, since the times of files are coarse on some disks and stale on others.
    """

    def __init__(self, model: Model, status: Callable[[], Status], send: Callable[[Command], None]) -> None:
        assert model.path
        self.model = model  # the latest version that could be recorded
        self._path = model.path
        self._status = status
        self._send = send
        self._stopped = threading.Event()
        threading.Thread(target=self._serve, name="watching", daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def _serve(self) -> None:
        handled: Reading = replace(self.model, revision=1)
        last = handled
        handled_at = time.monotonic()
        while not self._stopped.wait(POLL_SECONDS):
            reading = self._read()
            is_whole = reading == last  # An editor may be halfway through writing.
            last = reading
            try:
                if is_whole and reading != handled:
                    handled = reading if self._handle(reading) else ""
                    handled_at = time.monotonic()
                elif time.monotonic() - handled_at > SPARE_AFTER_SECONDS:
                    child_process.start_spare()
            except Exception as error:  # The next save tries again.
                handled = reading
                self._report(f"cannot reload {self.model.name}: {faults.record(error)}")

    def _read(self) -> Reading:
        try:
            return read_model(self._path)
        except UserError as error:
            return str(error)

    def _handle(self, reading: Reading) -> bool:
        """Reload a new version, or report what is wrong with it.

        Return False if it is still to be handled, because no run is shown yet or another save came first.
        """
        run = self._status().run
        if run is None:
            return False
        if isinstance(reading, str):
            self._report(reading)
        elif reading.source == self.model.source:
            self._send(ReportOnModel(None))
        else:
            model = replace(reading, revision=self.model.revision + 1)
            try:
                with progress.cancelled_when(self._while_recording(reading)):
                    check_reload(run.plan.with_model(model))
            except progress.Cancelled:
                return False
            except UserError as error:
                self._report(str(error))
            else:
                self.model = model
                self._send(Reload(model))
        return True

    def _while_recording(self, reading: Model) -> Callable[[], bool]:
        """Return the check that tells a recording whether to give up. It also reports a slow one, once."""
        slow_from: float | None = time.monotonic() + SLOW_SECONDS

        def is_cancelled() -> bool:
            nonlocal slow_from
            if slow_from and time.monotonic() > slow_from:
                slow_from = None
                self._send(ReportOnModel(Notice(f"recording {reading.name}…")))
            return self._stopped.is_set() or self._read() != reading

        return is_cancelled

    def _report(self, problem: str) -> None:
        self._send(ReportOnModel(Notice(problem, is_bad=True)))
