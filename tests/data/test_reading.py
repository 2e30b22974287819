import bz2
import gzip
import hashlib
import lzma
import shutil
import socket
import unicodedata
from pathlib import Path

import pytest
import webencodings
from hypothesis import given
from hypothesis import strategies as st

from microgpt_tui.data import decoding, download, sources
from microgpt_tui.errors import UserError
from microgpt_tui.plan import Plan
from tests.support import CLEAN, NAMES, SAVED_FORMS, load_data, serving, text_of

pytestmark = pytest.mark.no_compiled_code


def load(content, encoding="utf-8"):
    Path("list.txt").write_bytes(content)
    return load_data("list.txt", encoding=encoding)


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(form):
    found = load(SAVED_FORMS[form])
    assert (found.documents, found.sha256) == (NAMES, load(CLEAN.encode()).sha256)


@pytest.mark.parametrize(
    ("content", "encoding", "line"), [(CLEAN, "windows-1252", 1), ("a\r\nb\r\nさくら", "shift_jis", 3)]
)
def test_another_encoding_is_told_with_its_line_and_then_works(content, encoding, line):
    with pytest.raises(UserError, match=f"line {line} .*--encoding"):
        load(content.encode(encoding))
    assert load(content.encode(encoding), encoding).documents == content.splitlines()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "has no text"),
        (b" \n\n\t\n", "has no text"),
        (bytes(range(128)) * 4, "not a text file"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a text file"),
        (CLEAN.encode("utf-16le"), "--encoding utf-16le"),
        (bz2.compress(b"anna"), "compressed .*bzip2"),
        (lzma.compress(b"anna"), "compressed .*xz"),
        (gzip.compress(CLEAN.encode())[:-9], "damaged or cut off"),
        ("".join(map(chr, range(0x4E00, 0x4E00 + 10_001))).encode(), "10,001 different symbols"),
    ],
    ids=range(9),
)
def test_unusable_files_are_named_for_what_they_are(content, message):
    with pytest.raises(UserError, match=message):
        load(content)


@pytest.mark.parametrize(("form", "kind"), [("zip", "zip"), ("tar", "tar"), ("gztar", "tar")])
def test_an_archive_is_named(form, kind):
    Path("names").mkdir()
    Path("names/list.txt").write_text("anna")
    with pytest.raises(UserError, match=rf"archive \({kind}\)"):
        load_data(shutil.make_archive("names", form, "names"))


def test_a_small_gzip_file_cannot_pass_the_limit():
    with pytest.raises(UserError, match="once unpacked, is over the limit of 100 MB"):
        load(gzip.compress(b"anna\n" * 200_000) * 5000)


@pytest.mark.parametrize(
    ("encoding", "line"),
    [
        ("cp949", "똠민준"),
        ("cp932", "①さくら"),
        ("latin-1", "zoë"),
        ("utf-8-sig", "zoë"),
        ("cp437", "zoë"),
        ("utf_16", "ë"),
    ],
)
def test_pythons_names_for_encodings_work(encoding, line):
    assert load(line.encode(encoding), encoding).documents == [line]


def test_a_whatwg_label_wins_over_pythons_name():
    assert all(decoding.find_encoding(label) is webencodings.lookup(label) for label in webencodings.LABELS)
    assert load(b"o\x92neil", "latin1").documents == load(b"o\x92neil", "latin-1").documents == ["o’neil"]


@pytest.mark.parametrize(
    "encoding", ["nope", "base64", "rot13", "unicode_escape", "undefined", "a\0", "\udcff"], ids=ascii
)
def test_what_is_no_encoding_for_a_file_is_refused(encoding):
    with pytest.raises(UserError, match="is not known"):
        load(rb"\ud800", encoding)


def test_a_byte_without_a_letter_names_the_encoding():
    with pytest.raises(UserError, match="line 2 is not valid cp1253"):
        load(b"a\n\xaa", "cp1253")


def test_too_much_text_is_refused_unread():
    with Path("huge.txt").open("wb") as file:
        file.truncate(250_000_000)
    with pytest.raises(UserError, match=r"250\.0 MB, over the limit of 100 MB"):
        load_data("huge.txt")


@given(st.binary(max_size=40), st.sampled_from(["utf-8", "utf-16le", "shift_jis", "latin1", "iso-2022-kr", "nope"]))
def test_any_bytes_give_clean_lines_or_a_message(content, encoding):
    try:
        lines = text_of(content, encoding=encoding).documents
    except UserError as error:
        assert "\n" not in str(error)
    else:
        assert all(line and line == unicodedata.normalize("NFC", line.strip()) for line in lines)


