"""Printing that keeps users' text from acting on the terminal."""

import sys

from .. import glyphs


def printable(texts: list[str]) -> str:
    """Return the texts one to a line, with pictures in place of control characters.

    A pipe may end at a terminal too, so the only one that it gets unchanged is the tab.
    """
    kept = "\n" if sys.stdout.isatty() else "\n\t"
    joined = "\n".join([*texts, ""])
    if joined.replace("\n", "").isprintable():
        return joined
    return _with_pictures(joined, kept)


def printable_prose(text: str) -> str:
    """Put pictures in place of control characters, but keep line breaks, and the tabs that indent."""
    return _with_pictures(text, kept="\n\t")


def _with_pictures(text: str, kept: str) -> str:
    return text.translate({code: picture for code, picture in glyphs.CONTROLS.items() if chr(code) not in kept})


def note(message: str) -> None:
    print(glyphs.escape_controls(message), file=sys.stderr)
