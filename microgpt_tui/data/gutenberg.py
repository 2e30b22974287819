"""Take the header and the licence off the books of Project Gutenberg."""

import re

from .text import prose_of

# A title may run on over a few lines before the stars that close its marker.
TITLE = r"(?:(?:.*\n){0,3}?(?![ \t]*\*\*\* ?(?:START|END)).*?\*\*\*[ \t]*$|.*)"
BOOK = r"OF (?:TH(?:E|IS) )?(?:COPYRIGHTED )?PROJECT GUTENBERG"
MARKER = re.compile(
    r"\n[ \t]*(?=[*Ee])(?:"
    rf"(?P<start>\*{{3,}} ?START {BOOK}{TITLE})"
    rf"|(?P<end>(?:\*{{3,}} ?END|(?-i:E)ND) {BOOK}.*)"
    # Until 2003 the licence was called the small print, and mostly stood before the book.
    r"|(?P<print_start>\*{3} ?START\*\* ?THE SMALL PRINT.*)"
    r"|(?P<print_end>\* ?END[* ]+THE SMALL PRINT.*)"
    r")",
    re.IGNORECASE | re.MULTILINE,
)
HEADER_START = re.compile(r"^.*Project Gutenberg", re.IGNORECASE | re.MULTILINE)
LICENCE_END = re.compile(r"hear\s+about\s+new\s+eBooks\.")
MIN_OTHER_TEXT = 1000  # Fewer characters than this around a book are a stray piece of its header or licence.


def is_mentioned_in(text: str) -> bool:
    """Tell whether the text may have markers. This is much quicker than looking for them."""
    return "Gutenberg" in text or "GUTENBERG" in text


def books_in(text: str) -> str:
    """Return what stands between the markers, of one book or of several that were joined."""
    if not MARKER.search("\n" + text):
        return text
    text = "\n" + text
    kept = []
    before = None
    start = 0
    for marker in MARKER.finditer(text):
        kept += prose_of(_worth_reading(text[start : marker.start()], before, marker.lastgroup))
        before = marker.lastgroup
        start = marker.end()
    kept += prose_of(_worth_reading(text[start:], before, None))
    return "".join(kept)


def _worth_reading(piece: str, before: str | None, after: str | None) -> str:
    """Return what to keep of the piece between two kinds of marker. None stands for an edge of the file."""
    if before == "start" or (before == "print_end" and after != "start") or (before is None and after == "end"):
        return piece
    # Another text may have been joined on: after a licence, or before a header.
    licence_end = LICENCE_END.search(piece)
    if before and not licence_end:
        return ""
    rest = piece[licence_end.end() :] if licence_end else piece
    if after in ("start", "print_start", "print_end"):
        header = HEADER_START.search(rest)
        rest = rest[: header.start()] if header else rest
    return rest if len(rest.strip()) >= MIN_OTHER_TEXT else ""
