"""Bytes into clean lines."""

import codecs
import hashlib
import unicodedata
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePath

import numpy as np
import webencodings

from ..arrays import Ints
from ..errors import UserError
from .compression import unpack
from .limits import MAX_SYMBOLS, check_content

DEFAULT_ENCODING = "utf-8"
UNSUITABLE_CODECS = {"idna", "punycode", "raw-unicode-escape", "unicode-escape", "utf-7", "utf-32"}
"""Most are not for files, and can yield lone surrogates. The byte-order mark of UTF-32 would be taken for UTF-16's."""


@dataclass(frozen=True, eq=False)
class Text:
    source: str  # a built-in name, an absolute path, a URL without its secrets, or PIPE
    lines: list[str]
    symbols: str  # each character that occurs, in order
    sha256: str  # of the clean lines, so that saving the file another way does not change it
    transient: bool = False  # cannot be counted on to be read again
    encoding: str = DEFAULT_ENCODING  # what to read the same bytes with next time

    @property
    def name(self) -> str:
        return PurePath(self.source).name or self.source

    @cached_property
    def longest(self) -> int:
        return max(map(len, self.lines))


def code_points(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le"), np.int32)


def from_lines(source: str, lines: list[str], transient: bool = False) -> Text:
    if not lines:
        raise UserError(f"{source} has no text")
    joined = "\n".join(lines)
    present = np.zeros(0x110000, bool)
    present[code_points(joined)] = True
    present[ord("\n")] = False
    symbols = "".join(map(chr, np.flatnonzero(present)))
    if len(symbols) > MAX_SYMBOLS:
        raise UserError(f"{source} has {len(symbols):,} different symbols, over the limit of {MAX_SYMBOLS:,}")
    return Text(source, lines, symbols, hashlib.sha256(joined.encode()).hexdigest(), transient)


def from_bytes(source: str, content: bytes, encoding: str, transient: bool = False) -> Text:
    check_content(source, content)
    text = _decode(source, unpack(source, content), encoding)
    text = text.replace("\ufeff", "")  # joined files have byte-order marks in the middle
    text = unicodedata.normalize("NFC", text)
    stripped = map(str.strip, _split(text))
    lines = [line for line in stripped if line]
    return replace(from_lines(source, lines, transient), encoding=encoding)


def find_encoding(name: str) -> webencodings.Encoding | None:
    """By a label of the WHATWG Encoding Standard, or else by one of Python's names."""
    try:
        if labelled := webencodings.lookup(name):
            return labelled
        "".encode(name)  # raises for codecs that are not for text, such as base64
        codec = codecs.lookup(name)
    except (LookupError, ValueError):
        return None
    if codec.name in UNSUITABLE_CODECS:
        return None
    return webencodings.lookup(codec.name) or webencodings.Encoding(codec.name, codec)  # latin-1 reads as latin1


def check_encoding(name: str) -> None:
    if not find_encoding(name):
        raise UserError(f"--encoding {name!r} is not known; try utf-8, windows-1252 or shift_jis")


def _decode(source: str, content: bytes, encoding: str) -> str:
    check_encoding(encoding)
    not_text = UserError(f"{source} is not a text file: it has NUL bytes (if it is UTF-16, use --encoding utf-16le)")
    try:
        text: str = webencodings.decode(content, find_encoding(encoding), errors="strict")[0]
    except UnicodeDecodeError as error:
        if b"\0" in content and not error.encoding.startswith(("utf-16", "utf-32")):
            raise not_text from None
        before = error.object[: error.start].decode(error.encoding, "replace")
        tried = encoding if error.encoding == "charmap" else error.encoding  # a byte-order mark may have chosen it
        raise UserError(
            f"{source}: line {len(_split(before)):,} is not valid {tried}; name the file's encoding with --encoding, "
            "such as windows-1252 or shift_jis"
        ) from None
    if "\0" in text:
        raise not_text
    return text


def _split(text: str) -> list[str]:
    """At the line ends that Python's `open` knows, as in the original; `splitlines` knows more."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
