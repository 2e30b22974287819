"""The standard streams, any of which may be closed or full."""

import contextlib
import io
import os
import sys
from collections.abc import Iterator

from .. import glyphs, urls
from ..errors import UserError

STANDARD_OUTPUT = "standard output"


class Output(io.TextIOWrapper):
    """Standard output that puts its name on its errors, as a file that cannot be opened does."""

    def write(self, text: str) -> int:
        with _naming_output():
            return super().write(text)

    def flush(self) -> None:
        with _naming_output():
            super().flush()


@contextlib.contextmanager
def _naming_output() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        error.filename = STANDARD_OUTPUT
        raise


def prepare() -> None:
    """Set up the standard streams, and stand in for closed ones.

    Python has None for a stream that was closed, and the next file to be opened would take its descriptor.
    """
    if sys.stdin is None:
        sys.stdin = os.fdopen(os.open(os.devnull, os.O_RDONLY))
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w", errors="backslashreplace")
    if sys.stdout is None:
        raise UserError(f"cannot write to {STANDARD_OUTPUT}: it is closed")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout = Output(
            sys.stdout.buffer,
            encoding=sys.stdout.encoding if sys.stdout.isatty() else "utf-8",
            errors="backslashreplace",
            line_buffering=sys.stdout.line_buffering,
            write_through=sys.stdout.write_through,
        )


def report(error: UserError | OSError) -> None:
    """Print an error on standard error. If that fails too, the exit status is all that is left."""
    message = glyphs.escape_controls(_describe(error))
    with contextlib.suppress(OSError):
        print(f"microgpt-tui: {message}", file=sys.stderr)


def _describe(error: UserError | OSError) -> str:
    if isinstance(error, UserError):
        return str(error)
    cause = urls.hide_secrets(error.strerror or str(error))
    if error.filename == STANDARD_OUTPUT:
        return f"cannot write to {STANDARD_OUTPUT}: {cause}"
    if error.filename:
        return f"{urls.public(str(error.filename))}: {cause}"
    return cause


def finish() -> None:
    """Flush the streams, and drop what cannot be written.

    Python would try again on the way out, complain, and exit with status 120.
    """
    for stream in filter(None, [sys.stdout, sys.stderr]):
        try:
            stream.flush()
        except OSError:
            discard(stream.fileno())


def discard(descriptor: int) -> None:
    """Throw away whatever is written to a descriptor from now on."""
    null = os.open(os.devnull, os.O_WRONLY)
    os.dup2(null, descriptor)
    os.close(null)
