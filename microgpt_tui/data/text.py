"""Bytes into clean lines."""

import hashlib
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath

import numpy as np
import webencodings

from ..arrays import Ints
from ..errors import UserError
from .limits import MAX_SYMBOLS, check_size


@dataclass(frozen=True, eq=False)
class Text:
    source: str  # a built-in name, an absolute path, a URL without its secrets, or PIPE
    lines: list[str]
    symbols: str  # each character that occurs, in order
    sha256: str  # of the clean lines, so that saving the file another way does not change it
    fleeting: bool = False  # cannot be counted on to be read again

    @property
    def name(self) -> str:
        return PurePath(self.source).name or self.source

    @cached_property
    def longest(self) -> int:
        return max(map(len, self.lines))


def code_points(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le"), np.int32)


def from_lines(source: str, lines: list[str], fleeting: bool = False) -> Text:
    if not lines:
        raise UserError(f"{source} has no text")
    joined = "\n".join(lines)
    present = np.zeros(0x110000, bool)
    present[code_points(joined)] = True
    present[ord("\n")] = False
    symbols = "".join(map(chr, np.flatnonzero(present)))
    if len(symbols) > MAX_SYMBOLS:
        raise UserError(f"{source} has {len(symbols):,} different symbols, over the limit of {MAX_SYMBOLS:,}")
    return Text(source, lines, symbols, hashlib.sha256(joined.encode()).hexdigest(), fleeting)


def from_bytes(source: str, content: bytes, encoding: str, fleeting: bool = False) -> Text:
    check_size(source, len(content), exact=False)
    try:
        text, _ = webencodings.decode(content, encoding, errors="strict")
    except LookupError:
        raise UserError(f"--encoding {encoding} is not known; try utf-8, windows-1252 or shift_jis") from None
    except UnicodeDecodeError as error:
        line = len(_split(error.object[: error.start].decode(error.encoding, "replace")))
        raise UserError(
            f"{source}: line {line:,} is not valid {error.encoding}; name the file's encoding with --encoding, "
            "such as windows-1252 or shift_jis"
        ) from None
    if "\0" in text:
        raise UserError(f"{source} is not a text file: it has NUL bytes (if it is UTF-16, use --encoding utf-16le)")
    lines = _split(unicodedata.normalize("NFC", text.replace("\ufeff", "")))  # joined files have marks in the middle
    return from_lines(source, list(filter(None, map(str.strip, lines))), fleeting)


def _split(text: str) -> list[str]:
    """At the line ends that Python's `open` knows, as in the original; `splitlines` knows more."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
