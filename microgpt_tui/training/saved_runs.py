"""The runs in the state folder: list, stop and remove them."""

import contextlib
import shutil
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from .. import files, folders
from ..errors import UserError
from . import checkpoint, feed, identity, locks, saves, stored_states
from .checkpoint import Checkpoint
from .feed import Activity
from .history import Evaluation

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
    """The newest first."""
    runs = []
    for path in saves.own_files():
        with contextlib.suppress(OSError):  # it has just been removed
            runs.append(_saved_run(path))
    return sorted(runs, key=lambda run: -run.saved_at)


def _saved_run(path: Path) -> SavedRun:
    activity = feed.live_activity(path)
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
    """The one that started last comes first. It may have no file yet."""
    started = {}
    for holder in (folders.state() / feed.LIVE).glob(f"*/{feed.HOLDER}"):
        path = saves.own_file(holder.parent.name)
        activity = feed.live_activity(path)
        if activity and activity.is_live:
            with contextlib.suppress(OSError):
                started[path] = activity is Activity.TRAINING, holder.stat().st_mtime_ns
    return sorted(started, key=started.__getitem__, reverse=True)


def being_trained_as(path: Path) -> Path | None:
    """The live run whose own file, or whose --save, this is."""
    for run_file in being_trained():
        holder = feed.holder_of(run_file)
        if run_file.resolve() == path.resolve() or (holder and holder.save == str(path.resolve())):
            return run_file
    return None


def stop(path: Path) -> None:
    """Asks whoever holds its lock, and waits until that has saved and let go. No process is ever signalled."""
    name = saves.short_id(path)
    activity = feed.live_activity(path)
    if activity is Activity.OPEN:
        raise UserError(f"{name} is open in a dashboard; quit that to stop it")
    if activity is not Activity.TRAINING:
        raise UserError(f"{name} is not training")
    request = feed.folder_of(path) / feed.STOP
    with files.writing(request), contextlib.suppress(FileNotFoundError):  # it has just ended
        request.touch()
    deadline = time.monotonic() + STOP_SECONDS
    while (activity := feed.live_activity(path)) and activity.is_live:
        if time.monotonic() > deadline:
            raise UserError(f"{name} has been asked to stop, but has not yet; its trainer may be suspended")
        time.sleep(POLL_SECONDS)


def remove(paths: Sequence[Path]) -> None:
    """All of them or, if one is live, none. With what only they need."""
    with contextlib.ExitStack() as held:
        for path in paths:
            _hold(path, held)
        removed = list(filter(None, map(_read, paths)))
        for path in paths:
            with files.writing(path):
                path.unlink()
            shutil.rmtree(feed.folder_of(path), ignore_errors=True)
        others = [_read(path) for path in saves.own_files()]
        if None not in others:  # one that cannot be read, as from a newer release, may need anything
            for saved in removed:
                _remove_unshared(saved, list(filter(None, others)))


def _hold(path: Path, held: contextlib.ExitStack) -> None:
    try:
        lock = locks.acquire(path)
        is_live = lock is None
        if lock:
            held.callback(lock.release)
    except locks.NoLocks:
        is_live = feed.folder_of(path).exists()
    if is_live:
        name = saves.short_id(path)
        raise UserError(
            f"{name} is in use, so nothing is removed; quit its dashboard, or: microgpt-tui runs stop {name}"
        )


def _remove_unshared(saved: Checkpoint, others: list[Checkpoint]) -> None:
    if all(_states_of(other) != _states_of(saved) for other in others):
        stored_states.remove(_states_of(saved))
    if all(other.data_sha256 != saved.data_sha256 for other in others):
        saves.drop_text(saved.data_sha256)
    if saved.model_source and all(other.model_source != saved.model_source for other in others):
        saves.drop_source(saved.model_source)


def _states_of(saved: Checkpoint) -> str:
    return identity.of_states(saved.settings, saved.data_sha256)


def _read(path: Path) -> Checkpoint | None:
    try:
        return checkpoint.read(path)
    except UserError:
        return None