def test_a_url_is_fetched_with_its_secrets_but_not_named_by_them():
    with serving(CLEAN.encode()) as (address, requests):
        found = load_data(f"http://ann:s%40cret@{address}/list.txt?token=abc")
    assert (found.documents, found.source) == (NAMES, f"http://{address}/list.txt")
    assert (requests[0][0], requests[0][1]["Authorization"]) == ("/list.txt?token=abc", "Basic YW5uOnNAY3JldA==")


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ({"status": 404}, "Not Found"),
        ({"headers": {"Content-Length": 999}}, "closed before the end"),
        ({"headers": {"Content-Length": 10**9}}, "over the limit"),
        ({"headers": {"Content-Type": "text/html"}}, "web page"),
        ({"headers": {"Content-Type": "application/xhtml+xml; charset=utf-8"}}, "web page"),
        ({"headers": {"Content-Encoding": "br"}}, "compressed with br"),
        ({"headers": {"Content-Encoding": "gzip"}}, "damaged"),
        ({"status": 302, "headers": {"Location": "s3://ann:secret@127.0.0.1/?secret"}}, "not http or https"),
        ({"status": 302, "headers": {"Location": "/again?secret"}}, "more than 10 times"),
        ({"status": 302, "headers": {"Location": "http://ann:secret/x@127.0.0.1/"}}, "bad address"),
        ({"status": 302}, "302 Found"),
    ],
)
def test_a_bad_download_is_explained_without_its_secrets(answer, message):
    with serving(b"anna", **answer) as (address, _), pytest.raises(UserError, match=message) as caught:
        load_data(f"http://ann:secret@{address}/list.txt?token=secret")
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(
    ("sent_as", "charset", "chosen"),
    [("cp1252", "ISO-8859-1", None), ("utf-8", "ISO-8859-1", "utf-8"), ("utf-8", "binary", None)],
)
def test_a_download_is_read_as_chosen_or_else_as_its_header_says(sent_as, charset, chosen):
    with serving(CLEAN.encode(sent_as), {"Content-Type": f"text/plain; charset={charset}"}) as (address, _):
        found = load_data(f"http://{address}/list.txt", encoding=chosen)
    assert found.documents == NAMES
    assert load(CLEAN.encode(sent_as), found.encoding).documents == NAMES


@pytest.mark.parametrize(("times", "coding"), [(1, "gzip"), (1, "identity"), (2, "gzip")])
def test_a_download_may_be_gzipped_as_a_file_or_on_the_way_or_both(times, coding):
    content = CLEAN.encode()
    for _ in range(times):
        content = gzip.compress(content)
    with serving(content, {"Content-Encoding": coding}) as (address, _):
        assert load_data(f"http://{address}/list.txt.gz").documents == NAMES


def test_credentials_follow_redirects_until_one_leaves_their_origin():
    here = {}
    there = {}
    with serving(b"anna", redirects=here) as (home, at_home), serving(b"", redirects=there) as (away, abroad):
        here |= {"/a": "b?page=2", "/b?page=2": f"http://{home}/c", "/c": f"http://{away}/d"}
        there |= {"/d": f"http://{home}/e"}
        assert load_data(f"http://ann:secret@{home}/a").source == f"http://{home}/a"
    signed = {path: "Authorization" in headers for path, headers in at_home + abroad}
    assert signed == {"/a": True, "/b?page=2": True, "/c": True, "/d": False, "/e": False}


def test_a_url_may_have_blanks_around_it_and_an_at_sign_after_a_plain_host():
    with serving(b"anna") as (address, requests):
        assert load_data(f" http://{address}/names@2/list.txt?to=a@b#top\n").documents == ["anna"]
    assert requests[0][0] == "/names@2/list.txt?to=a@b"


def test_a_file_may_have_a_name_like_a_url():
    Path("list.txt?dl=1").write_text("anna")
    assert load_data("list.txt?dl=1").name == "list.txt?dl=1"


def test_a_silent_server_times_out(monkeypatch):
    monkeypatch.setattr(download, "SILENCE_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as server, pytest.raises(UserError, match="timed out"):
        load_data(f"http://127.0.0.1:{server.getsockname()[1]}/list.txt")


@pytest.mark.parametrize("name", sources.PUBLISHED)
def test_published_data_is_checked_and_downloaded_once(monkeypatch, tmp_path, name):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with serving(CLEAN.encode()) as (address, requests):
        published = sources.PUBLISHED[name]._replace(url=f"http://{address}/names.txt")
        monkeypatch.setitem(sources.PUBLISHED, name, published)
        with pytest.raises(UserError, match="SHA-256"):
            load_data(name)
        monkeypatch.setitem(
            sources.PUBLISHED, name, published._replace(sha256=hashlib.sha256(CLEAN.encode()).hexdigest())
        )
        assert load_data(name).documents == load_data(name).documents == NAMES
        assert Plan.new({"data": name}).settings.prose == (name == "shakespeare")
    assert len(requests) == 2
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "other"))
    with pytest.raises(UserError, match="needs the network once"):
        load_data(name)
