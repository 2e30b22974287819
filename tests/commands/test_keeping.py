"""Training that a user waited for is never lost, and never replaces other work unasked."""

import fcntl
import os
import re
import shlex
import shutil
import signal
import struct
import subprocess
import sys
import termios
import time
from pathlib import Path

import pytest

from microgpt_tui import folders
from microgpt_tui.commands.common import quoted
from microgpt_tui.storage import checkpoint, saves
from microgpt_tui.storage.checkpoint import Checkpoint
from tests.support import CLEAN, COMMAND, FIXTURES, ROOT, command, process, refusal, serving
from tests.terminal.emulator import Terminal

GOOD = Path("good.st")
SHELL_COMMAND = shlex.join(COMMAND)
SAVING_OFTEN = [
    sys.executable,
    "-c",
    "import microgpt_tui.storage.autosave as autosave; autosave.INTERVAL_SECONDS = 0.2; import microgpt_tui.__main__",
]


@pytest.fixture
def good(trained):
    Checkpoint.of(trained.newest).write(GOOD)
    return GOOD.read_bytes()


def shell(script):
    return subprocess.run(["bash", "-c", f"set -o pipefail; {script}"], capture_output=True, text=True, timeout=120)


def autosaves():
    return list((folders.state() / "runs").glob("*.safetensors"))


def hinted(stderr):
    """The flags of the command that is said to go on."""
    return shlex.split(re.search(r"with: microgpt-tui(?: train)? (.*)", stderr)[1])


def wait_for(condition):
    end = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.02)


@pytest.mark.parametrize(
    "rest", ["--lr 1000", "--steps 1 --lr 1000000", "--log /dev/full", "--steps 900000 | head", "--seed 1 | head -n 5"]
)
def test_a_run_that_ends_badly_leaves_another_runs_file_alone_and_says_where_it_is(rest, good):
    result = shell(f"{SHELL_COMMAND} train --save {GOOD} {rest}")
    assert result.returncode != 0 and GOOD.read_bytes() == good
    assert hinted(result.stderr) == ["--resume", str(saves.newest())] and checkpoint.read(saves.newest()).step > 0


@pytest.mark.parametrize("log", ["nofolder/x.jsonl", "."])
def test_a_log_that_cannot_be_written_is_refused_before_the_first_step(log, good):
    assert f"cannot write {log}" in refusal("train", "--save", GOOD, "--log", log)
    assert GOOD.read_bytes() == good and not autosaves()


def test_every_figure_is_checked_before_the_first_step():
    Path("out/05_summary.svg").mkdir(parents=True)
    assert "05_summary.svg" in refusal("figures", "out", "--steps", 10**7)


def test_a_run_that_is_cut_short_replaces_an_earlier_state_of_itself_but_not_a_later_one():
    def cut_short(flags, lines):
        shell(f"{SHELL_COMMAND} train {flags} --save {GOOD} | head -n {lines}")
        return checkpoint.read(GOOD).step

    first = cut_short("--steps 900000", 30_000)
    second = cut_short(f"--resume {GOOD}", 30_000)
    assert 29_000 < first < second == cut_short("--steps 900000", 5)


def test_a_finished_run_replaces_the_file_that_it_was_told_to(good):
    assert command("train", "--steps", 7, "--save", GOOD).returncode == 0 and checkpoint.read(GOOD).step == 7


def test_a_long_run_is_kept_when_its_reader_goes_away():
    result = shell(f"{SHELL_COMMAND} train --steps 5000000 | head -n 200000 >/dev/null")
    assert result.returncode == 141 and checkpoint.read(Path(hinted(result.stderr)[1])).step >= 199_997


def test_a_long_run_is_kept_when_it_ends_and_a_short_one_is_not():
    assert "saved" not in command("train").stderr and not autosaves()
    assert "saved to" in command("train", "--steps", 100_000).stderr
    assert checkpoint.read(saves.newest()).step == 100_000


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize("stuck", ["stdout", "both", "log"])
def test_a_signal_is_heeded_while_nobody_reads(stuck, stop):
    def unread():
        return struct.unpack("i", fcntl.ioctl(reading, termios.FIONREAD, b"1234"))[0]

    reading, writing = os.pipe()
    process = subprocess.Popen(
        [*COMMAND, "train", "--steps", "5000000", *(["--log", f"/dev/fd/{writing}"] if stuck == "log" else [])],
        stdout=subprocess.DEVNULL if stuck == "log" else writing,
        stderr=writing if stuck == "both" else subprocess.DEVNULL,
        pass_fds=[writing],
    )
    try:
        wait_for(lambda: unread() > 55_000)
        time.sleep(0.2)
        process.send_signal(stop)
        assert process.wait(30) == 128 + stop and checkpoint.read(saves.newest()).step > 500
    finally:
        process.kill()
        os.close(reading)
        os.close(writing)


