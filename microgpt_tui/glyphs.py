"""Show any text safely, and know how many terminal cells it takes."""

import functools
import re
import unicodedata
from collections.abc import Sequence

BOUNDARY = "·"  # the token that starts and ends every document
# Controls, and what would reorder a line or cannot be encoded.
CONTROLS = {code: 0x2400 + code for code in range(32)} | {127: 0x2421}
for _codes in (range(128, 160), range(0x202A, 0x202F), range(0x2066, 0x206A), range(0xD800, 0xE000)):
    CONTROLS |= dict.fromkeys(_codes, 0xFFFD)
PLAIN = re.compile("[ -~\xb0-\u02ff\u2013-\u2026\u2190-\u22ff\u2400-\u25fc\u2713-\u2717\u2800-\u28ff]*")
"""Characters that take one cell on every terminal."""
UNSEEN = {"Cf", "Cn", "Co", "Zl", "Zp"}


def harmless(text: str) -> str:
    """With pictures in place of control characters, for printing."""
    return text.translate(CONTROLS)


@functools.lru_cache(maxsize=1 << 15)
def char_width(char: str) -> int:
    if unicodedata.category(char) in ("Mn", "Me", "Cf") or "\u1160" <= char <= "\u11ff":
        return 0
    return 2 if unicodedata.east_asian_width(char) in "WF" else 1


def cells(text: str) -> Sequence[str]:
    """What stands in each cell: a character with its marks, or nothing in the second half of a wide one."""
    if PLAIN.fullmatch(text):
        return text
    found: list[str] = []
    for char in harmless(text):
        if size := char_width(char):
            found += [char, ""][:size]
        elif found:
            found[-1 if found[-1] else -2] += char
    return found


def width(text: str) -> int:
    return len(cells(text))


def shorten(text: str, room: int, keep_end: bool = False) -> str:
    parts = list(cells(text))
    if len(parts) <= room:
        return text
    keep = max(0, room - 1)
    if keep_end:
        return "…" + "".join(parts[len(parts) - keep :])
    return "".join(parts[: keep if parts[keep] else keep - 1]) + "…" * (room > 0)


@functools.lru_cache(maxsize=1 << 15)
def _stand_in(char: str) -> str:
    category = unicodedata.category(char)
    if category in UNSEEN or "\ufe00" <= char <= "\ufe0f":  # a variation selector would change its neighbour's width
        return "\ufffd"
    return "␣" if category == "Zs" else harmless(char)


def visible(text: str) -> str:
    """Users' text for a pane: spaces, controls and marks with nothing to sit on all get a stand-in."""
    shown = "".join(map(_stand_in, text))
    lone_mark = shown and (unicodedata.category(shown[0])[0] == "M" or not char_width(shown[0]))
    return "◌" + shown if lone_mark else shown
