"""Do a job with a script in a child process, whose writes go to a scratch folder."""

import functools
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from .. import files, folders
from ..model.model import Model
from ..model.recording.child_process import Limit, run_within
from . import sandbox
from .sandbox import Launch

T = TypeVar("T")
LIMIT = Limit(60.0, "for a script", counts_waiting=False)


def launch_of(model: Model, seed: int | None = None) -> Launch:
    assert model.path, "a script runs only from the file that the user named"
    return Launch(model.source, model.path, model.arguments, seed)


def run_script_job(job: Callable[[Launch], T], launch: Launch) -> T:
    """Return what the job gives, or raise `Mistake`. The job must pickle."""
    parent = folders.cache() / "scratch"
    with files.writing(parent):
        parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    scratch = files.claim(parent / "script", folder=True)
    try:
        return run_within(LIMIT, functools.partial(_in_sandbox, job, launch, scratch))
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _in_sandbox(job: Callable[[Launch], T], launch: Launch, scratch: Path) -> T:
    sandbox.enter(launch, scratch)
    return job(launch)
