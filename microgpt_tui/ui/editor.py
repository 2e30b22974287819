"""Open a model in the user's editor, in the dashboard's own terminal."""

import contextlib
import os
import re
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
SHELL = "/bin/sh"
SCRIPT = re.compile(r"[;&|<>(`\n]|^\s*\w+=")  # A line that matches is more than a program and its arguments.
CANNOT_START = 126  # This and `NOT_FOUND` are the shell's exit statuses.
NOT_FOUND = 127


def find_editor() -> str:
    """Return the user's editor as a line for the shell, which is how git reads it."""
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or next(filter(shutil.which, FALLBACKS), "")
    if not editor or _is_missing(editor):
        raise UserError(_not_found(editor))
    return editor


def _is_missing(editor: str) -> bool:
    """Tell whether the editor's program is missing, without running it. A longer script is taken to be there."""
    if os.name != "posix":
        return not _windows_command(editor)
    if SCRIPT.search(editor):
        return False
    lookup = f'set -- {editor}\ncommand -v -- "$1"'
    return subprocess.run([SHELL, "-c", lookup], stdin=subprocess.DEVNULL, capture_output=True).returncode != 0


def _not_found(editor: str) -> str:
    problem = f"the editor {editor} was not found" if editor else "no editor was found"
    return f"{problem}; set VISUAL or EDITOR, or edit the file from another window with --model FILE"


def _command(editor: str) -> list[str]:
    """Return the words that come before the file's name. The shell gets that as an argument, and never as code."""
    if os.name != "posix":
        return _windows_command(editor)
    # Without the trap, ctrl+c would end the shell and bring the dashboard back over an editor that is still open.
    return [SHELL, "-c", f'trap : INT QUIT; {editor} "$@"', "editor"]


def _windows_command(editor: str) -> list[str]:
    """Split the line where there is no such shell, and a backslash is part of a path. A missing editor has no words."""
    try:
        name, *arguments = (word.strip('"') for word in shlex.split(editor, posix=False))
    except ValueError:
        return []
    program = shutil.which(os.path.expandvars(os.path.expanduser(name)))  # noqa: PTH111
    return [program, *arguments] if program else []


def file_to_edit(model: Model, watched: Model | None) -> Model:
    """Return the model if it has a file of its own, or else a copy in a file. A copy that is unchanged is reused."""
    if model.path:
        return model
    if watched and watched.source == model.source:
        return watched
    path = files.claim(Path(COPY_NAME))
    files.write_whole(path, model.source.encode())
    return read_model(path)


def run_editor(editor: str, path: Path) -> str | None:
    """Run the editor on a file, and return what went wrong. This must not raise, or Textual would stay suspended."""
    try:
        with _signals_left_to_the_editor():
            status = subprocess.call([*_command(editor), path.absolute()])
    except OSError as error:
        return f"The editor could not start: {error.strerror}."
    if status == NOT_FOUND:
        return _not_found(editor)
    if status == CANNOT_START:
        return f"The editor could not start: {editor} is not a program that can be run."
    return f"The editor ended with status {status}." if status else None


@contextlib.contextmanager
def _signals_left_to_the_editor() -> Iterator[None]:
    """Leave the terminal's signals to the editor, although they reach this process too.

    ctrl+c must not quit the dashboard, and after ctrl+z the screen is still the editor's.
    """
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
