"""The feed: what a process shows of the run that it trains, in a folder that lasts as long as its claim.

A checkpoint has every loss so far, and is too slow to write every second. Here the losses are only appended.
"""

import contextlib
import enum
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors
import safetensors.numpy

from .. import files, folders
from ..errors import UserError
from ..training.history import Evaluation, History, ParentLoss
from ..training.snapshot import Best, Snapshot, State
from .throttle import Throttle

LIVE = "live"
HISTORY = "history"  # a row for each step from 0: its loss, and the two totals
NOW = "now"  # the newest state, in the safetensors format
STOP = "stop"  # Another process creates this file to ask the trainer to stop.
COLUMNS = 3
INTERVAL_SECONDS = 1.0
SHARE_OF_TIME = 0.01
UNREADABLE = (OSError, ValueError, KeyError, TypeError, safetensors.SafetensorError)


class Activity(enum.Enum):
    TRAINING = "training"
    OPEN = "in a dashboard"
    FINISHED = "finished"
    STOPPED = "stopped"
    DIED = "died"
    SILENT = "silent"  # Its holder gives no sign of life, and this host cannot tell whether it has died.

    @property
    def is_live(self) -> bool:
        return self in (Activity.TRAINING, Activity.OPEN)


class FeedWriter:
    """The writer of the feed of a run that this process has claimed. Nothing that goes wrong here may stop a run."""

    def __init__(self) -> None:
        self._throttle = Throttle(INTERVAL_SECONDS, SHARE_OF_TIME, first_after=0.0)
        self._step = -1  # the latest step that was published
        self._n_rows = 0

    def seconds_until_due(self, newest_step: int) -> float | None:
        return self._throttle.seconds_until_due() if newest_step > self._step else None

    def publish(self, run_file: Path, newest: Snapshot) -> None:
        if not (folder_of(run_file) / HISTORY).exists():  # Each claim begins with an empty feed.
            self._n_rows = 0
        self._step = newest.step
        if self._n_rows == 0:  # A resumed run's whole past is not timed, since later writes will take far less.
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
    history = newest.history.until(newest.step)
    tensors = {
        "steps": np.array([newest.step, newest.best.step if newest.best else -1]),
        "weights": newest.state.weights,
        "optimizer": newest.state.optimizer,
        "best": newest.best.weights if newest.best else np.empty(0),
        "evaluations": np.array(history.evaluations, np.float64).reshape(-1, len(Evaluation._fields)),
        "parent_losses": np.array(history.parent_losses, np.float64).reshape(-1, len(ParentLoss._fields)),
    }
    return safetensors.numpy.save(tensors)


def folder_of(run_file: Path) -> Path:
    return folders.state() / LIVE / run_file.stem


def is_asked_to_stop(run_file: Path) -> bool:
    return (folder_of(run_file) / STOP).exists()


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
        parent_rows = tensors.get("parent_losses", np.empty(0)).tolist()  # A trainer of release 0.2.0 writes none.
        parent_losses = tuple(ParentLoss(int(at), loss) for at, loss in parent_rows)
        return News(
            state=State(step, tensors["weights"], tensors["optimizer"]),
            history=History(rows[1:, 0], rows[:, 1:], evaluations, parent_losses),
            best=Best(best_step, tensors["best"]) if best_step >= 0 else None,
        )
    except UNREADABLE:
        return None
