"""The `microgpt-tui watch` command."""

import contextlib
import os
import time
from argparse import Namespace
from pathlib import Path
from typing import NoReturn

from ..errors import UserError
from ..plan import Plan
from ..screen.presenter import Presenter
from ..storage import saved_runs, saves
from ..worker import pace
from ..worker.commands import Follow
from . import dashboard
from .printing import note

POLL_SECONDS = 0.1
START_SECONDS = 3.0  # A trainer that was started a moment ago has this long to show itself.
NICENESS = 10


def main(arguments: Namespace) -> NoReturn:
    dashboard.run(arguments, _presenter)


def _presenter(arguments: Namespace) -> Presenter:
    path = _first_save(None if arguments.file is None else saved_runs.find(arguments.file))
    with contextlib.suppress(AttributeError, OSError):  # Where cores are short, the trainer gets them.
        os.nice(NICENESS)
    plan = Plan.resume(path, arguments.choices)
    return dashboard.presenter_for(plan, Follow(plan, path), pace.AUTOMATIC)


def _first_save(named: Path | None) -> Path:
    """Return the checkpoint to watch, and wait for it if its trainer has not saved yet.

    Without a name, it is that of the run that is being trained, or else of the one that was saved last.
    """
    deadline = time.monotonic() + START_SECONDS
    has_told = False
    while True:
        live = saved_runs.being_trained_as(named) if named else next(iter(saved_runs.being_trained()), None)
        path = live or named or (saves.newest() if saves.own_files() else None)
        if path and path.exists():
            return path
        if not live and time.monotonic() > deadline:
            what = f"{named}: no such file or id, and no run is training with that as its --save"
            raise UserError(what if named else "no run is training, and none has been saved")
        if live and not has_told:
            note("waiting for the trainer's first save…")
            has_told = True
        time.sleep(POLL_SECONDS)
