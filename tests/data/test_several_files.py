import os
from pathlib import Path

import pytest

from microgpt_tui.data import reader, walk
from microgpt_tui.errors import UserError
from tests.support import command, load_data, process, refusal


@pytest.fixture
def folder():
    files = {
        "b.txt": b"bee\n",
        "a/z.py": b"  zed\n",
        "C.md": b"sea",
        ".env": b"secret\n",
        ".git/config": b"secret\n",
        "picture.png": b"\x89PNG\0\0",
        "latin.txt": b"caf\xe9\n",
        "empty.txt": b"",
        "table.csv": b"a,b\n1,2\n",
    }
    for name, content in files.items():
        Path("notes", name).parent.mkdir(parents=True, exist_ok=True)
        Path("notes", name).write_bytes(content)
    Path("outside.txt").write_text("secret\n")
    Path("notes/link.txt").symlink_to("../outside.txt")
    os.mkfifo("notes/fifo")
    return "notes"


def test_a_folder_gives_its_text_files_in_order_and_says_what_it_skipped(folder):
    text = load_data(folder, is_prose=True)
    assert text.documents == ["sea\n", "  zed\n", "bee\n"]
    [note] = text.notes
    for part in (".env, .git (hidden)", "picture.png (not text)", "latin.txt (not utf-8)", "link.txt (a link)", "fifo"):
        assert part in note
    assert note in command("train", "--data", folder, "--steps", 1).stderr


def test_a_run_on_a_folder_resumes_after_the_folder_has_changed(folder):
    first = command("train", "--data", folder, "--prose", "--steps", 3, "--save", "run.safetensors")
    Path("notes/new.txt").write_text("more\n")
    again = command("train", "--resume", "run.safetensors")
    assert again.stdout.partition("---")[2] == first.stdout.partition("---")[2] != ""


def test_repeated_data_and_standard_input_are_one_list():
    Path("a.txt").write_text("ann\nbo\n")
    Path("whole.txt").write_text("ann\nbo\ncy\n")
    joined = command("train", "--data", "a.txt", "--data", "-", "--steps", 5, piped="cy\n")
    assert joined.stdout == command("train", "--data", "whole.txt", "--steps", 5).stdout != ""


def test_the_limits_hold_for_all_files_together(folder, monkeypatch):
    monkeypatch.setattr(reader, "MAX_BYTES", 20)
    with pytest.raises(UserError, match="over the limit"):
        load_data(*["outside.txt"] * 3)
    monkeypatch.setattr(walk, "MAX_FILES", 5)
    with pytest.raises(UserError, match="limit of 5 files"):
        load_data(folder)


def test_a_folder_without_text_is_refused():
    Path("pictures").mkdir()
    Path("pictures/a.png").write_bytes(b"\0")
    assert "has no text files; skipped 1 item in pictures: a.png" in refusal("train", "--data", "pictures")


def test_runs_on_whole_rows_and_on_a_column_resume_without_their_flags():
    Path("t.csv").write_text("a,b\nx,y\nz,w\n")
    for flags in (["--whole-rows"], ["--column", "b"]):
        first = command("train", "--data", "t.csv", *flags, "--steps", 3, "--save", "run.safetensors")
        again = command("train", "--resume", "run.safetensors")
        assert again.stdout.partition("---")[2] == first.stdout.partition("---")[2] != ""


def test_standard_input_that_cannot_be_read_is_named():
    with Path("out.txt").open("wb") as write_only:
        assert "cannot read standard input" in refusal("train", "--data", "-", run=process, stdin=write_only)
