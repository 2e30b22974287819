import errno
import os
import signal
import stat
import subprocess
import sys
import time
from pathlib import Path

import pytest

from microgpt_tui import files
from microgpt_tui.errors import UserError
from tests.denied import deny

pytestmark = pytest.mark.no_compiled_code

PATH = Path("run")
KILLED_WHILE_WRITING = """
import os, pathlib, signal, sys
from microgpt_tui import files
os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)
files.write_whole(pathlib.Path(sys.argv[1]), b"half")
"""


def kill_a_writer(path):
    assert subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING, path]).returncode == -signal.SIGKILL


def names():
    return {path.name for path in Path().iterdir()}


def write(path):
    files.write_whole(path, b"new")


@pytest.mark.parametrize("action", [write, files.check_writable, files.claim])
def test_a_denied_folder_is_refused_at_once_on_windows(action, tmp_path, monkeypatch):
    deny(tmp_path, monkeypatch)
    with pytest.raises(UserError, match="cannot write run: Access is denied"):
        action(PATH)


@pytest.mark.parametrize("action", [write, files.check_writable])
@pytest.mark.parametrize("path", ["folder", "pipe", "loop", "missing/run"])
def test_what_cannot_be_a_regular_file_is_refused(action, path):
    Path("folder").mkdir()
    os.mkfifo("pipe")
    Path("loop").symlink_to("loop")
    with pytest.raises(UserError, match=f"cannot write {path}: "):
        action(Path(path))
    assert names() == {"folder", "pipe", "loop"}


def test_checking_leaves_nothing():
    files.check_writable(PATH)
    assert not names()


def test_the_content_is_synced_before_the_rename_and_the_folder_after(monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append((os.fstat(descriptor).st_ino, PATH.exists())))
    write(PATH)
    assert synced == [(PATH.stat().st_ino, False), (Path().stat().st_ino, True)]


def fail_to_sync_folders(code, monkeypatch):
    def fsync(descriptor):
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            raise OSError(code, os.strerror(code))

    monkeypatch.setattr(os, "fsync", fsync)


def test_a_file_system_that_cannot_sync_folders_is_written(monkeypatch):
    fail_to_sync_folders(errno.EINVAL, monkeypatch)
    write(PATH)
    assert PATH.read_bytes() == b"new"


def test_a_disk_that_fails_to_sync_the_folder_is_reported(monkeypatch):
    fail_to_sync_folders(errno.EIO, monkeypatch)
    with pytest.raises(UserError, match="Input/output error"):
        write(PATH)


def test_a_folder_that_cannot_be_opened_is_written_as_on_windows(monkeypatch):
    def open_no_folder(path, *arguments, real=os.open, **options):
        if Path(path).is_dir():
            raise PermissionError(errno.EACCES, "Permission denied")
        return real(path, *arguments, **options)

    monkeypatch.setattr(os, "open", open_no_folder)
    write(PATH)
    assert PATH.read_bytes() == b"new"


def test_killed_writers_leave_the_old_file_and_one_partial_file_until_the_next_write():
    PATH.write_bytes(b"old")
    for _ in range(3):
        kill_a_writer(PATH)
    assert PATH.read_bytes() == b"old"
    assert len(names()) == 2
    write(PATH)
    assert names() == {"run"}


def test_the_partial_file_of_another_goes_only_once_it_is_abandoned(monkeypatch):
    Path(".mine").touch()
    kill_a_writer("other")
    write(PATH)
    assert len(names()) == 3
    later = time.time() + files.ABANDONED_AFTER + 60
    monkeypatch.setattr(time, "time", lambda: later)
    write(PATH)
    assert names() == {".mine", "run"}


def test_two_writers_of_one_file_both_succeed(monkeypatch):
    def overtake(_):
        monkeypatch.setattr(os, "fsync", real)
        files.write_whole(PATH, b"other")

    real = os.fsync
    monkeypatch.setattr(os, "fsync", overtake)
    write(PATH)
    assert PATH.read_bytes() == b"new"
    assert names() == {"run"}


def test_links_and_permissions_are_kept():
    PATH.touch(mode=0o600)
    Path("link").symlink_to(PATH)
    write(Path("link"))
    assert PATH.read_bytes() == b"new"
    assert stat.S_IMODE(PATH.stat().st_mode) == 0o600


def test_the_longest_name_can_be_written():
    write(Path("x" * 255))
    assert names() == {"x" * 255}
