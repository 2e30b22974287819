"""Where checkpoints go, and the copies of data and models that they need to resume."""

import contextlib
import os
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from .. import files, folders
from ..data import text as texts
from ..data.text import Text
from ..errors import UserError
from ..model.model import Model, sha256_of
from ..training.parent import Ancestor
from ..training.snapshot import Snapshot
from .checkpoint import Checkpoint

RUNS = "runs"
DATA = "data"
MODELS = "models"
ONLY_FOR_AUTOSAVES = ".auto"
ID_DIGITS = 6


class Saved(NamedTuple):
    path: Path
    step: int  # the step at which it resumes
    needs_data: bool  # whether its data has to be given again
    model_file: str | None = None  # the model's file, if there is no copy of it and it has to be given again


def save(snapshot: Snapshot, path: Path) -> Saved:
    Checkpoint.of(snapshot).write(path)
    setup = snapshot.setup
    return Saved(
        path,
        snapshot.step,
        needs_data=not keep_text(setup.corpus.text, for_autosave=False),
        model_file=_file_of(setup.model),
    )


def _file_of(model: Model) -> str | None:
    return None if model.is_built_in else model.setting


def save_beside(snapshot: Snapshot, folder: Path) -> Path:
    """Save a checkpoint as a new file in `folder`."""
    path = files.claim(folder / f"microgpt-step-{snapshot.step}.safetensors")
    try:
        return save(snapshot, path).path
    except UserError:
        path.unlink()
        raise


def own_file(stem: str) -> Path:
    return folders.state() / RUNS / f"{stem}.safetensors"


def own_files() -> list[Path]:
    return list((folders.state() / RUNS).glob("*.safetensors"))


def is_own(path: Path) -> bool:
    """Tell whether a path lies among the autosaves."""
    return path.resolve().parent == (folders.state() / RUNS).resolve()


def newest() -> Path:
    saved = own_files()
    if not saved:
        raise UserError("there is no saved run to resume yet")
    return max(saved, key=lambda path: path.stat().st_mtime_ns)


def short_id(path: Path) -> str:
    digits, dash, number = path.stem.removeprefix("run-").partition("-")
    return digits[:ID_DIGITS] + dash + number


def find_id(given: str, whole: bool = False) -> Path | None:
    """Return the run with this id or else, unless it must be `whole`, the only one whose id starts so."""
    saved = sorted(own_files())
    found = [path for path in saved if given in (*_ids(path), path.stem)]
    if given and not (found or whole):
        found = [path for path in saved if any(spelling.startswith(given) for spelling in _ids(path))]
    if len(found) > 1:
        names = list(map(short_id, found))
        if len(set(names)) < len(names):
            names = [path.stem for path in found]
        raise UserError(f"{given} fits the ids of several runs; give one of {', '.join(names)}")
    return found[0] if found else None


def _ids(path: Path) -> tuple[str, str]:
    """Return a run's id as it is listed, and with all of its digits."""
    return short_id(path), path.stem.removeprefix("run-")


def find(given: str) -> Path:
    """Return the checkpoint that a user names by its path or its id. A file wins over an id."""
    path = Path(given)
    return path if os.path.lexists(path) else find_id(given) or path


def keep_text(text: Text, for_autosave: bool) -> bool:
    """Keep a copy of data from a pipe, a URL or a folder, which may not come again. Tell whether it is at hand.

    The copy is marked for as long as only autosaves need it. The user's own checkpoints may lie anywhere.
    """
    path = _text_path(text.sha256)
    try:
        if text.transient and not path.exists():
            private_folder(DATA)
            files.write_whole(path, text.joined.encode(), private=True)
            path.with_suffix(ONLY_FOR_AUTOSAVES).touch()
        if not for_autosave:
            path.with_suffix(ONLY_FOR_AUTOSAVES).unlink(missing_ok=True)
    except (UserError, OSError):
        return not text.transient
    return True


def kept_text(saved: Checkpoint | Ancestor) -> Text | None:
    if not saved.data_sha256.isalnum():
        return None
    try:
        content = _text_path(saved.data_sha256).read_bytes().decode()
    except (OSError, UnicodeDecodeError):
        return None
    settings = saved.settings
    text = texts.from_documents(settings.data, content.split(texts.separator(settings.prose)), settings.prose)
    return replace(text, transient=True)


def drop_text(sha256: str) -> None:
    """Remove the copy of some data, unless a checkpoint of the user's own may need it."""
    if sha256.isalnum():
        with contextlib.suppress(OSError):
            _text_path(sha256).with_suffix(ONLY_FOR_AUTOSAVES).unlink()
            _text_path(sha256).unlink()


def _text_path(sha256: str) -> Path:
    return folders.state() / DATA / f"{sha256}.txt"


def keep_source(model: Model) -> None:
    """Keep a copy of a user's model, so that an autosave resumes even after the file has changed.

    The copy may run later, because the user has named and run this source.
    """
    if not model.is_built_in:
        private_folder(MODELS)
        files.write_whole(_source_path(model.source), model.source.encode(), private=True)


def kept_source(saved: Checkpoint, path: Path) -> str | None:
    """Return the copy that `keep_source` made, but only for one of the user's own autosaves."""
    if saved.model_source is None or not is_own(path):
        return None
    try:
        source = _source_path(saved.model_source).read_bytes().decode()
    except (OSError, UnicodeDecodeError):
        return None
    return source if source == saved.model_source else None


def drop_source(source: str) -> None:
    with contextlib.suppress(OSError):
        _source_path(source).unlink()


def _source_path(source: str) -> Path:
    return folders.state() / MODELS / f"{sha256_of(source)}.py"


def private_folder(name: str) -> Path:
    folder = folders.state() / name
    with files.writing(folder):
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder
