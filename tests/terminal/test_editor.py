"""`E`, and a model's file, on a real pty."""

import shlex
from pathlib import Path

import psutil

from tests.model.edits import edited, saved
from tests.support import COMMAND

from .emulator import Terminal

EDITOR = """sh -c 'echo; echo "editing $1"; read word; sed -i.old "s/unit.relu()/unit.$word()/" "$1"' editor"""


def test_e_edits_a_copy_of_a_built_in_model_and_comes_back():
    Path("my_gpt.py").write_text("precious")
    with Terminal("--pace", "max", env={"VISUAL": EDITOR, "EDITOR": "false"}) as terminal:
        terminal.wait("done")
        for word, shows in [
            ("relu", "Watching my_gpt-2.py"),
            ("tanh", "(?s)my_gpt-2.py v2.*step 1000/1000.*1 original"),
        ]:
            terminal.press("E")
            terminal.wait("editing .*my_gpt-2.py")
            assert terminal.restored
            terminal.press(word, "enter")
            terminal.wait(shows)
            terminal.wait("(?s)Loss.*Samples")
        terminal.press("q")
        assert terminal.finish() == 0 and terminal.restored
    assert Path("my_gpt.py").read_text() == "precious" and not Path("my_gpt-3.py").exists()
    assert terminal.output.count(b"--resume") == 1


def test_ctrl_c_and_ctrl_z_in_the_editor_are_the_editors():
    with Terminal(program=["bash", "--norc", "-i"], env={"PS1": "ready> ", "VISUAL": EDITOR}) as terminal:
        terminal.press(f"{shlex.join(COMMAND)} --paused\r")
        terminal.wait("step 0/1000")
        terminal.press("E")
        terminal.wait("editing")
        terminal.press("ctrl+z")
        terminal.wait("(?s)Stopped.*ready>")
        terminal.press("clear; fg\r")
        terminal.watch(0.5)
        assert terminal.restored
        terminal.press("ctrl+c")
        terminal.wait("The editor ended with status")
        terminal.press("right")
        terminal.wait("step 1/1000")


def test_an_editor_that_takes_ctrl_c_itself_keeps_the_terminal():
    editor = """FOO=1 sh -c 'trap "echo; echo caught" INT; echo; echo editing; until read word; do :; done' editor"""
    with Terminal("--paused", env={"VISUAL": editor}) as terminal:
        terminal.wait("step 0/1000")
        terminal.press("E")
        terminal.wait("editing")
        terminal.press("ctrl+c")
        terminal.wait("caught")
        terminal.press("enter")
        terminal.wait("Watching my_gpt.py")


def test_an_editor_that_is_not_there_is_told_and_no_copy_is_made():
    with Terminal("--paused", env={"VISUAL": "no-such-editor -w"}) as terminal:
        terminal.wait("step 0/1000")
        terminal.press("E")
        terminal.wait("the editor no-such-editor -w was not found")
    assert not Path("my_gpt.py").exists()


def test_an_editor_that_cannot_start_brings_the_screen_back():
    Path("editor").write_text("nobody may run this")
    with Terminal("--paused", env={"VISUAL": "FOO=1 ./editor"}) as terminal:
        terminal.wait("step 0/1000")
        terminal.press("E")
        terminal.wait("The editor could not start")
        terminal.press("right")
        terminal.wait("step 1/1000")


def test_a_model_that_is_broken_from_the_start_gets_one_line():
    with Terminal("--model", saved("x = (")) as terminal:
        assert terminal.finish() == 1 and terminal.restored
        assert "microgpt-tui: my_gpt.py, line 1: SyntaxError" in terminal.text


def test_printing_leaves_the_screen_whole_and_a_killed_dashboard_leaves_no_process():
    noisy = edited(append="\nimport os\nos.write(2, b'\\x1b[2JRAW')\nprint('\\x1b[2Jhello')\n")
    with Terminal("--model", saved(noisy), "--paused") as terminal:
        terminal.wait("step 0/1000")
        terminal.press("M")
        terminal.wait(r"printed[^␛]*␛\[2Jhello")
        saved(edited(append="\nwhile True: pass\n"))
        terminal.wait("recording my_gpt.py")
        children = psutil.Process(terminal.process.pid).children()
        terminal.process.kill()
        terminal.wait(lambda: not any(map(is_running, children)))
    assert b"\x1b[2J" not in terminal.output and children


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_the_difference_cuts_unchanged_lines_and_breaks_changed_ones_at_a_space():
    with Terminal("--model", saved(edited(("unit.relu()", "unit.sigmoid()"))), "--paused", size=(80, 24)) as terminal:
        terminal.wait("step 0/1000")
        terminal.press("M")
        terminal.wait(r"\+ +hidden = named\(.* for unit in +│\n│ +\+ +linear\(w")
        terminal.wait(r"\d+ +return named\(.*… │")
