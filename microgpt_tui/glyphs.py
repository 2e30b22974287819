"""Show any text safely, and know how many terminal cells it takes."""

import functools
import unicodedata

BOUNDARY = "·"  # the token that starts and ends every document
CONTROLS = {code: 0x2400 + code for code in range(32)} | {127: 0x2421} | dict.fromkeys(range(128, 160), 0xFFFD)
UNSEEN = {"Cf", "Cs", "Co", "Zl", "Zp"}


def harmless(text: str) -> str:
    """With pictures in place of control characters, for printing."""
    return text.translate(CONTROLS)


@functools.lru_cache(maxsize=1 << 15)
def char_width(char: str) -> int:
    if unicodedata.category(char) in ("Mn", "Me", "Cf") or "\u1160" <= char <= "\u11ff":
        return 0
    return 2 if unicodedata.east_asian_width(char) in "WF" else 1


def width(text: str) -> int:
    return len(text) if text.isascii() else sum(map(char_width, text))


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
