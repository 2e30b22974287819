"""What tests in several folders share."""

import contextlib
import functools
import gzip
import http.server
import random
import subprocess
import sys
import threading
import unicodedata
from pathlib import Path

import pytest

from microgpt_tui.data.reader import Reader, Reading, load
from microgpt_tui.data.sources import Content
from microgpt_tui.plan import Plan
from microgpt_tui.settings.settings import flag
from tests import in_process

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "tests" / "fixtures"
COMMAND = [sys.executable, "-m", "microgpt_tui"]
READING_CHOICES = {"data", "encoding", "prose", "column", "whole_rows"}

NAMES = ["zoë", "renée", "anna", "björn", "mary ann", "o'neil", "josé", "liv"]
CLEAN = "\n".join(NAMES) + "\n"
SAVED_FORMS = {
    "windows line ends": CLEAN.replace("\n", "\r\n").encode(),
    "old mac line ends": CLEAN.replace("\n", "\r").encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "two marked files joined": "".join(f"\ufeff{name}\n" for name in NAMES).encode(),
    "powershell": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "utf-32": CLEAN.encode("utf-32"),
    "utf-32, big-endian": ("\ufeff" + CLEAN).encode("utf-32-be"),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN).encode(),
    "gzip": gzip.compress(CLEAN.encode()),
    "gzip of powershell": gzip.compress(CLEAN.encode("utf-16")),
    "two gzip files joined": b"".join(gzip.compress(f"{name}\n".encode()) for name in NAMES),
    "blanks": ("\n\n" + " \t\n\n  ".join(NAMES)).encode(),
}
ODD_DATA = {
    "one letter": "a\n",
    "all the same": "anna\n" * 300,
    "wide": "민준\n서연\nさくら\n子涵\nmia\n",
    "emoji": "👩‍👩‍👧\n👍🏽👍\n🇯🇵🇫🇷\n❤️\n",
    "combining": "प्रिया\nสมชาย\nمحمد\n",
    "spacing vowels": "माला\nतारा\nगीता\nरानी\n",
    "non-joiner": "گل\u200cها\nکوه\u200cها\n",
    "markup": "[/b]\n[red]x\n[@click=app.quit]y\n<svg>&\n$x_1$\nend\\\n",
    "coloured log": "\x1b[31mfail\x1b[0m\n\x1b[2Jok\tdone\x07\x9b\n",
    "paragraph": "the quick brown fox " * 60,
    "thousand symbols": "\n".join(chr(0x4E00 + i) + chr(0x4E01 + i) for i in range(1200)),
}


def _verses():
    rng = random.Random(0)
    sentence = "the king is not what he was and we shall see my lord come hither good night"
    words = sentence.split()
    speakers = ["ROMEO", "NURSE", "KING"]
    lines = (f"{rng.choice(speakers)}:\n    {' '.join(rng.choices(words, k=7))}.\n" for _ in range(300))
    return "\n".join(lines)


PROSE = _verses()
QUICK_PROSE = {"prose": True, "n_layer": 1, "n_embd": 16, "block_size": 16, "batch_size": 4, "steps": 200, "warmup": 5}


def slow_if(is_slow, *values):
    """Return one case of a parametrized test, which is marked as slow or is not."""
    return pytest.param(*values, marks=[pytest.mark.slow] if is_slow else [])


def flags_of(choices):
    return [word for name, value in choices.items() for word in [flag(name)] + [value] * (value is not True)]


def text_of(content, name="list.txt", **reading):
    reader = Reader(Reading(**reading))
    reader.add(Content(name, content))
    return reader.text()


def load_data(*names, **reading):
    return load(names, Reading(**reading))


@functools.cache
def _names():
    """Read the bundled names once. Runs on the very same text also share its corpus."""
    return load_data("names")


def plan_of(content=None, **choices):
    """Plan a run on `content`, or on the data that is chosen, or else on the bundled names."""
    if content is None:
        return Plan.new({"data": "names"} | choices, None if choices.keys() & READING_CHOICES else _names())
    return Plan.new(choices, text_of(content.encode(), is_prose=choices.get("prose", False)))


def command(*arguments, piped=""):
    """Run the command in this process."""
    return in_process.run(list(map(str, arguments)), piped)


def process(*arguments, **options):
    """Run the command in a process of its own, for a test of what only a process has, such as its environment."""
    return subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, encoding="utf-8", timeout=120, **options
    )


def refusal(*arguments, run=command, **options):
    """Return the one line with which the command refuses."""
    result = run(*arguments, **options)
    assert result.returncode != 0
    assert len(result.stderr.splitlines()) == 1, result.stderr
    return result.stderr


@contextlib.contextmanager
def serving(content, headers=(), status=200, redirects=()):
    """A web server on loopback. Yields its address, and the requests that it gets. `redirects` maps paths to URLs."""
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append((self.path, self.headers))
            if self.path in redirects:
                self.send_response(302)
                self.send_header("Location", redirects[self.path])
                self.end_headers()
                return
            self.send_response(status)
            for name, value in ({"Content-Length": len(content)} | dict(headers)).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()


def stays_in_view(view, key):
    """False for keys that open another view, or take the keys after them as text."""
    return key not in ("w", "enter") and (view.name, key) not in {
        ("Model", "d"),
        ("Model", "t"),
        ("Graph", "m"),
        ("Task", "m"),
    }
