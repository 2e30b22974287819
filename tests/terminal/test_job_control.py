"""`ctrl+z` on a real pty, with and without a shell that can bring the program back."""

import shlex
import signal

import psutil
import pytest

from tests.support import COMMAND

from .emulator import Terminal

PAUSED = shlex.join([*COMMAND, "--paused"])
WRAPPED = shlex.join(["sh", "-c", f"{PAUSED}; true"])


def shell():
    return Terminal(program=["bash", "--norc", "-i"], env={"PS1": "ready> ", "HISTFILE": ""})


def job_of(terminal):
    return psutil.Process(terminal.process.pid).children(recursive=True)


def wait_until_stopped(terminal):
    terminal.wait("(?s)Stopped.*ready>")
    terminal.wait(lambda: all(process.status() == psutil.STATUS_STOPPED for process in job_of(terminal)))
    assert terminal.output.rfind(b"\x1b[?1049l") > terminal.output.rfind(b"\x1b[?1049h")


def test_under_a_wrapper_the_whole_job_stops_and_comes_back():
    with shell() as terminal:
        terminal.press(f"{WRAPPED}\r")
        terminal.wait("step 0/1000")
        for step, command in enumerate(["fg", "bg; sleep 1; fg", "fg"], start=1):
            if step < 3:
                terminal.press("ctrl+z")
            else:
                job_of(terminal)[-1].send_signal(signal.SIGTSTP)
            wait_until_stopped(terminal)
            terminal.press(f"clear; {command}\r")
            terminal.wait(lambda: "Stopped" not in terminal.text and "ready>" not in terminal.text)
            terminal.wait(lambda: terminal.output.rfind(b"\x1b[?1049h") > terminal.output.rfind(b"\x1b[?1049l"))
            terminal.press("right")
            terminal.wait(f"(?s)step {step}/1000.*Samples.*q quit")
        assert b"Cannot suspend" not in terminal.output
        terminal.press("q")
        terminal.wait("(?s)--resume.*ready>")
        terminal.press("exit\r")
        assert terminal.finish() == 0 and terminal.restored


@pytest.mark.parametrize("script", [f"exec {PAUSED}", f"{PAUSED}; true"], ids=["alone", "wrapped"])
def test_without_job_control_it_says_so_and_goes_on(script):
    with Terminal(program=["sh", "-c", script]) as terminal:
        terminal.wait("step 0/1000")
        terminal.press("ctrl+z")
        terminal.wait("(?s)Samples.*Cannot suspend")
        terminal.press("right")
        terminal.wait("step 1/1000")
        terminal.press("q")
        assert terminal.finish() == 0 and terminal.restored


def test_it_does_not_stop_alone_under_a_wrapper_that_will_not():
    with shell() as terminal:
        terminal.press(shlex.join(["sh", "-c", f"trap '' TSTP; {PAUSED}; true"]), "enter")
        terminal.wait("step 0/1000")
        terminal.press("ctrl+z")
        terminal.wait("Cannot suspend")
