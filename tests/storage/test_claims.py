"""Who holds a run, where locks fail and where each host has its own. The trainers are real processes."""

import contextlib
import errno
import fcntl
import os
import signal
import socket
import subprocess
import sys
import time

import psutil
import pytest

from microgpt_tui import cli
from microgpt_tui.errors import UserError
from microgpt_tui.storage import checkpoint, holders, saved_runs, saves
from microgpt_tui.storage.autosave import Autosave
from microgpt_tui.storage.feed import Activity
from tests.support import plan_of

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

TRAINER = """
import fcntl, socket
from microgpt_tui.storage import claims

def flock(*_):
    if {error}:
        raise OSError({error}, "no locks")

fcntl.flock = flock
socket.gethostname = lambda: {host!r}
claims.HEARTBEAT_SECONDS = 0.05
import microgpt_tui.__main__
"""


def wait_for(condition):
    end = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.02)


@contextlib.contextmanager
def training(host, error=0):
    """Yield a trainer and its file. Its locks fail with `error`, or else are seen by no other process."""
    flags = ["train", "--quiet", "--steps", "2000000", "--batch-size", "64"]
    program = [sys.executable, "-c", TRAINER.format(host=host, error=error)]
    with subprocess.Popen([*program, *flags], stdout=subprocess.DEVNULL) as process:
        try:
            wait_for(saves.own_files)
            yield process, saves.newest()
        finally:
            process.kill()


def break_locks(monkeypatch, error):
    def flock(*_):
        raise OSError(error, os.strerror(error))

    monkeypatch.setattr(fcntl, "flock", flock)


def states():
    return [run.activity for run in saved_runs.listed()]


def runs(*words):
    return cli._run(["runs", *map(str, words)])


def age(path):
    os.utime(holders.record_of(path), (0, time.time() - 3600))


def suspend(process):
    process.send_signal(signal.SIGSTOP)
    wait_for(lambda: psutil.Process(process.pid).status() == psutil.STATUS_STOPPED)


def saved_at(step):
    snapshot = plan_of(steps=60).start().seek(step)
    autosave = Autosave(snapshot)
    autosave.save(snapshot)
    return autosave


@pytest.mark.parametrize("error", [errno.ENOLCK, errno.ENOSYS])
def test_without_locks_a_run_lives_as_long_as_its_process(error, monkeypatch):
    break_locks(monkeypatch, error)
    with training(socket.gethostname(), error) as (process, path):
        suspend(process)
        age(path)
        assert states() == [Activity.TRAINING]
        with pytest.raises(UserError, match="in use"):
            runs("remove", path, "--force")
        process.kill()
        wait_for(lambda: states() == [Activity.DIED])
    runs("remove", path)
    assert states() == []


@pytest.mark.parametrize("error", [errno.ENOLCK, errno.ENOSYS])
def test_without_locks_two_at_once_get_a_file_each_and_a_resumed_run_keeps_its_own(error, monkeypatch):
    break_locks(monkeypatch, error)
    paths = [autosave.path for autosave in [saved_at(30), saved_at(20)]]
    cli._run(["train", "--quiet", "--resume", str(paths[1])])
    assert [checkpoint.read(path).step for path in paths] == [30, 60]
    assert states() == [Activity.FINISHED, Activity.STOPPED]


def test_a_run_on_another_host_is_live_while_its_heart_beats_and_can_be_stopped(capsys, monkeypatch):
    with training("node7") as (process, path):
        age(path)
        wait_for(lambda: states() == [Activity.TRAINING])
        with monkeypatch.context() as patch:
            patch.setattr(time, "time", lambda now=time.time: now() + 3600)  # This host's clock is wrong.
            runs()
        assert "training on node7" in capsys.readouterr().out
        with pytest.raises(UserError, match="in use on node7"):
            runs("remove", path, "--force")
        with pytest.raises(UserError, match="training now on node7"):
            cli._run(["train", "--resume"])
        runs("stop", path)
        assert process.wait(30) == 143
    assert states() == [Activity.STOPPED]


def test_a_silent_run_is_not_called_dead_and_goes_only_by_force():
    with training("node7") as (_, path):
        pass
    age(path)
    assert states() == [Activity.SILENT]
    with pytest.raises(UserError, match=r"silent on node7.*--force"):
        runs("remove", path)
    with pytest.raises(UserError, match=r"silent on node7.*--resume"):
        runs("stop", path)
    runs("remove", path, "--force")
    assert states() == []


def test_a_resume_takes_over_a_silent_run_whose_trainer_moves_to_another_file_if_it_wakes():
    with training("node7") as (process, path):
        suspend(process)
        age(path)
        start = plan_of(steps=2_000_000, batch_size=64).start().newest
        repeat = Autosave(start)
        repeat.reserve()
        assert repeat.path != path
        repeat.release()
        resumed = Autosave(start, own_file=path)
        resumed.reserve()
        assert resumed.path == path
        before = path.read_bytes()
        process.send_signal(signal.SIGCONT)
        wait_for(lambda: len(saves.own_files()) == 2)
        process.terminate()
        assert process.wait(30) == 143
    assert path.read_bytes() == before and not resumed.is_displaced


def test_a_reused_pid_does_not_keep_a_dead_run_alive(monkeypatch):
    path = saved_at(5).path
    holders.write(path, holders.this_process(False, None, has_lock=True))
    assert states() == [Activity.DIED]
    break_locks(monkeypatch, errno.ENOLCK)
    holders.write(path, holders.this_process(False, None, has_lock=False)._replace(started_at=1.0))
    age(path)
    assert states() == [Activity.SILENT]


def test_the_record_of_the_last_release_is_understood():
    path = saved_at(5).path
    holders.record_of(path).parent.mkdir()
    holders.record_of(path).write_text(f'[false, null, "{socket.gethostname()}"]')
    assert states() == [Activity.DIED]
