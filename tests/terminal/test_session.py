"""The installed command on a real pty."""

import os
import re
import shlex
import signal
import time
from pathlib import Path

import psutil
import pytest

from microgpt_tui.storage import checkpoint, saves
from tests.support import CLEAN, COMMAND, ODD_DATA, command, serving

from .emulator import Terminal

SHELL_COMMAND = shlex.join(COMMAND)
OTHER_VIEWS = ["data", "history", "prompt", "model", "weights", "graph"]


def saved_step():
    return checkpoint.read(saves.newest()).step


def test_a_finished_run_shows_the_twenty_that_train_prints_and_then_writes_nothing():
    printed = re.findall(r"sample +\d+: (.*)", command("train").stdout)
    with Terminal("--pace", "max", size=(80, 24)) as terminal:
        terminal.wait("done")
        terminal.wait(
            lambda: sorted(re.findall(r"[●○+] ([a-z]+) ", terminal.text.rpartition("╰")[0])) == sorted(printed)
        )
        assert all(title in terminal.text for title in ("Loss", "Attention", "Parameters", "Samples"))
        terminal.watch(0.5)
        assert terminal.watch(1) == 0
        terminal.press("+")
        terminal.wait("temperature 0.55")


@pytest.mark.parametrize("leave", ["q", "ctrl+c", signal.SIGTERM])
def test_leaving_restores_the_terminal_and_a_bare_resume_goes_on(leave):
    with Terminal("--paused") as terminal:
        terminal.wait("step 0/1000")
        terminal.press("g", "1", "2", "3", "enter")
        terminal.wait("step 123/1000")
        terminal.press(leave) if isinstance(leave, str) else terminal.process.send_signal(leave)
        assert terminal.finish() == (0 if isinstance(leave, str) else 143)
        assert terminal.restored
        assert b"samples at step 123" in terminal.output and b"microgpt-tui --resume" in terminal.output
    with Terminal("--resume", "--paused") as terminal:
        terminal.wait("step 123/1000")
        terminal.press("left")
        terminal.wait("step 122/1000")


def test_the_first_frame_says_that_it_is_compiling_and_q_does_not_wait_for_that(tmp_path):
    with Terminal(env={"XDG_CACHE_HOME": str(tmp_path / "empty")}) as terminal:
        terminal.wait("compiling")
        terminal.press("q")
        assert terminal.finish() == 0 and terminal.restored
    assert len(list(Path("empty").rglob("*.nbc"))) < 6


@pytest.mark.parametrize("prelude", ["", "trap '' HUP;"])
def test_a_dropped_line_saves_even_piped_data_and_leaves_no_orphan(prelude):
    script = f"{prelude} exec {SHELL_COMMAND} --pace 200 --steps 100000 --data <(printf 'anna\\nbob\\n')"
    with Terminal(program=["bash", "-c", script]) as terminal:
        terminal.wait(lambda: terminal.step > 20)
        terminal.hang_up()
        terminal.process.wait(30)
    with Terminal("--resume", "--paused") as terminal:
        terminal.wait(f"step {saved_step()}/100000")
    assert saved_step() > 20


def test_data_from_a_url_resumes_with_the_server_gone():
    with serving(CLEAN.encode()) as (address, _), Terminal("--data", f"http://{address}/l.txt?key=1") as terminal:
        terminal.wait(lambda: terminal.step > 0)
        terminal.press("q")
        terminal.finish()
    assert "step 1000 / 1000" in command("train", "--resume").stdout


def test_keys_work_when_the_data_came_on_standard_input():
    with Terminal(program=["sh", "-c", f"echo anna | {SHELL_COMMAND} --data /dev/stdin --paused"]) as terminal:
        terminal.wait("a pipe")
        terminal.press("right")
        terminal.wait("step 1/1000")


