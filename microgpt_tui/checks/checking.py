"""Check any file that a user names."""

import functools
import shutil
from pathlib import Path

from .. import files, folders
from ..model.model import Model
from ..model.recording.child_process import ChildProcess, Limit
from ..model.recording.mistakes import Mistake
from .findings import Report, finding_of
from .script import check_script

SCRIPT_LIMIT = Limit(60.0, "for a script's first steps", counts_waiting=False)


def check(model: Model, arguments: list[str]) -> Report:
    if not model.is_script:
        from .model_file import check_model_file  # here, so that checking a script does not load Numba

        return check_model_file(model)
    assert model.path, "a script is read from a file"
    scratch = _scratch_folder()
    try:
        return ChildProcess().run(
            functools.partial(check_script, model.source, model.path, arguments, scratch), SCRIPT_LIMIT
        )
    except Mistake as mistake:
        return Report([finding_of(mistake)], passed=[])
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _scratch_folder() -> Path:
    parent = folders.cache() / "scratch"
    with files.writing(parent):
        parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    return files.claim(parent / "script", folder=True)
