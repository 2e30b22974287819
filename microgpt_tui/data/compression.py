"""Unpack gzip, and name the other kinds of compressed file."""

import gzip
import io
import re
import zlib

from ..errors import UserError
from .limits import MAX_BYTES, check_content

GZIP_SIGNATURE = b"\x1f\x8b"
SIGNATURES = {
    "zip": rb"PK\x03\x04",
    "bzip2": rb"BZh[1-9]1AY&SY",
    "xz": rb"\xfd7zXZ\x00",
    "zstd": rb"\x28\xb5\x2f\xfd",
    "lz4": rb"\x04\x22\x4d\x18",
    "7z": rb"7z\xbc\xaf\x27\x1c",
    "rar": rb"Rar!\x1a\x07",
    "compress": rb"\x1f\x9d",
    "tar": rb".{257}ustar(\x00|  \x00)",
    "gzip twice": GZIP_SIGNATURE,
}


class NotText(UserError):
    def __init__(self, message: str, in_short: str) -> None:
        super().__init__(message)
        self.in_short = in_short


def unpack(name: str, content: bytes) -> bytes:
    """Unpack gzip, refuse any other compressed content, and return the rest as it is."""
    if content.startswith(GZIP_SIGNATURE):
        content = gunzip(name, content)
    for kind, signature in SIGNATURES.items():
        if re.match(signature, content, re.DOTALL):
            raise NotText(
                f"{name} is compressed or an archive ({kind}); unpack it, and give the text file in it", "an archive"
            )
    return content


def gunzip(name: str, content: bytes) -> bytes:
    try:
        with gzip.open(io.BytesIO(content)) as file:
            unpacked = file.read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise NotText(f"{name} is compressed with gzip, but is damaged or cut off", "damaged") from None
    check_content(f"{name}, once unpacked,", unpacked)
    return unpacked
