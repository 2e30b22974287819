"""Print users' text as text."""

import sys

from .. import glyphs


def printable(texts: list[str]) -> str:
    """One a line. A pipe may end at a terminal too, so all it is spared is the stand-in for a tab."""
    kept = "\n" if sys.stdout.isatty() else "\n\t"
    joined = "\n".join([*texts, ""])
    if joined.replace("\n", "").isprintable():
        return joined
    return _with_pictures(joined, kept)


def printable_prose(text: str) -> str:
    """Tabs are its indentation."""
    return _with_pictures(text, kept="\n\t")


def _with_pictures(text: str, kept: str) -> str:
    return text.translate({code: picture for code, picture in glyphs.CONTROLS.items() if chr(code) not in kept})


def note(message: str) -> None:
    print(glyphs.escape_controls(message), file=sys.stderr)
