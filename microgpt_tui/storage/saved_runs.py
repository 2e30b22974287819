"""The runs in the state folder, and how they are listed, stopped and removed."""

import contextlib
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from .. import files, folders
from ..errors import UserError
from ..training.history import Evaluation
from . import checkpoint, claims, feed, holders, identity, kept_scripts, saves, stored_states
from .checkpoint import Checkpoint
from .feed import Activity

STOP_SECONDS = 60
POLL_SECONDS = 0.05


class SavedRun(NamedTuple):
    path: Path
    checkpoint: Checkpoint | None  # None if it cannot be read
    activity: Activity
    step: int
    evaluation: Evaluation | None
    saved_at: float
    bytes: int  # with its stored states


def listed() -> list[SavedRun]:
    """Return the saved runs, with the newest first."""
    runs = []
    for path in saves.own_files():
        with contextlib.suppress(OSError):  # The run has just been removed.
            runs.append(_saved_run(path))
    return sorted(runs, key=lambda run: -run.saved_at)


def _saved_run(path: Path) -> SavedRun:
    activity = holders.activity_of(path)
    saved = _read(path)
    status = path.stat()
    if saved is None:
        return SavedRun(path, None, activity or Activity.STOPPED, 0, None, status.st_mtime, status.st_size)
    news = feed.read(path) if activity and activity.is_live else None
    evaluations = news.history.evaluations if news else saved.evaluations
    return SavedRun(
        path=path,
        checkpoint=saved,
        activity=activity or (Activity.FINISHED if saved.step == saved.schedule.steps else Activity.STOPPED),
        step=news.state.step if news else saved.step,
        evaluation=evaluations[-1] if evaluations else None,
        saved_at=time.time() if activity is Activity.TRAINING else status.st_mtime,
        bytes=status.st_size + stored_states.size_of(_states_of(saved)),
    )


def being_trained() -> list[Path]:
    """Return the live runs, with the one that started last first. A trainer's may have no file yet."""
    started = {}
    for record in (folders.state() / feed.LIVE).glob(f"*/{holders.RECORD}"):
        path = saves.own_file(record.parent.name)
        activity = holders.activity_of(path)
        holder = holders.holder_of(path)
        has_begun = activity is Activity.TRAINING or (record.parent / feed.NOW).exists()  # A dashboard may be paused.
        if holder and activity and activity.is_live and has_begun:
            started[path] = activity is Activity.TRAINING, holder.since
    return sorted(started, key=started.__getitem__, reverse=True)


def being_trained_as(path: Path) -> Path | None:
    """Return the autosave of the live run that has this path as its own file or as its --save."""
    for run_file in being_trained():
        holder = holders.holder_of(run_file)
        if run_file.resolve() == path.resolve() or (holder and holder.save == str(path.resolve())):
            return run_file
    return None


def find(given: str) -> Path:
    """Return the checkpoint that a user names. A live run's --save wins over an id, even before it is written."""
    return Path(given) if being_trained_as(Path(given)) else saves.find(given)


def stop(path: Path) -> None:
    """Ask the run's trainer to stop, and wait until that has saved and let go. No process is ever signalled."""
    name = saves.short_id(path)
    activity = holders.activity_of(path)
    if activity is Activity.OPEN:
        raise UserError(f"{name} is open in a dashboard{where(path)}; quit that to stop it")
    if activity not in (Activity.TRAINING, Activity.SILENT):
        raise UserError(f"{name} is not training")
    request = feed.folder_of(path) / feed.STOP
    with files.writing(request), contextlib.suppress(FileNotFoundError):  # The trainer has just ended.
        request.touch()
    deadline = time.monotonic() + STOP_SECONDS
    while (activity := holders.activity_of(path)) and activity.is_live:
        if time.monotonic() > deadline:
            raise UserError(f"{name} has been asked to stop, but has not yet; its trainer may be suspended")
        time.sleep(POLL_SECONDS)
    if activity is Activity.SILENT:
        raise UserError(
            f"{name} has been asked to stop, but is silent{where(path)}; if its process has died, "
            f"go on with: microgpt-tui train --resume {name}"
        )


def where(path: Path) -> str:
    """Return words such as " on node7" for a run that another host holds, and nothing for any other."""
    holder = holders.holder_of(path)
    return f" on {holder.host}" if holder and holder.is_elsewhere else ""


def remove(paths: Sequence[Path], even_silent: bool = False) -> None:
    """Remove all of these runs, with what only they need, or none if one may be live."""
    for path in paths:  # A claim wipes the mark of a run that died, so a refusal must come before any claim.
        activity = holders.activity_of(path)
        if activity is Activity.SILENT and not even_silent:
            raise _silent(path)
        if activity and activity.is_live:
            raise _in_use(path)
    with contextlib.ExitStack() as held:
        for path in paths:
            _hold(path, held, even_silent)
        removed = list(filter(None, map(_read, paths)))
        for path in paths:
            with files.writing(path):
                path.unlink()
        others = [_read(path) for path in saves.own_files()]
        if None not in others:  # A run that cannot be read, such as one from a newer release, may need anything.
            for saved in removed:
                _remove_unshared(saved, list(filter(None, others)))


def _hold(path: Path, held: contextlib.ExitStack, even_silent: bool) -> None:
    try:
        claim = claims.take(path, from_silent=even_silent)
    except UserError:  # No claim can be recorded on a full disk, and removing runs is the way to make room.
        return
    if claim is None:
        raise _in_use(path)
    held.callback(claim.release)


def _in_use(path: Path) -> UserError:
    name = saves.short_id(path)
    return UserError(
        f"{name} is in use{where(path)}, so nothing is removed; quit its dashboard, or: microgpt-tui runs stop {name}"
    )


def _silent(path: Path) -> UserError:
    name = saves.short_id(path)
    return UserError(
        f"{name} is silent{where(path)} and may only be suspended, so nothing is removed; "
        f"if its process has died, use: microgpt-tui runs remove {name} --force"
    )


def _remove_unshared(saved: Checkpoint, others: list[Checkpoint]) -> None:
    if all(_states_of(other) != _states_of(saved) for other in others):
        stored_states.remove(_states_of(saved))
    if all(other.data_sha256 != saved.data_sha256 for other in others):
        saves.drop_text(saved.data_sha256)
    if saved.model_source and all(other.model_source != saved.model_source for other in others):
        saves.drop_source(saved.model_source)
    script = saved.settings.script_sha256
    if script and all(other.settings.script_sha256 != script for other in others):
        kept_scripts.drop(script)


def _states_of(saved: Checkpoint) -> str:
    return identity.of_states(saved.settings, saved.data_sha256)


def _read(path: Path) -> Checkpoint | None:
    try:
        return checkpoint.read(path)
    except UserError:
        return None
