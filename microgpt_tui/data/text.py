"""The data, read and cleaned: the lines of a list, or the files of prose."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePath

import numpy as np

from ..arrays import Ints
from ..errors import UserError
from .decoding import DEFAULT_ENCODING
from .limits import MAX_SYMBOLS

CHUNK = 1 << 20  # This many characters are handled at once, so that a large text is never copied whole.
LEADING_BLANK_LINES = re.compile(r"\s*\n")
SAMPLED_LINES = 2000
PROSE_SPACES = 3  # Lines with this many spaces on average look like prose.
PROSE_LENGTH = 40  # So do lines of this mean length, since some scripts have no spaces.


@dataclass(frozen=True, eq=False)
class Text:
    sources: tuple[str, ...]  # Each is a built-in name, an absolute path, a URL without its secrets, or PIPE.
    documents: list[str]
    is_prose: bool
    symbols: str  # These are the characters that occur or are borrowed, in order, without the line break.
    sha256: str  # It is the hash of `joined`, so that saving a file another way does not change it.
    transient: bool = False  # It is true if the sources may not give the same text again.
    encoding: str = DEFAULT_ENCODING  # The same bytes are to be read with this next time.
    is_ordered: bool = False  # It is true if the documents are to be read as they stand, without a shuffle.
    notes: tuple[str, ...] = ()  # These say what was left out.
    borrowed: str = ""  # These symbols do not occur, but the run's parent knows them.

    def with_symbols(self, known: str) -> "Text":
        """Return this text with a token for each of its own characters and of `known`, and for no others."""
        own = set(self.symbols) - set(self.borrowed)
        symbols = "".join(sorted(own | set(known)))
        if symbols == self.symbols:
            return self
        if len(symbols) > MAX_SYMBOLS:
            raise UserError(
                f"{self.name} and the parent have {len(symbols):,} different symbols, over the limit of {MAX_SYMBOLS:,}"
            )
        return replace(self, symbols=symbols, borrowed="".join(sorted(set(known) - own)))

    @property
    def source(self) -> str:
        return ", ".join(self.sources)

    @property
    def name(self) -> str:
        return name_of(self.sources)

    @property
    def joined(self) -> str:
        return separator(self.is_prose).join(self.documents)

    @cached_property
    def longest(self) -> int:
        return max(map(len, self.documents))

    @cached_property
    def size(self) -> int:
        return sum(map(len, self.documents))

    @property
    def looks_like_prose(self) -> bool:
        lines = self.documents[:: len(self.documents) // SAMPLED_LINES + 1]
        has_sentences = sum(line.count(" ") for line in lines) >= PROSE_SPACES * len(lines)
        return has_sentences or sum(map(len, lines)) >= PROSE_LENGTH * len(lines)


def name_of(sources: Sequence[str]) -> str:
    first, *rest = sources
    name = PurePath(first).name or first
    return f"{name} +{len(rest)}" if rest else name


def separator(is_prose: bool) -> str:
    """Return a character that no document holds."""
    return "\0" if is_prose else "\n"


def code_points(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le"), np.int32)


def lines_of(texts: Iterable[str]) -> list[str]:
    return [line for line in map(str.strip, texts) if line]


def prose_of(text: str) -> list[str]:
    """Make a text one document, without blank lines around it and with one line break at its end.

    A text that is all blank makes no document.
    """
    blank = LEADING_BLANK_LINES.match(text)
    text = text[blank.end() if blank else 0 :].rstrip()
    return [text + "\n"] if text else []


def from_documents(sources: Sequence[str], documents: list[str], is_prose: bool = False) -> Text:
    name = ", ".join(sources)
    if not documents:
        raise UserError(f"{name} has no text")
    present = np.zeros(0x110000, bool)
    digest = hashlib.sha256()
    for chunk in _chunks(separator(is_prose).join(documents)):
        present[code_points(chunk)] = True
        digest.update(chunk.encode())
    present[[ord("\n"), ord("\0")]] = False
    symbols = "".join(map(chr, np.flatnonzero(present)))
    if len(symbols) > MAX_SYMBOLS:
        raise UserError(f"{name} has {len(symbols):,} different symbols, over the limit of {MAX_SYMBOLS:,}")
    return Text(tuple(sources), documents, is_prose, symbols, digest.hexdigest())


def _chunks(text: str) -> Iterator[str]:
    return (text[start : start + CHUNK] for start in range(0, len(text), CHUNK))