def test_stray_bytes_a_paste_a_held_key_and_a_storm_of_resizes_do_no_harm():
    with Terminal("--paused", "--data", "japanese-names") as terminal:
        terminal.wait("step 0/1000")
        terminal.press(b"\xff\xfe\x80\xe3\x81", b"\x1b[200~quit now\x1b[201~", *["right"] * 200)
        terminal.wait("step 200/1000")
        for i in range(80):
            terminal.resize(1 + i * 37 % 150, 1 + i * 11 % 45)
            terminal.read(0.005)
        terminal.resize(80, 24)
        terminal.press("w", "さく".encode()[:4])
        terminal.watch(0.1)
        terminal.press("さく".encode()[4:], "ら", "enter")
        terminal.wait("(?s)Attention ─+ さくら ╮.*q quit *$")


def test_suspending_and_coming_back():
    with Terminal(program=["bash", "--norc", "-i"], env={"PS1": "ready> "}) as terminal:
        terminal.press(f"{SHELL_COMMAND} --paused\r")
        terminal.wait("step 0/1000")
        terminal.press("ctrl+z")
        terminal.wait("(?s)Stopped.*ready>")
        terminal.press("clear; fg\r")
        terminal.wait("(?s)step 0/1000.*Samples")
        psutil.Process(terminal.process.pid).children()[0].send_signal(signal.SIGCONT)
        terminal.press("right")
        terminal.wait("step 1/1000")
        terminal.press("q")
        terminal.wait("--resume")
        terminal.press("exit\r")
        assert terminal.finish() == 0 and terminal.restored


@pytest.mark.slow
def test_a_stalled_terminal_stalls_neither_training_nor_leaving():
    with Terminal("--pace", 3000, "--steps", 9000, "--fps", 60, size=(200, 50), answers=False) as terminal:
        terminal.wait(lambda: terminal.step > 0)
        process = psutil.Process(terminal.process.pid)
        used = -1
        while (now := sum(process.cpu_times()[:2])) > used + 0.05:  # reading nothing, until it has come to rest
            used = now
            time.sleep(1)
        terminal.process.terminate()
        terminal.process.wait(30)
    assert saved_step() == 9000


def test_control_characters_in_the_data_never_reach_the_terminal():
    Path("\x1b[31m.txt").write_text(ODD_DATA["coloured log"], encoding="utf-8")
    with Terminal("--data", "\x1b[31m.txt", "--pace", "max") as terminal:
        terminal.wait("done")
        for view in OTHER_VIEWS:
            terminal.open(view)
            terminal.watch(0.2)
        terminal.press("n")
        terminal.wait("New run")
        terminal.press("ctrl+c")
        terminal.finish()
    assert "␛[31m".encode() in terminal.output
    assert not re.search(rb"\x07|\t|\x1b\[2J|\x1b\[31m|\xc2\x9b", terminal.output)


@pytest.mark.parametrize(
    ("arguments", "env", "absent", "present"),
    [
        ([], {"COLORTERM": "truecolor"}, rb"[34]8;2;", rb"48;5;227"),
        ([], {"TERM": "xterm"}, rb"[34]8;[25];", "▓".encode()),
        (["--theme", "light"], {"NO_COLOR": "1"}, rb"[\[;](3[0-8]|4[0-8]|9\d|10\d)(;\d+)*m", "▓".encode()),
        (["--ascii"], {}, rb"[\x80-\xff]", rb"\+-"),
        ([], {"LC_ALL": "C"}, rb"[\x80-\xff]", rb"\+-"),
    ],
)
def test_each_terminal_gets_only_what_it_can_show(arguments, env, absent, present):
    with Terminal("--pace", "max", *arguments, env=env) as terminal:
        terminal.wait("(?s)done.*q quit")
        for view in OTHER_VIEWS:
            terminal.open(view)
            terminal.watch(0.12)
        for key in "??":
            terminal.press(key)
            terminal.watch(0.12)
        assert re.search(present, terminal.output) and not re.search(absent, terminal.output)


def test_a_state_folder_that_cannot_be_written_is_told_on_leaving():
    with Terminal("--pace", "max", env={"XDG_STATE_HOME": os.devnull}) as terminal:
        terminal.wait("done")
        terminal.press("q")
        assert terminal.finish() == 1 and b"the run is not saved" in terminal.output


def test_train_shows_a_bar_on_a_terminal():
    with Terminal("train") as terminal:
        assert terminal.finish() == 0
        assert re.search(r"step 1000/1000 ━+ \S+ loss \d", terminal.text) and "| loss" not in terminal.text
