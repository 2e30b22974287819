"""Tell a mistake in a model by its own file and line."""

import traceback
from collections.abc import Sequence

from ... import glyphs
from ...errors import UserError

FILE_NAME = "<model>"  # under which every model is compiled
MAX_CALLERS = 3
MAX_REASON = 300


class Mistake(Exception):
    """What is wrong, and the model's lines that led to it, the innermost first."""

    def __init__(self, reason: str, lines: Sequence[int] = ()) -> None:
        super().__init__(reason, tuple(lines))
        self.reason = reason
        self.lines = tuple(lines)

    @classmethod
    def of(cls, error: BaseException) -> "Mistake":
        if isinstance(error, Mistake):
            return error
        if isinstance(error, SyntaxError) and error.filename == FILE_NAME:
            return cls(f"{type(error).__name__}: {error.msg}", [error.lineno] if error.lineno else [])
        frames = traceback.walk_tb(error.__traceback__)
        lines = [line for frame, line in frames if frame.f_code.co_filename == FILE_NAME]
        return cls(_reason(error), lines[::-1])

    @property
    def short_reason(self) -> str:
        return glyphs.shorten(" ".join(self.reason.split()), MAX_REASON)

    def in_file(self, name: str) -> UserError:
        reason = self.short_reason
        if not self.lines:
            return ModelError(f"{name}: {reason}", self)
        line, *callers = dict.fromkeys(self.lines)
        place = f"{name}, line {line}"
        if callers:
            noun = "line" if len(callers) == 1 else "lines"
            place += f" (called from {noun} {', '.join(map(str, callers[:MAX_CALLERS]))})"
        return ModelError(f"{place}: {reason}", self)


class ModelError(UserError):
    """A mistake, told with the name of its file."""

    def __init__(self, message: str, mistake: Mistake) -> None:
        super().__init__(message)
        self.mistake = mistake


def definition_of(function: object) -> list[int]:
    """Return the line on which the model defines a function, if it does."""
    code = getattr(function, "__code__", None)
    return [code.co_firstlineno] if code and code.co_filename == FILE_NAME else []


def _reason(error: BaseException) -> str:
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, ValueError) and str(error).startswith("zip() argument"):
        return f"these vectors need equal lengths: {error}"
    text = "".join(traceback.format_exception_only(error)).strip()
    return text.replace("'Symbol'", "'Value'")
