"""Run the command's real entry point in this process, and leave the process as it was."""

import contextlib
import gc
import logging
import os
import signal
import subprocess
import sys
import tempfile
import threading
import warnings
import weakref
from unittest import mock

import pytest

from microgpt_tui import cli
from microgpt_tui.model.recording import recording
from microgpt_tui.model.recording.tape_cache import TapeCache
from microgpt_tui.storage import claims


def run(words, piped=""):
    """Run the command with `piped` on its standard input, and return what `subprocess.run` would."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors, _pipe_of(piped) as source:
        with (
            _redirected("stdin", 0, source, "r"),
            _redirected("stdout", 1, output, "w"),
            _redirected("stderr", 2, errors, "w"),
            _reporting_to_stderr(),
            _settings_restored(),
            _claims_released(),
            # A recording that an earlier command left would hide whether this one runs a user's model.
            mock.patch.object(recording, "_TAPES", TapeCache()),
            mock.patch.object(sys, "argv", ["microgpt-tui", *words]),
            pytest.raises(SystemExit) as ending,
        ):
            cli.main()
        return subprocess.CompletedProcess(words, ending.value.code or 0, _text_in(output), _text_in(errors))


def _text_in(file):
    file.seek(0)
    return file.read().decode()


def _pipe_of(text):
    """Return the reading end of a pipe that holds the text, which must fit in the pipe's buffer."""
    content = text.encode()
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    assert os.write(writing, content) == len(content)
    os.close(writing)
    return os.fdopen(reading, "rb")


@contextlib.contextmanager
def _redirected(name, descriptor, file, mode):
    """Point both a standard stream and its descriptor at the file, so that libraries and children are heard too."""
    before = os.dup(descriptor)
    os.dup2(file.fileno(), descriptor)
    errors = "backslashreplace" if name == "stderr" else "strict"
    try:
        with (
            open(descriptor, mode, encoding="utf-8", errors=errors, closefd=False) as stream,
            mock.patch.object(sys, name, stream),
        ):
            yield
    finally:
        os.dup2(before, descriptor)
        os.close(before)


@contextlib.contextmanager
def _reporting_to_stderr():
    """Print warnings, log records and threads' errors as Python does. Pytest would take them, and hide those lines."""

    def show(message, category, filename, lineno, *_):
        sys.stderr.write(warnings.formatwarning(message, category, filename, lineno))

    with (
        warnings.catch_warnings(),
        mock.patch.object(logging.root, "handlers", []),
        mock.patch.object(threading, "excepthook", threading.__excepthook__),
        mock.patch.object(sys, "unraisablehook", sys.__unraisablehook__),
    ):
        warnings.resetwarnings()
        for hidden in (DeprecationWarning, PendingDeprecationWarning, ImportWarning, ResourceWarning):
            warnings.simplefilter("ignore", hidden)
        warnings.showwarning = show
        yield


@contextlib.contextmanager
def _settings_restored():
    """Undo what a command sets for its whole process, and leave out the two calls that cannot be undone."""
    handlers = {number: signal.getsignal(number) for number in signal.valid_signals()}
    thresholds = gc.get_threshold()
    try:
        with mock.patch.dict(os.environ), mock.patch.object(gc, "freeze"), mock.patch.object(os, "nice", create=True):
            yield
    finally:
        gc.set_threshold(*thresholds)
        for number, handler in handlers.items():
            if signal.getsignal(number) != handler:
                signal.signal(number, handler)


@contextlib.contextmanager
def _claims_released():
    """Release the runs that the command has claimed, as the end of its process would."""
    taken = weakref.WeakSet()

    class NotedClaim(claims.Claim):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            taken.add(self)

    try:
        with mock.patch.object(claims, "Claim", NotedClaim):
            yield
    finally:
        for claim in list(taken):
            claim.release()
