"""The background trainer, which takes over a saved run and outlives this process and its terminal."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import IO, NamedTuple

from .. import files, folders
from ..errors import UserError
from . import holders
from .feed import Activity
from .saves import Saved

LOG = "background.log"
POLL_SECONDS = 0.05
PATIENCE_SECONDS = 600  # A large model takes a while to record.
IS_WINDOWS = os.name == "nt"

# The subprocess module has these only on Windows.
CREATE_NEW_PROCESS_GROUP = 0x00000200
CREATE_BREAKAWAY_FROM_JOB = 0x01000000
CREATE_NO_WINDOW = 0x08000000


class Detached(NamedTuple):
    saved: Saved
    outlives_session: bool  # It is false if Windows keeps the trainer in a job that may end with this session.


def train_in_background(saved: Saved) -> Detached:
    """Start a trainer on a run that nobody holds, and wait until it holds the run or has finished it."""
    log = folders.state() / LOG
    with files.writing(log), open(log, "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as output:
        said_before = output.tell()
        try:
            trainer, outlives_session = _start(saved.path, output)
        except OSError as error:
            raise UserError(f"cannot start {sys.executable}: {error.strerror or error}") from None
    deadline = time.monotonic() + PATIENCE_SECONDS
    while trainer.poll() is None and not _is_training(saved.path):
        if time.monotonic() > deadline:
            trainer.kill()
        time.sleep(POLL_SECONDS)
    if trainer.returncode:
        said = log.read_bytes()[said_before:].decode(errors="replace").splitlines()
        why = said[-1].removeprefix("microgpt-tui: ") if said else f"the trainer ended with status {trainer.returncode}"
        raise UserError(why)
    return Detached(saved, outlives_session or trainer.returncode == 0)


def _start(run_file: Path, errors: IO[bytes]) -> tuple["subprocess.Popen[bytes]", bool]:
    """Return the trainer, and whether it is free of this session."""
    command = [sys.executable, "-P", "-m", "microgpt_tui", "train", "--quiet", "--handed-over"]

    def start(flags: int) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            [*command, "--resume", str(run_file)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            start_new_session=True,
            creationflags=flags,
        )

    if not IS_WINDOWS:
        return start(0), True
    # A virtual environment's python.exe starts the real one, which opens a console if it inherits none.
    # So the trainer gets a console without a window, where DETACHED_PROCESS would give it no console.
    hidden = CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP
    try:
        return start(hidden | CREATE_BREAKAWAY_FROM_JOB), True  # OpenSSH ends its job with the connection.
    except PermissionError:  # The job lets no process leave.
        return start(hidden), False


def _is_training(run_file: Path) -> bool:
    """Tell whether a trainer holds the run.

    The record is read first, so that the lock is left alone while the trainer tries to take it.
    """
    return holders.holder_of(run_file) is not None and holders.activity_of(run_file) is Activity.TRAINING
