"""$VISUAL and $EDITOR are read as git reads them."""

import os
from pathlib import Path

import pytest
from textual.widgets import OptionList

from microgpt_tui.errors import UserError
from microgpt_tui.ui.editor import find_editor, run_editor

from .driving import dashboard

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
ODD_NAME = "-a b;touch ran $(touch ran) `touch ran` '\"*.py"


@pytest.fixture(autouse=True)
def home(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("VISUAL", raising=False)
    monkeypatch.delenv("FOO", raising=False)
    Path("bin").mkdir()
    for name in ("my-ed", "my ed"):
        Path("bin", name).write_text('#!/bin/sh\nprintf "%s\\n" $FOO "$@" > arguments\n')
        Path("bin", name).chmod(0o755)


@pytest.mark.parametrize(
    ("editor", "before"),
    [
        ("~/bin/my-ed -w", ["-w"]),
        ("$HOME/bin/my-ed", []),
        ('"${HOME}/bin/my ed" "a b"', ["a b"]),
        ("bin/my\\ ed --line=1", ["--line=1"]),
        ("FOO=1 bin/my-ed", ["1"]),
        ("PATH=~/bin:$PATH my-ed", []),
        ("env FOO=2 bin/my-ed", ["2"]),
        ("${NO_SUCH_VARIABLE:-bin/my-ed}", []),
        ("exec bin/my-ed", []),
        ("$(echo bin/my-ed) -n", ["-n"]),
        ('f() { bin/my-ed -f "$1"; }; f', ["-f"]),
    ],
)
def test_the_editor_gets_the_files_name_as_text(editor, before, monkeypatch):
    monkeypatch.setenv("EDITOR", editor)
    found = find_editor()
    assert not Path("arguments").exists()
    assert run_editor(found, Path(ODD_NAME)) is None
    assert Path("arguments").read_text().splitlines() == [*before, str(Path(ODD_NAME).absolute())]
    assert not Path("ran").exists()


@pytest.mark.parametrize("editor", ["no-such-editor -w", "~/bin/none", "$HOME/none", "'unclosed", " "])
def test_a_missing_editor_is_told_before_anything_runs(editor, monkeypatch):
    monkeypatch.setenv("EDITOR", editor)
    with pytest.raises(UserError, match="was not found; set VISUAL or EDITOR"):
        find_editor()


def test_an_editor_that_is_missing_from_a_script_gets_the_same_message(monkeypatch):
    monkeypatch.setenv("EDITOR", "FOO=1 no-such-editor")
    assert run_editor(find_editor(), Path("a.py")).startswith("the editor FOO=1 no-such-editor was not found; set")


async def test_without_a_terminal_a_click_on_the_palettes_editor_says_so_and_changes_nothing(monkeypatch):
    monkeypatch.setenv("EDITOR", "bin/my-ed")
    async with dashboard() as user:
        await user.press("ctrl+p", *"editor")
        await user.until(lambda: user.app.screen.query_one(OptionList).option_count and not any(user.app.workers))
        await user.pilot.pause()
        await user.pilot.click(OptionList, offset=(5, 0))
        await user.until("an editor needs a terminal")
        assert user.worker.status.watched is None
    assert not Path("my_gpt.py").exists() and not Path("arguments").exists()