@pytest.mark.parametrize("arguments", [["train"], ["figures", "out"], ["--pace", 500]])
def test_a_killed_run_has_been_saved_as_it_went(arguments):
    with Terminal(*arguments, "--steps", 10**7, program=SAVING_OFTEN) as terminal:
        terminal.wait(autosaves)
        first = checkpoint.read(saves.newest()).step
        terminal.wait(lambda: checkpoint.read(saves.newest()).step > first)
        terminal.process.kill()
    assert len(autosaves()) == 1 and checkpoint.read(saves.newest()).step > first > 0


def test_a_dashboard_that_has_come_to_rest_is_saved_too():
    with Terminal("--paused", program=SAVING_OFTEN) as terminal:
        terminal.wait("step 0/1000")
        terminal.press("g", "7", "7", "enter")
        terminal.wait(lambda: autosaves() and checkpoint.read(saves.newest()).step == 77)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_interrupted_figures_save_and_restore_the_cursor(stop):
    with Terminal("figures", "out", "--steps", 10**7) as terminal:
        terminal.wait(lambda: terminal.step > 0)
        assert terminal.screen.cursor.hidden
        terminal.process.send_signal(stop)
        assert terminal.finish() == 128 + stop and not terminal.screen.cursor.hidden
    assert checkpoint.read(saves.newest()).step > 0 and b"--resume" in terminal.output


@pytest.mark.parametrize("given", ["a pipe", "a deleted file", "a signed URL"])
def test_what_is_said_to_resume_does(given):
    Path("list.txt").write_text(CLEAN, encoding="utf-8")
    with serving(CLEAN.encode()) as (address, _):
        before, data = {
            "a pipe": ("cat list.txt |", "/dev/stdin"),
            "a deleted file": ("exec <list.txt; rm list.txt;", "/dev/stdin"),  # as a large here-string is
            "a signed URL": ("", f"'http://{address}/list.txt?signature=1'"),
        }[given]
        result = shell(f"{before} {SHELL_COMMAND} train --data {data} --steps 20000 --save 'my run' | head -n 9")
    assert "sample 20" in command("train", *hinted(result.stderr)).stdout


def test_a_hint_asks_for_the_data_if_no_copy_could_be_kept():
    result = shell(f"echo anna | XDG_STATE_HOME=/dev/null {SHELL_COMMAND} train --data /dev/stdin --save run --lr 999")
    assert hinted(result.stderr) == ["--resume", "run", "--data", "THE_SAME_DATA"]


def test_a_hint_is_quoted_as_the_users_shell_needs():
    assert quoted(r"C:\Users\Ann & Bo\run", "nt") == r'"C:\Users\Ann & Bo\run"'
    assert quoted("my run", "posix") == "'my run'"


def test_an_edited_model_is_another_run(tmp_path):
    """The package is copied here, so the commands run the copy."""

    def leave_at(step):
        with Terminal("--paused") as terminal:
            terminal.wait("step 0/1000")
            terminal.press("g", *str(step), "enter")
            terminal.wait(f"step {step}/1000")
            terminal.press("q")
            terminal.finish()
        return saves.newest()

    old = leave_at(600)
    shutil.copytree(ROOT / "microgpt_tui", "microgpt_tui")
    model = Path("microgpt_tui/model/gpt.py")
    source = model.read_text()
    model.write_text(source.replace('linear(w["lm_head"], x)', 'linear(w["lm_head"], rmsnorm(x))'))
    new = leave_at(471)
    assert (checkpoint.read(old).step, checkpoint.read(new).step) == (600, 471)
    for path in (old, FIXTURES / "version-1.safetensors"):
        assert "another model" in refusal("sample", path, run=process)
        assert "another model" in refusal("train", "--resume", path, run=process)
    with Terminal("--resume", old) as terminal:
        assert terminal.finish() == 1 and "another model" in terminal.text
    model.write_text(source + "# only a comment\n")
    assert "sample 20: jalie" in process("train", "--resume", old).stdout
    assert "another model" in refusal("sample", new, run=process)
