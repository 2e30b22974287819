"""Hand a saved run to a trainer that outlives this process and its terminal."""

import os
import subprocess
import sys
import time
from pathlib import Path

from .. import files, folders
from ..errors import UserError
from . import feed

LOG = "background.log"
POLL_SECONDS = 0.05
PATIENCE_SECONDS = 600  # a large model takes a while to record
WINDOWS_DETACHED = 0x00000008 | 0x00000200  # no console, and a process group of its own


def train_in_background(run_file: Path) -> None:
    """Returns once that trainer holds the run, or has finished it. Nobody may hold its lock."""
    log = folders.state() / LOG
    command = [sys.executable, "-P", "-m", "microgpt_tui", "train", "--quiet", "--resume", str(run_file)]
    with files.writing(log), open(log, "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as output:
        said_before = output.tell()
        trainer = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=output,
            start_new_session=True,
            creationflags=WINDOWS_DETACHED if os.name == "nt" else 0,
        )
    deadline = time.monotonic() + PATIENCE_SECONDS
    while trainer.poll() is None:
        if feed.holder_of(run_file) and feed.live_activity(run_file) is feed.Activity.TRAINING:
            return
        if time.monotonic() > deadline:
            trainer.kill()
        time.sleep(POLL_SECONDS)
    if trainer.returncode:
        said = log.read_bytes()[said_before:].decode(errors="replace").splitlines()
        raise UserError(said[-1].removeprefix("microgpt-tui: ") if said else f"its status is {trainer.returncode}")
