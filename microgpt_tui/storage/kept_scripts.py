"""Keep what was taken from a script, so that its autosaves resume without running it again."""

import contextlib
import pickle
from dataclasses import replace
from pathlib import Path

from .. import files, folders
from ..scripts.script_model import ScriptModel
from .saves import private_folder

SCRIPTS = "scripts"


def keep(model: ScriptModel) -> None:
    """The copy has no path, so nothing can run it."""
    path = _path(model.script.sha256)
    if not path.exists():
        private_folder(SCRIPTS)
        files.write_whole(path, pickle.dumps(replace(model, path=None, revision=1)), private=True)


def kept(sha256: str) -> ScriptModel | None:
    """Read from the user's own private folder. A file that is damaged, or from another release, counts as absent."""
    try:
        model = pickle.loads(_path(sha256).read_bytes()) if sha256.isalnum() else None
    except Exception:
        return None
    return model if isinstance(model, ScriptModel) and model.script.sha256 == sha256 else None


def drop(sha256: str) -> None:
    with contextlib.suppress(OSError):
        if sha256.isalnum():
            _path(sha256).unlink()


def _path(sha256: str) -> Path:
    return folders.state() / SCRIPTS / f"{sha256}.pickle"
