"""What a process shows of the run that it trains, in a folder that lasts as long as that.

A checkpoint has every loss so far, and is too slow to write every second. Here the losses are only appended.
"""

import contextlib
import enum
import json
import shutil
import socket
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors
import safetensors.numpy

from .. import files, folders
from ..errors import UserError
from . import locks, saves
from .history import Evaluation, History
from .snapshot import Best, Snapshot, State
from .throttle import Throttle

LIVE = "live"
HOLDER = "holder.json"
HISTORY = "history"  # a row for each step from 0: its loss, and the two totals
NOW = "now"  # in the safetensors format
STOP = "stop"  # another process puts it there
COLUMNS = 3
INTERVAL_SECONDS = 1.0
SHARE_OF_TIME = 0.01
UNREADABLE = (OSError, ValueError, KeyError, TypeError, safetensors.SafetensorError)


class Holder(NamedTuple):
    is_dashboard: bool
    save: str | None  # its --save, as an absolute path
    host: str


class Activity(enum.Enum):
    TRAINING = "training"
    OPEN = "in a dashboard"
    FINISHED = "finished"
    STOPPED = "stopped"
    DIED = "died"

    @property
    def is_live(self) -> bool:
        return self in (Activity.TRAINING, Activity.OPEN)


class FeedWriter:
    """Nothing that goes wrong here may stop a run."""

    def __init__(self, is_dashboard: bool, save: Path | None = None) -> None:
        self._holder = Holder(is_dashboard, str(save.resolve()) if save else None, socket.gethostname())
        self._throttle = Throttle(INTERVAL_SECONDS, SHARE_OF_TIME, first_after=0.0)
        self._folder: Path | None = None
        self._step = -1  # the latest that was published
        self._n_rows = 0

    @property
    def is_asked_to_stop(self) -> bool:
        return self._folder is not None and (self._folder / STOP).exists()

    def open(self, run_file: Path) -> None:
        """Whose lock this process holds."""
        if self._folder == folder_of(run_file):
            return
        self.close()
        self._folder = folder_of(run_file)
        self._n_rows = 0
        shutil.rmtree(self._folder, ignore_errors=True)  # of a trainer that died
        with contextlib.suppress(OSError, UserError):
            saves.private_folder(LIVE)
            self._folder.mkdir()
            files.write_whole(self._folder / HOLDER, json.dumps(self._holder).encode(), durable=False)

    def close(self) -> None:
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)
        self._folder = None

    def seconds_until_due(self, newest_step: int) -> float | None:
        return self._throttle.seconds_until_due() if newest_step > self._step else None

    def publish(self, run_file: Path, newest: Snapshot) -> None:
        self.open(run_file)
        self._step = newest.step
        if self._n_rows == 0:  # a resumed run's whole past, which says nothing of what later writes will take
            self._append(run_file, newest)
        with self._throttle.writing(), contextlib.suppress(UserError):
            if self._append(run_file, newest):
                files.write_whole(folder_of(run_file) / NOW, _now(newest), private=True, durable=False)

    def _append(self, run_file: Path, newest: Snapshot) -> bool:
        first = self._n_rows
        rows = np.zeros((newest.step + 1 - first, COLUMNS))
        rows[:, 1:] = newest.history.totals[first : newest.step + 1]
        rows[first == 0 :, 0] = newest.history.losses[max(0, first - 1) : newest.step]
        try:
            with (folder_of(run_file) / HISTORY).open("r+b" if first else "wb") as file:
                file.seek(first * COLUMNS * rows.itemsize)
                file.write(rows.tobytes())
        except OSError:
            return False
        self._n_rows += len(rows)
        return True


def _now(newest: Snapshot) -> bytes:
    evaluations = newest.history.until(newest.step).evaluations
    tensors = {
        "steps": np.array([newest.step, newest.best.step if newest.best else -1]),
        "weights": newest.state.weights,
        "optimizer": newest.state.optimizer,
        "best": newest.best.weights if newest.best else np.empty(0),
        "evaluations": np.array(evaluations, np.float64).reshape(-1, len(Evaluation._fields)),
    }
    return safetensors.numpy.save(tensors)


def folder_of(run_file: Path) -> Path:
    return folders.state() / LIVE / run_file.stem


def holder_of(run_file: Path) -> Holder | None:
    """It may have died."""
    try:
        return Holder(*json.loads((folder_of(run_file) / HOLDER).read_bytes())) if saves.is_own(run_file) else None
    except UNREADABLE:
        return None


def live_activity(run_file: Path) -> Activity | None:
    """None if its last trainer ended in good order."""
    if not saves.is_own(run_file):
        return None
    try:
        is_held = locks.is_held(run_file)
    except (locks.NoLocks, UserError):  # then it has to be taken at its word
        is_held = folder_of(run_file).exists()
    holder = holder_of(run_file)  # after the lock: a trainer takes its folder away before it lets go
    if is_held:
        return Activity.TRAINING if holder and not holder.is_dashboard else Activity.OPEN
    return Activity.DIED if holder else None


class News(NamedTuple):
    state: State
    history: History
    best: Best | None

    def of(self, start: Snapshot) -> Snapshot:
        return replace(start, state=self.state, history=self.history, best=self.best)


def read(run_file: Path) -> News | None:
    folder = folder_of(run_file)
    try:
        tensors = safetensors.numpy.load((folder / NOW).read_bytes())
        step, best_step = tensors["steps"].tolist()
        rows = np.asarray(np.memmap(folder / HISTORY, np.float64, "r", shape=(step + 1, COLUMNS)))
        evaluations = tuple(Evaluation(int(at), *figures) for at, *figures in tensors["evaluations"].tolist())
        return News(
            state=State(step, tensors["weights"], tensors["optimizer"]),
            history=History(rows[1:, 0], rows[:, 1:], evaluations),
            best=Best(best_step, tensors["best"]) if best_step >= 0 else None,
        )
    except UNREADABLE:
        return None
