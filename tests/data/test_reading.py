import hashlib
import socket
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from microgpt_tui.data import download, sources, text
from microgpt_tui.errors import UserError
from tests.support import CLEAN, NAMES, SAVED_FORMS, serving


def load(content, encoding="utf-8"):
    Path("list.txt").write_bytes(content)
    return sources.load("list.txt", encoding)


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(form):
    found = load(SAVED_FORMS[form])
    assert (found.lines, found.sha256) == (NAMES, load(CLEAN.encode()).sha256)


@pytest.mark.parametrize(
    ("content", "encoding", "line"), [(CLEAN, "windows-1252", 1), ("a\r\nb\r\nさくら", "shift_jis", 3)]
)
def test_another_encoding_is_told_with_its_line_and_then_works(content, encoding, line):
    with pytest.raises(UserError, match=f"line {line} .*--encoding"):
        load(content.encode(encoding))
    assert load(content.encode(encoding), encoding).lines == content.splitlines()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "has no text"),
        (b" \n\n\t\n", "has no text"),
        (bytes(range(128)) * 4, "not a text file"),
        ("".join(map(chr, range(0x4E00, 0x4E00 + 10_001))).encode(), "10,001 different symbols"),
    ],
    ids=range(4),
)
def test_unusable_files_are_named_for_what_they_are(content, message):
    with pytest.raises(UserError, match=message):
        load(content)


def test_too_much_text_is_refused_unread():
    with Path("huge.txt").open("wb") as file:
        file.truncate(250_000_000)
    with pytest.raises(UserError, match=r"250\.0 MB, over the limit of 100 MB"):
        sources.load("huge.txt")


@given(st.binary(max_size=40), st.sampled_from(["utf-8", "utf-16le", "shift_jis", "latin1", "iso-2022-kr", "nope"]))
def test_any_bytes_give_clean_lines_or_a_message(content, encoding):
    try:
        lines = text.from_bytes("x", content, encoding).lines
    except UserError as error:
        assert "\n" not in str(error)
    else:
        assert all(line and line == unicodedata.normalize("NFC", line.strip()) for line in lines)


def test_a_url_is_fetched_with_its_secrets_but_not_named_by_them():
    with serving(CLEAN.encode()) as (address, requests):
        found = sources.load(f"http://ann:s%40cret@{address}/list.txt?token=abc")
    assert (found.lines, found.source) == (NAMES, f"http://{address}/list.txt")
    assert (requests[0][0], requests[0][1]["Authorization"]) == ("/list.txt?token=abc", "Basic YW5uOnNAY3JldA==")


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ({"status": 404}, "Not Found"),
        ({"headers": {"Content-Length": 999}}, "closed before the end"),
        ({"headers": {"Content-Length": 10**9}}, "over the limit"),
        ({"headers": {"Content-Type": "text/html"}}, "web page"),
    ],
)
def test_a_bad_download_is_explained_without_its_secrets(answer, message):
    with serving(b"anna", **answer) as (address, _), pytest.raises(UserError, match=message) as caught:
        sources.load(f"http://ann:secret@{address}/list.txt?token=secret")
    assert "secret" not in str(caught.value)


def test_a_silent_server_times_out(monkeypatch):
    monkeypatch.setattr(download, "SILENCE_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as server, pytest.raises(UserError, match="timed out"):
        sources.load(f"http://127.0.0.1:{server.getsockname()[1]}/list.txt")


def test_makemore_is_checked_and_downloaded_once(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with serving(CLEAN.encode()) as (address, requests):
        monkeypatch.setattr(sources, "MAKEMORE_URL", f"http://{address}/names.txt")
        with pytest.raises(UserError, match="SHA-256"):
            sources.load("makemore")
        monkeypatch.setattr(sources, "MAKEMORE_SHA256", hashlib.sha256(CLEAN.encode()).hexdigest())
        assert sources.load("makemore").lines == sources.load("makemore").lines == NAMES
    assert len(requests) == 2
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "other"))
    with pytest.raises(UserError, match="needs the network once"):
        sources.load("makemore")
