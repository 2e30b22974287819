"""What the commands say when a stream fails, or a URL is in the wrong place."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.support import COMMAND, FIXTURES, refusal

SAMPLE = ["sample", FIXTURES / "version-1.safetensors"]
PRINTERS = [SAMPLE, [*SAMPLE, "--count", 10_000], ["datasets"], ["tour"], ["--help"], ["--version"]]
BUFFERED = os.environ | {"PYTHONUNBUFFERED": ""}
needs_full_disk = pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")


def redirected(redirection, *arguments):
    words = ["sh", "-c", f'"$@" {redirection}', "sh", *COMMAND, *map(str, arguments)]
    result = subprocess.run(words, capture_output=True, text=True, env=BUFFERED, timeout=120)
    return result.returncode, result.stdout, result.stderr


@needs_full_disk
@pytest.mark.parametrize("arguments", PRINTERS)
def test_a_full_output_gets_one_line(arguments):
    line = "microgpt-tui: cannot write to standard output: No space left on device\n"
    assert redirected(">/dev/full", *arguments) == (1, "", line)


@pytest.mark.parametrize("arguments", [SAMPLE, ["train"], ["--help"], []])
def test_a_closed_output_gets_one_line(arguments):
    assert redirected(">&-", *arguments) == (1, "", "microgpt-tui: cannot write to standard output: it is closed\n")


@needs_full_disk
@pytest.mark.parametrize("redirection", ["2>&-", "2>/dev/full", ">/dev/full 2>&1", "<&- >&- 2>&-"])
def test_an_error_that_cannot_be_told_still_sets_the_status(redirection):
    assert redirected(redirection, "--no-such-flag") == (1, "", "")


def test_notes_for_a_closed_stderr_stay_out_of_the_output():
    status, output, _ = redirected("2>&-", "train", "--steps", 1)
    assert status == 0
    assert output.startswith("num docs")


@pytest.mark.parametrize("arguments", PRINTERS)
def test_a_reader_that_has_gone_is_no_error(arguments):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing) as pipe:
        result = subprocess.run([*COMMAND, *map(str, arguments)], stdout=pipe, stderr=subprocess.PIPE, env=BUFFERED)
    assert (result.returncode, result.stderr) == (0, b"")


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [(["train"], "goes after --data"), (["figures"], "must be a path"), ([*SAMPLE, "--prefix"], "never seen")],
)
def test_a_url_in_the_wrong_place_is_refused_without_its_secrets(arguments, advice):
    line = refusal(*arguments, "http://ann:XYZ@127.0.0.1/list.txt?key=XYZ")
    assert advice in line
    assert "XYZ" not in line
    assert not list(Path().glob("http*"))
