"""Through a real OpenSSH server, and in tmux."""

import contextlib
import os
import re
import shutil
import subprocess
import time

import psutil
import pytest

from microgpt_tui.storage import checkpoint, saves
from tests.support import COMMAND, command, process

from . import ssh
from .emulator import Terminal, click_on_tab

needs_ssh = pytest.mark.skipif(not ssh.SSHD, reason="needs openssh-server")


def running(marker):
    return [p for p in psutil.process_iter(["cmdline"]) if marker in (p.info["cmdline"] or [])]


@needs_ssh
@pytest.mark.slow
def test_a_dropped_connection_loses_nothing(tmp_path):
    with ssh.server(tmp_path) as port:
        with Terminal(program=ssh.client(tmp_path, port, "--steps", 876543, "--pace", 100)) as terminal:
            terminal.wait(lambda: terminal.step > 30)
            seen = terminal.step
            remote = running("876543")
            terminal.process.kill()
            assert remote and not psutil.wait_procs(remote, timeout=30)[1]
        step = checkpoint.read(saves.newest()).step
        with Terminal(program=ssh.client(tmp_path, port, "--resume", "--paused")) as terminal:
            terminal.wait(f"step {step}/876543")
            terminal.press("q")
            assert terminal.finish() == 0 and step >= seen


@needs_ssh
@pytest.mark.slow
def test_a_slow_line_builds_no_backlog(tmp_path):
    busy = "--steps", 10**6, "--pace", 2000, "--fps", 60
    with (
        ssh.server(tmp_path) as port,
        ssh.slow_line(port, 8000, 0.1) as slow,
        Terminal(program=ssh.client(tmp_path, slow, *busy)) as terminal,
    ):
        terminal.wait(lambda: terminal.step > 0)
        terminal.watch(4)
        before = len(terminal.output)
        terminal.press("space")
        terminal.wait("paused")
        assert len(terminal.output) - before < 16_000


@pytest.mark.skipif(not shutil.which("tmux"), reason="needs tmux")
def test_in_tmux(tmp_path):
    def tmux(*arguments):
        return subprocess.run(
            ["tmux", "-u", "-S", "socket", "-f", "/dev/null", *arguments], capture_output=True, text=True
        ).stdout

    def wait(text, is_shown=True):
        end = time.monotonic() + 60
        while (text in (screen := tmux("capture-pane", "-p"))) != is_shown:
            assert time.monotonic() < end, screen
            time.sleep(0.05)
        return screen

    with contextlib.ExitStack() as stack:
        stack.callback(tmux, "kill-server")
        tmux("new-session", "-d", "-x", "80", "-y", "24", "env", "LC_ALL=C.UTF-8", *COMMAND, "--pace", "max")
        wait("done")
        tmux("send-keys", "Home", "Right", "+")
        wait("step 1/1000")
        assert all(len(row) == 80 for row in wait("temperature 0.55").splitlines()[2:23])
        tmux("send-keys", "End")
        tmux("send-keys", "-l", click_on_tab("graph", wait("step 1000/1000")))
        wait("Consumers")
        tmux("send-keys", "BTab")
        wait("Consumers", is_shown=False)


@needs_ssh
@pytest.mark.slow
def test_a_detached_run_outlives_the_line_and_a_kill_and_ends_as_an_untouched_one(tmp_path):
    flags = "--steps", 1_200_000, "--seed", 9
    with ssh.server(tmp_path) as port:
        with Terminal(program=ssh.client(tmp_path, port, *flags, "--pace", 100)) as terminal:
            terminal.wait(lambda: terminal.step > 30)
            terminal.press("D")
            terminal.wait("runs stop")
            name = re.search(r"microgpt-tui watch (\w+)", terminal.text)[1]
            terminal.process.kill()
        [trainer] = running(str(saves.find(name)))
        trainer.suspend()  # or a quick machine would be done before the watcher is there
        with Terminal(program=ssh.client(tmp_path, port, "watch")) as terminal:
            terminal.wait("watching")
            first = terminal.step
            trainer.resume()
            terminal.wait(lambda: terminal.step > first)
            trainer.kill()
            terminal.wait("trainer died")
    assert re.search(f"{name} .* died", command("runs").stdout)
    assert command("train", "--quiet", "--resume", name).returncode == 0
    process(
        "train",
        "--quiet",
        *flags,
        "--save",
        "untouched.safetensors",
        env=os.environ | {"XDG_STATE_HOME": str(tmp_path / "other")},
    )
    resumed = checkpoint.read(saves.find(name))
    untouched = checkpoint.read(tmp_path / "untouched.safetensors")
    assert resumed.step == 1_200_000
    assert all((resumed.state_tensors[key] == tensor).all() for key, tensor in untouched.state_tensors.items())
