"""A trainer in one process, and watchers and `runs` in others."""

import contextlib
import re
import signal
import subprocess
import time
from pathlib import Path

from microgpt_tui import folders
from microgpt_tui.commands import watch
from microgpt_tui.storage import checkpoint, saved_runs, saves
from tests.support import COMMAND, command, refusal

from .emulator import Terminal

ENDLESS = "--steps", 2_000_000, "--batch-size", 8


@contextlib.contextmanager
def training(*flags):
    with subprocess.Popen([*COMMAND, "train", "--quiet", *map(str, flags)], stdout=subprocess.DEVNULL) as process:
        try:
            end = time.monotonic() + 60
            while not any(path.exists() for path in saved_runs.being_trained()):
                assert time.monotonic() < end
                time.sleep(0.05)
            yield process
        finally:
            process.kill()


def test_two_watch_one_run_and_a_fork_is_the_watchers_own():
    with training(*ENDLESS, "--save", "run.safetensors") as trainer:
        [path] = saved_runs.being_trained()
        name = saves.short_id(path)
        with Terminal("watch") as first, Terminal("watch", "run.safetensors", size=(80, 24)) as second:
            for terminal in (first, second):
                terminal.wait("watching")
            seen = first.step
            first.wait(lambda: first.step > seen)
            first.press("home", "right")
            first.wait("step 1/.*paused")
            first.press("D")
            first.wait("only watched here")
            first.press("end")
            first.wait(lambda: first.step > seen and "watching" in first.text)
            assert "watch " + name in refusal("train", "--resume", name)
            assert "watch " + name in refusal("train", "--resume", "run.safetensors")
            assert "in use" in refusal("runs", "remove", name)
            assert re.search(rf"{name} +names +original +\d+/2000000 +\d\.\d+ .* training", command("runs").stdout)

            assert f"train --resume {name}" in command("runs", "stop", name).stderr
            assert trainer.wait(30) == 143
            saved = checkpoint.read(Path("run.safetensors"))
            second.wait(f"step {saved.step}/.*trainer stopped")
            before = path.read_bytes()
            second.press("f")
            second.wait("Fork at")
            second.press("enter")
            second.wait(lambda: second.step > saved.step)
            second.press("q")
            assert second.finish() == 0
    assert path.read_bytes() == before
    assert len(saves.own_files()) == 2
    assert not list((folders.state() / "live").iterdir())
    assert not (folders.state() / "faults.log").exists()


def test_a_watcher_sees_the_end():
    with training("--steps", 200_000) as trainer:
        trainer.send_signal(signal.SIGSTOP)  # Otherwise it could be done before the watcher is there.
        with Terminal("watch") as terminal:
            terminal.wait("watching")
            trainer.send_signal(signal.SIGCONT)
            terminal.wait("(?s)step 200000/200000.*done.*The trainer has finished")


def test_a_run_in_another_dashboard_can_be_watched_but_not_stopped():
    with Terminal("--pace", 10) as dashboard:
        dashboard.wait(lambda: dashboard.step > 15)
        with Terminal("watch") as watcher:
            watcher.wait("watching")
            assert "dashboard" in refusal("runs", "stop", saves.short_id(saves.newest()))
            dashboard.press("q")
            dashboard.finish()
            watcher.wait("trainer stopped")


def test_the_dashboard_stays_if_no_trainer_can_take_the_run():
    with Terminal("--pace", 10) as terminal:
        terminal.wait(lambda: terminal.step > 2)
        (folders.state() / "background.log").mkdir()
        terminal.press("D")
        terminal.wait("The run stays here")
        step = terminal.step
        terminal.wait(lambda: terminal.step > step)
        terminal.press("q")
        assert terminal.finish() == 0
    assert checkpoint.read(saves.newest()).step > step


def test_the_second_of_two_like_dashboards_detaches_under_its_own_id():
    with Terminal(*ENDLESS, "--pace", 50) as first:
        first.wait(lambda: first.step > 2)
        with Terminal(*ENDLESS, "--pace", 50) as second:
            second.wait(lambda: second.step > 2)
            first.press("q")
            assert first.finish() == 0
            try:
                second.press("D")
                second.wait(r"runs stop \w+-2")
                assert second.finish() == 0
                [path] = saved_runs.being_trained()
                assert f"watch {saves.short_id(path)}" in second.text
            finally:
                for path in saved_runs.being_trained():
                    saved_runs.stop(path)
    assert len(saves.own_files()) == 2


def test_a_detached_run_keeps_the_data_and_model_that_it_started_with():
    Path("list.txt").write_text("ann\nbo\ncy\n")
    Path("my_gpt.py").write_text(command("model", "gelu").stdout)
    flags = "--data", "list.txt", "--model", "my_gpt.py"
    command("train", *flags, "--save", "untouched.safetensors")
    with Terminal(*flags, "--paused") as terminal:
        terminal.wait("paused")
        Path("list.txt").write_text("other\n")
        terminal.press("D")
        assert terminal.finish() == 0
    assert (checkpoint.read(saves.newest()).losses == checkpoint.read(Path("untouched.safetensors")).losses).all()
    assert checkpoint.read(saves.newest()).step == 1000


def test_the_progress_bar_has_the_held_out_loss_and_a_sample_as_text():
    Path("list.txt").write_text("".join(f"[/b]{i}\n" for i in range(200)))
    with Terminal("train", "--data", "list.txt", size=(80, 40)) as terminal:
        assert terminal.finish() == 0
        assert re.search(r"step 1000/1000.*held-out \d\.\d{3} \[/b\]\d", terminal.text)


def test_with_nothing_to_watch_it_says_so(monkeypatch):
    monkeypatch.setattr(watch, "START_SECONDS", 0.2)
    assert "no run is training" in refusal("watch")
