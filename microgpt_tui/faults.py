"""The log that keeps the traceback of each fault that the program survives."""

import os
import re
import threading
import time
import traceback
from collections.abc import Iterator
from pathlib import Path

from . import folders, glyphs

MAX_LOG_BYTES = 200_000  # A larger log is set aside, in place of the one set aside before.
MAX_MESSAGE = 200
MAX_FRAMES = 40
MAX_CAUSES = 4
PART_OF_A_URL = re.compile(r"://|\S@\S|[?&]\w+=")

_logged: set[object] = set()
_lock = threading.Lock()


def record(error: BaseException) -> str:
    """Log the error, once for each place, and return a line that names it and the log.

    Any thread may call this, and it never raises.
    """
    place = tuple((frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__))
    try:
        log = folders.state() / "faults.log"
        fault = log, type(error), place
        with _lock:
            if fault not in _logged:
                _append(log, _entry(error))
                _logged.add(fault)
    except (OSError, RuntimeError):  # RuntimeError means that there is no home folder.
        return _summary(error)
    return f"{_summary(error)} (logged in {glyphs.escape_controls(str(log))})"


def _summary(error: BaseException) -> str:
    """Describe an error in one line.

    Its message is left out if a URL was at hand, since it may quote any piece of one, such as a bare password.
    """
    text = "".join(traceback.format_exception_only(error))
    at_hand = [value for frame, _ in traceback.walk_tb(error.__traceback__) for value in frame.f_locals.values()]
    if PART_OF_A_URL.search(text) or any(isinstance(value, str) and "://" in value for value in at_hand):
        return type(error).__name__
    return glyphs.escape_controls(glyphs.shorten(" ".join(text.split()), MAX_MESSAGE))


def _entry(error: BaseException) -> str:
    lines = [time.strftime("%Y-%m-%d %H:%M:%S")]
    for cause in _chain(error):
        lines.append("Traceback (most recent call last):" if cause is error else "Caused by:")
        lines += "".join(traceback.format_tb(cause.__traceback__, -MAX_FRAMES)).splitlines()
        lines.append(_summary(cause))
    return "\n".join(map(glyphs.escape_controls, lines)) + "\n\n"


def _chain(error: BaseException) -> Iterator[BaseException]:
    for _ in range(MAX_CAUSES):
        yield error
        cause = error.__cause__ if error.__suppress_context__ else error.__context__
        if cause is None:
            return
        error = cause


def _append(log: Path, entry: str) -> None:
    log.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if log.is_file() and log.stat().st_size > MAX_LOG_BYTES:
        log.replace(log.with_suffix(".old.log"))
    with open(log, "a", encoding="utf-8", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        file.write(entry)
