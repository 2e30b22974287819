"""A script of our own, written to the current folder with some edits."""

from pathlib import Path

from tests.support import FIXTURES

SCRIPT = (FIXTURES / "small_gpt.py").read_text(encoding="utf-8")
HUNDREDS = "random.seed(3)", 'WORDS = [a + b + c for a in "hot" for b in "hotswn" for c in "aeotswnr"]\nrandom.seed(3)'


def script(*edits, name="gpt.py"):
    source = SCRIPT
    for old, new in edits:
        assert source.count(old) == 1, old
        source = source.replace(old, new)
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(source, encoding="utf-8")
    return name
