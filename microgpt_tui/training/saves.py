"""Runs saved without being asked for, in the user's state folder."""

import contextlib
import hashlib
from dataclasses import replace
from pathlib import Path
from typing import Any

from .. import files, folders
from ..data import text as texts
from ..data.text import Text
from ..errors import UserError
from . import checkpoint
from .checkpoint import Checkpoint
from .run import Run
from .snapshot import Snapshot


class Autosave:
    """A file for one run. A repeat of the run gets the same file, unless another process holds it."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self._claim: tuple[Path, Any] | None = None
        with contextlib.suppress(UserError):  # told when there is something to save
            self._path()

    def _path(self) -> Path:
        import filelock  # slow to import, and not needed for the first frame

        origin = self.run.origin
        same = (
            replace(origin.settings, data="", encoding="", temperature=0),
            self.run.schedule,
            origin.corpus.text.sha256,
        )
        names = files.numbered(
            _private("runs") / f"run-{hashlib.sha256(repr(same).encode()).hexdigest()[:10]}.safetensors"
        )
        while not self._claim:
            path = next(names)
            lock = filelock.FileLock(_private("locks") / path.stem, timeout=0, mode=0o600, thread_local=False)
            with files.writing(path), contextlib.suppress(filelock.Timeout):
                lock.acquire()
                self._claim = path, lock
        return self._claim[0]

    def save(self, shown_step: int | None = None) -> Path:
        """A file that has got further keeps its progress, and only notes the step shown."""
        path, saving = self._path(), Checkpoint.of(self.run.newest, shown_step)
        if path.exists():
            try:
                earlier = checkpoint.read(path)
            except UserError:  # perhaps from a newer release: not ours to replace
                path = files.claim(path)
            else:
                if earlier.state.step > saving.state.step:
                    saving = replace(earlier, settings=saving.settings, shown_step=saving.shown_step)
        keep_text(self.run.origin.corpus.text)
        saving.write(path, private=True)
        return path


def save_beside(snapshot: Snapshot, folder: Path) -> Path:
    """Into a new file in `folder`."""
    path = files.claim(folder / f"microgpt-step-{snapshot.step}.safetensors")
    try:
        Checkpoint.of(snapshot).write(path)
    except UserError:
        path.unlink()
        raise
    return path


def newest() -> Path:
    saved = list((folders.state() / "runs").glob("*.safetensors"))
    if not saved:
        raise UserError("there is no saved run to resume yet")
    return max(saved, key=lambda path: path.stat().st_mtime_ns)


def keep_text(text: Text) -> None:
    """Data from a pipe or a URL may not come again, so a copy goes with the save."""
    if text.fleeting and not (path := _private("data") / f"{text.sha256}.txt").exists():
        files.write_whole(path, "\n".join(text.lines).encode(), private=True)


def kept_text(saved: Checkpoint) -> Text | None:
    if not saved.data_sha256.isalnum():
        return None
    try:
        content = (folders.state() / "data" / f"{saved.data_sha256}.txt").read_bytes()
    except OSError:
        return None
    return texts.from_bytes(saved.settings.data, content, "utf-8", fleeting=True)


def _private(name: str) -> Path:
    folder = folders.state() / name
    with files.writing(folder):
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder
