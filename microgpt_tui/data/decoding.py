"""The decoding of bytes into characters."""

import codecs
import unicodedata

import webencodings

from ..errors import UserError
from .compression import NotText, unpack

DEFAULT_ENCODING = "utf-8"
UNSUITABLE_CODECS = {"idna", "punycode", "raw-unicode-escape", "unicode-escape", "utf-7"}
"""These are not for files, and can yield lone surrogates."""
UTF_32_MARKS = (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)  # The WHATWG standard does not know them.


def decode(source: str, content: bytes, encoding: str) -> str:
    return normalised(_decode(source, unpack(source, content), encoding))


def normalised(text: str) -> str:
    """Put a text into NFC, with LF for each line end that Python's `open` knows, as the original reads it."""
    text = text.replace("\ufeff", "")  # Joined files have byte-order marks in the middle.
    text = text.replace("\r\n", "\n")
    text = text.replace("\r", "\n")
    return unicodedata.normalize("NFC", text)


def find_encoding(name: str) -> webencodings.Encoding | None:
    """Look up an encoding by a label of the WHATWG Encoding Standard, or else by one of Python's names."""
    try:
        if labelled := webencodings.lookup(name):
            return labelled
        "".encode(name)  # This raises for codecs that are not for text, such as base64.
        codec = codecs.lookup(name)
    except (LookupError, ValueError):
        return None
    if codec.name in UNSUITABLE_CODECS:
        return None
    # Python's spelling, such as latin-1, must read as the standard's label does.
    return webencodings.lookup(codec.name) or webencodings.Encoding(codec.name, codec)


def check_encoding(name: str) -> None:
    if not find_encoding(name):
        raise UserError(f"--encoding {name!r} is not known; try utf-8, windows-1252 or shift_jis")


def _decode(source: str, content: bytes, encoding: str) -> str:
    check_encoding(encoding)
    not_text = NotText(
        f"{source} is not a text file: it has NUL bytes (if it is UTF-16, use --encoding utf-16le)", "not text"
    )
    try:
        if content.startswith(UTF_32_MARKS):
            text = content.decode("utf-32")
        else:
            text = webencodings.decode(content, find_encoding(encoding), errors="strict")[0]
    except UnicodeDecodeError as error:
        if b"\0" in content and not error.encoding.startswith(("utf-16", "utf-32")):
            raise not_text from None
        before = error.object[: error.start].decode(error.encoding, "replace")
        tried = encoding if error.encoding == "charmap" else error.encoding  # A byte-order mark may have chosen it.
        line = normalised(before).count("\n") + 1
        raise NotText(
            f"{source}: line {line:,} is not valid {tried}; name the file's encoding with --encoding, "
            "such as windows-1252 or shift_jis",
            f"not {tried}",
        ) from None
    if "\0" in text:
        raise not_text
    return text
