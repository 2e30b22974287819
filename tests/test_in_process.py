"""A command that runs in the tests' process shows all that its own would, and leaves nothing behind."""

import gc
import logging
import os
import signal
import sys
import threading
import warnings

import pytest

from microgpt_tui.commands import datasets
from microgpt_tui.errors import UserError
from microgpt_tui.storage import claims, locks, saves
from tests.support import command, process, refusal

pytestmark = pytest.mark.no_compiled_code


def fail_in_a_thread():
    thread = threading.Thread(target=lambda: 1 / 0)
    thread.start()
    thread.join()


STRAY_LINES = {
    "a warning": lambda: warnings.warn("stray", RuntimeWarning, stacklevel=1),
    "a log record": lambda: logging.getLogger("library").warning("stray"),
    "a write to the descriptor": lambda: os.write(2, b"stray\n"),
    "an error in a thread": fail_in_a_thread,
}


@pytest.mark.parametrize("words", [["datasets"], ["--version"], ["train", "--steps", "0"], ["sample", "ü"]])
def test_it_ends_as_a_process_does(words):
    here, apart = command(*words), process(*words)
    assert (here.returncode, here.stdout, here.stderr) == (apart.returncode, apart.stdout, apart.stderr)


@pytest.mark.parametrize("stray", STRAY_LINES)
def test_a_refusal_with_a_stray_line_does_not_pass_for_one(stray, monkeypatch):
    def refuse(_):
        STRAY_LINES[stray]()
        raise UserError("no")

    monkeypatch.setattr(datasets, "main", refuse)
    with pytest.raises(AssertionError, match=r"stray|ZeroDivisionError"):
        refusal("datasets")


def test_it_leaves_the_process_as_it_was(monkeypatch):
    def state():
        streams = sys.stdin, sys.stdout, sys.stderr, [os.fstat(descriptor).st_ino for descriptor in range(3)]
        return streams, sys.argv, dict(os.environ), signal.getsignal(signal.SIGTERM), gc.get_threshold()

    def meddle(_):
        os.environ["MEDDLED"] = "1"
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        held.append(claims.take(path))
        assert locks.is_held(path)
        return 0

    path = saves.own_file("run-held")
    held = []
    monkeypatch.setattr(datasets, "main", meddle)
    before = state()
    assert command("datasets").returncode == 0
    assert state() == before
    assert not locks.is_held(path)
