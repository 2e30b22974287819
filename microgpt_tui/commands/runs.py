"""The `microgpt-tui runs` command."""

import os
import shutil
import sys
import time
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path, PurePath

from .. import glyphs
from ..charts import results_table
from ..charts.canvas import wrap
from ..charts.results_table import Column
from ..data.text import name_of
from ..errors import UserError
from ..storage import checkpoint, saved_runs, saves
from ..storage.checkpoint import Checkpoint
from ..storage.saved_runs import SavedRun
from ..training.history import Measure
from . import saved_labels
from .printing import note, printable

MAX_NAME = 20
UNITS_OF_AGE = {"d": 86_400, "h": 3600, "min": 60}
UNITS_OF_SIZE = {"GB": 10**9, "MB": 10**6}


def main(arguments: Namespace) -> int:
    if arguments.force and arguments.action != "remove":
        raise UserError("--force goes with runs remove")
    if arguments.action is None:
        _list()
        return 0
    if not arguments.ids:
        raise UserError(f"name the runs to {arguments.action} by their ids, which microgpt-tui runs lists")
    paths = list(dict.fromkeys(_own_file(given) for given in arguments.ids))
    if arguments.action == "remove":
        saved_runs.remove(paths, even_silent=arguments.force)
        note(f"removed {', '.join(map(saves.short_id, paths))}")
        return 0
    for path in paths:
        saved_runs.stop(path)
        note(_how_to_go_on(path))
    return 0


def _own_file(given: str) -> Path:
    """Return the autosave that an id or a path names.

    A file's name is never taken for the start of an id, since the run that it happens to fit would be removed.
    """
    named = Path(given)
    path = saved_runs.being_trained_as(named) or saves.find_id(given, whole=os.path.lexists(named)) or named
    if not (saves.is_own(path) and path.exists()) and path not in saved_runs.being_trained():
        raise UserError(f"{given} is not the id of a run in the state folder; microgpt-tui runs lists those")
    return path


def _how_to_go_on(path: Path) -> str:
    name = saves.short_id(path)
    if not path.exists():
        return f"stopped {name}"
    return f"stopped {name} at step {checkpoint.read(path).step:,}; go on with: microgpt-tui train --resume {name}"


def _list() -> None:
    runs = saved_runs.listed()
    if not runs:
        return note("there are no saved runs yet")

    def of_readable(cell: Callable[[SavedRun, Checkpoint], str]) -> list[str]:
        return [cell(run, run.checkpoint) if run.checkpoint else "?" for run in runs]

    columns = [
        Column("id", [saves.short_id(run.path) for run in runs], is_text=True),
        Column("data", of_readable(lambda _, saved: _name(name_of(saved.settings.data))), is_text=True),
        Column("model", of_readable(lambda _, saved: _name(PurePath(saved.settings.model).name)), is_text=True),
        Column("step", of_readable(lambda run, saved: f"{run.step}/{saved.schedule.steps}")),
        Column("held-out", of_readable(lambda run, _: _loss(run))),
        Column("age", [_age(time.time() - run.saved_at) for run in runs]),
        Column("size", [_size(run.bytes) for run in runs]),
        Column("state", [_state(run) for run in runs], is_text=True),
    ]
    readable = [run.checkpoint for run in runs if run.checkpoint]
    labels = dict(zip(readable, saved_labels.differences(readable)))
    differences = Column(
        "differences", [labels[run.checkpoint] if run.checkpoint else "" for run in runs], is_text=True
    )
    whole = [*columns, differences] if any(labels.values()) else columns
    width = shutil.get_terminal_size().columns
    is_too_wide = sys.stdout.isatty() and results_table.width_of(whole) > width
    lines = _narrow_lines(columns, differences, width) if is_too_wide else results_table.lines_of(whole)
    print(printable(lines), end="")


def _narrow_lines(columns: list[Column], differences: Column, width: int) -> list[str]:
    """Put each run's differences on lines of their own under its row, so that none is cut off."""
    ids, *others = columns
    indent = " " * ids.width + results_table.GAP
    room = width - len(indent)
    titles, *rows = results_table.lines_of([ids, *results_table.fitted(others, room)])
    lines = [titles]
    for row, label in zip(rows, differences.cells):
        lines.append(row)
        if label:
            lines.extend(indent + line for line in wrap(label, room))
    return lines


def _state(run: SavedRun) -> str:
    return run.activity.value + glyphs.shorten(saved_runs.where(run.path), MAX_NAME) if run.checkpoint else "unreadable"


def _name(text: str) -> str:
    return glyphs.shorten(glyphs.escape_controls(text), MAX_NAME)


def _loss(run: SavedRun) -> str:
    return results_table.figure(run.evaluation.loss, Measure.LOSS) if run.evaluation else "-"


def _age(seconds: float) -> str:
    for unit, length in UNITS_OF_AGE.items():
        if seconds >= length:
            return f"{seconds // length:.0f} {unit}"
    return f"{max(0, seconds):.0f} s"


def _size(n_bytes: int) -> str:
    for unit, size in UNITS_OF_SIZE.items():
        if n_bytes >= size:
            return f"{n_bytes / size:.1f} {unit}"
    return f"{n_bytes / 1000:.0f} kB"
