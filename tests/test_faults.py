import os
import re
import stat

import pytest

from microgpt_tui import faults, folders

pytestmark = pytest.mark.no_compiled_code


def recorded(function, *arguments):
    try:
        function(*arguments)
    except Exception as error:
        return faults.record(error)
    pytest.fail("nothing was raised")


def fail(message):
    raise ValueError(message)


def log():
    return folders.state() / "faults.log"


def test_a_fault_is_logged_once_for_its_owner_alone():
    lines = [recorded(fail, f"frame {frame}") for frame in range(3)]
    assert lines[2] == f"ValueError: frame 2 (logged in {log()})"
    assert log().read_text().count("in fail") == 1
    assert stat.S_IMODE(log().stat().st_mode) == 0o600
    recorded(int, "x")
    assert log().read_text().count("Traceback") == 2


def test_no_control_character_is_shown_or_kept():
    line = recorded(fail, "a\x1b[2J\x9b\r\n\udc80b")
    assert not re.search("[\0-\t\v-\x1f\x7f-\x9f]", line + log().read_text(encoding="utf-8"))
    assert "\n" not in line and "a␛[2J" in line


def port_of(url):
    return int(url.split(":")[2].partition("/")[0])


def wrapped(url):
    try:
        port_of(url)
    except ValueError as error:
        raise RuntimeError("no port") from error


@pytest.mark.parametrize(
    ("function", "argument"),
    [
        (fail, "cannot read 'https://me:hunter2 #?/@host/list'"),
        (fail, "nonnumeric port: 'hunter2@host'"),
        (fail, "bad path '/list?token=hunter2'"),
        (port_of, "https://me:hunter2/x@host/list"),
        (wrapped, "https://me:hunter2/x@host/list"),
    ],
)
def test_no_secret_of_a_url_is_shown_or_kept(function, argument):
    line = recorded(function, argument)
    assert "hunter2" not in line + log().read_text()
    assert "ValueError" in log().read_text()


def test_the_log_stays_small(monkeypatch):
    monkeypatch.setattr(faults, "MAX_LOG_BYTES", 2000)
    for number in range(50):
        recorded(exec, "\n" * number + "raise ValueError('x' * 9999)")
    assert sum(path.stat().st_size for path in folders.state().iterdir()) < 6000
    assert "line 50," in log().read_text(encoding="utf-8")


def test_a_log_that_cannot_be_written_is_not_promised(monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", os.devnull)
    assert recorded(fail, "no") == "ValueError: no"
