"""Where checkpoints go, and the copies of data and models that they need to resume."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from .. import files, folders
from ..data import text as texts
from ..data.text import Text
from ..errors import UserError
from ..model.model import Model, sha256_of
from .checkpoint import Checkpoint
from .snapshot import Snapshot

RUNS = "runs"


class Saved(NamedTuple):
    path: Path
    step: int  # at which it resumes
    needs_data: bool  # whether its data has to be given again
    model_file: str | None = None  # to be given again, if there is no copy of it


def save(snapshot: Snapshot, path: Path) -> Saved:
    Checkpoint.of(snapshot).write(path)
    setup = snapshot.setup
    return Saved(path, snapshot.step, needs_data=not keep_text(setup.corpus.text), model_file=_file_of(setup.model))


def _file_of(model: Model) -> str | None:
    return None if model.is_built_in else model.setting


def save_beside(snapshot: Snapshot, folder: Path) -> Path:
    """Into a new file in `folder`."""
    path = files.claim(folder / f"microgpt-step-{snapshot.step}.safetensors")
    try:
        return save(snapshot, path).path
    except UserError:
        path.unlink()
        raise


def newest() -> Path:
    saved = list((folders.state() / RUNS).glob("*.safetensors"))
    if not saved:
        raise UserError("there is no saved run to resume yet")
    return max(saved, key=lambda path: path.stat().st_mtime_ns)


def keep_text(text: Text) -> bool:
    """Data from a pipe, a URL or a folder may not come again, so a copy is kept. Returns whether it is at hand."""
    if not text.transient:
        return True
    try:
        path = private_folder("data") / f"{text.sha256}.txt"
        if not path.exists():
            files.write_whole(path, text.joined.encode(), private=True)
    except UserError:
        return False
    return True


def kept_text(saved: Checkpoint) -> Text | None:
    if not saved.data_sha256.isalnum():
        return None
    try:
        content = (folders.state() / "data" / f"{saved.data_sha256}.txt").read_bytes().decode()
    except (OSError, UnicodeDecodeError):
        return None
    settings = saved.settings
    text = texts.from_documents(settings.data, content.split(texts.separator(settings.prose)), settings.prose)
    return replace(text, transient=True)


def keep_source(model: Model) -> None:
    """So that an autosave resumes even after its model's file has changed. The user has named and run this source."""
    if not model.is_built_in:
        files.write_whole(private_folder("models") / f"{model.sha256}.py", model.source.encode(), private=True)


def kept_source(saved: Checkpoint, path: Path) -> str | None:
    """For one of the user's own autosaves, the copy that `keep_source` made."""
    if saved.model_source is None or path.resolve().parent != (folders.state() / RUNS).resolve():
        return None
    sha256 = sha256_of(saved.model_source)
    try:
        source = (folders.state() / "models" / f"{sha256}.py").read_bytes().decode()
    except (OSError, UnicodeDecodeError):
        return None
    return source if sha256_of(source) == sha256 else None


def private_folder(name: str) -> Path:
    folder = folders.state() / name
    with files.writing(folder):
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder
