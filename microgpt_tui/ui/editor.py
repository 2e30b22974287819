"""Open a model in the user's editor, in the dashboard's own terminal."""

import contextlib
import os
import shlex
import shutil
import signal
import subprocess
from collections.abc import Iterator
from pathlib import Path

from .. import files
from ..errors import UserError
from ..model.model import Model, read_model

COPY_NAME = "my_gpt.py"
FALLBACKS = ("nano", "vi", "notepad")


def editor_command() -> list[str]:
    given = os.environ.get("VISUAL") or os.environ.get("EDITOR") or next(filter(shutil.which, FALLBACKS), "")
    try:
        words = _words(given)
    except ValueError:
        words = []
    program = shutil.which(words[0]) if words else None
    if program is None:
        problem = f"the editor {given} was not found" if given else "no editor was found"
        raise UserError(f"{problem}; set VISUAL or EDITOR, or edit the file from another window with --model FILE")
    return [program, *words[1:]]


def _words(command: str) -> list[str]:
    if os.name == "posix":
        return shlex.split(command)
    return [word.strip('"') for word in shlex.split(command, posix=False)]  # there, a backslash is part of a path


def file_to_edit(model: Model, watched: Model | None) -> Model:
    """The model's own file or, if it has none, a copy. A copy that is still the same serves again."""
    if model.path:
        return model
    if watched and watched.source == model.source:
        return watched
    path = files.claim(Path(COPY_NAME))
    files.write_whole(path, model.source.encode())
    return read_model(path)


def run_editor(command: list[str], path: Path) -> str | None:
    """Returns what went wrong. It must not raise, or Textual would stay suspended."""
    try:
        with _signals_left_to_the_editor():
            status = subprocess.call([*command, path])
    except OSError as error:
        return f"The editor could not start: {error.strerror}."
    return f"The editor ended with status {status}." if status else None


@contextlib.contextmanager
def _signals_left_to_the_editor() -> Iterator[None]:
    """The terminal sends them to us too. ctrl+c must not quit, and after ctrl+z the screen is still the editor's."""
    before = {signal.SIGINT: signal.signal(signal.SIGINT, lambda *_: None)}
    if os.name == "posix":
        before[signal.SIGQUIT] = signal.signal(signal.SIGQUIT, lambda *_: None)
        for number in (signal.SIGTSTP, signal.SIGCONT):
            before[number] = signal.signal(number, signal.SIG_DFL)
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
