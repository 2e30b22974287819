"""Keys that arrive in one read do what they do when typed slowly."""

from pathlib import Path

import pytest

from microgpt_tui.storage import checkpoint, saves

from .emulator import KEYS, Terminal


def burst(terminal, keys):
    terminal.press("".join(KEYS.get(key, key) for key in keys.split()))


@pytest.mark.parametrize(
    ("keys", "fork"),
    [
        ("f 0.03 backspace 2 enter", (0, 1000, 0.02, 1)),
        ("g 300 enter right f 9 ctrl+u 0.2 left 0 tab 7 down 500 up 3 enter", (301, 500, 0.02, 3)),
        ("f x enter backspace backspace 0.02 up up up up 77 down enter", (0, 77, 0.02, 1)),
        ("f 0.5 esc right f 0.02 enter", (1, 1000, 0.02, 1)),
        ("right ctrl+p forx backspace k enter 0.02 enter", (1, 1000, 0.02, 1)),
    ],
)
def test_a_fork(keys, fork):
    with Terminal("--paused") as terminal:
        terminal.wait("step 0/1000")
        burst(terminal, f"{keys} g 9999 enter s")
        terminal.wait("Saved microgpt")
    (path,) = Path().glob("*.safetensors")
    assert checkpoint.read(path).schedule.segments[-1][:4] == fork


def test_keys_after_a_new_run_go_to_that_run_even_when_all_came_before_the_first_frame():
    with Terminal("--paused") as terminal:
        terminal.wait("microgpt-tui")
        burst(terminal, "n sorx backspace t up up up 7 enter g 5 enter w abc enter")
        terminal.wait("(?s)sort.*step 5/2000.*Attention ─+ abc")
        burst(terminal, "n down down down 8 enter g 3 enter c c q")
        terminal.wait("samples at step")
        assert terminal.finish() == 0
    assert any(checkpoint.read(path).settings.n_embd == 8 for path in saves.newest().parent.glob("*.safetensors"))


def test_the_command_palette_while_the_run_plays():
    with Terminal("--steps", 10**6, "--pace", 500, "--fps", 60) as terminal:
        terminal.wait(lambda: terminal.step > 0)
        burst(terminal, "ctrl+p cool ctrl+u hotter enter + ctrl+p hotter esc ctrl+p hotter enter space")
        terminal.wait("paused")
        assert "temperature 0.65" in terminal.text
