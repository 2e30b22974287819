"""Show any text safely, and know how many terminal cells it takes."""

import functools
import re
import unicodedata
from collections.abc import Sequence

BOUNDARY = "·"  # This stands for the token that starts and ends every document.
REPLACEMENT = 0xFFFD
CONTROLS = {
    **{code: ord("␀") + code for code in range(0x20)},
    0x7F: ord("␡"),
    **dict.fromkeys(range(0x80, 0xA0), REPLACEMENT),  # These controls have no picture.
    **dict.fromkeys(range(0x202A, 0x202F), REPLACEMENT),  # Embeddings and overrides would reorder a line.
    **dict.fromkeys(range(0x2066, 0x206A), REPLACEMENT),  # Isolates would reorder it too.
    **dict.fromkeys(range(0xD800, 0xE000), REPLACEMENT),  # Surrogates cannot be encoded.
}
PLAIN = re.compile("[ -~\xb0-\u02ff\u2013-\u2026\u2190-\u22ff\u2400-\u25fc\u2713-\u2717\u2800-\u28ff]*")
"""These characters take one cell on every terminal."""
TRAILING_JAMO = re.compile("[\u1160-\u11ff\ud7b0-\ud7ff]")  # They join the Hangul letter before them.
JOINER = "\u200d"
NON_JOINER = "\u200c"
SPACE = "␣"
STAND_INS = {
    " ": SPACE,
    "\t": "⇥",
    "\n": "↵",
    NON_JOINER: "¦",
    JOINER: "‿",
    "\N{NO-BREAK SPACE}": "◦",
    "\N{NARROW NO-BREAK SPACE}": "▿",
    "\N{THIN SPACE}": "▵",
    "\N{HAIR SPACE}": "◃",
    "\N{PUNCTUATION SPACE}": "▹",
    "\N{FIGURE SPACE}": "▯",
    "\N{EN SPACE}": "▱",
    "\N{EM SPACE}": "▭",
    "\N{EN QUAD}": "◧",
    "\N{EM QUAD}": "◨",
    "\N{THREE-PER-EM SPACE}": "◰",
    "\N{FOUR-PER-EM SPACE}": "◱",
    "\N{SIX-PER-EM SPACE}": "◲",
    "\N{MEDIUM MATHEMATICAL SPACE}": "◳",
    "\N{OGHAM SPACE MARK}": "◫",
    "\N{IDEOGRAPHIC SPACE}": "□",
}
INVISIBLE = "▫"
INVISIBLE_CATEGORIES = {"Cf", "Cn", "Co", "Zl", "Zp", "Zs"}
BLANKS = re.compile(  # These letters, marks and symbols draw nothing.
    "[\u115f\u1160\u3164\uffa0"  # Hangul fillers
    "\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef"  # variation selectors
    "\u034f\u17b4\u17b5\U00016fe4"  # the grapheme joiner, Khmer's inherent vowels and the Khitan filler
    "\u2800\ufffc\U00013441\U00013442\U0001d159]"  # the blank of braille, of an object, of hieroglyphs and of music
)


def escape_controls(text: str) -> str:
    """Replace control characters by their pictures, so that a text is safe to print."""
    return text.translate(CONTROLS)


@functools.lru_cache(maxsize=1 << 15)
def char_width(char: str) -> int:
    """Count a character's cells as the C library's `wcwidth` does.

    A spacing mark, such as most Indic vowel signs, takes a cell.
    """
    category = unicodedata.category(char)
    if category in ("Mn", "Me", "Cf") or TRAILING_JAMO.match(char):
        return 0
    if category == "Cn":  # Python 3.11 calls everything unassigned wide.
        return 1
    return 2 if unicodedata.east_asian_width(char) in ("W", "F") else 1


def cells(text: str) -> Sequence[str]:
    """Return what stands in each cell: a character with its marks, or nothing in the second half of a wide one."""
    if PLAIN.fullmatch(text):
        return text
    found: list[str] = []
    for char in escape_controls(text):
        size = char_width(char)
        if size == 1:
            found.append(char)
        elif size == 2:
            found += [char, ""]
        elif found and char != JOINER:  # Rich gives no room to what follows a joiner.
            base = -1 if found[-1] else -2
            found[base] += char
    return found


def width(text: str) -> int:
    return len(cells(text))


def shorten(text: str, room: int, keep_end: bool = False) -> str:
    parts = cells(text)
    if len(parts) <= room:
        return text
    if room <= 0:
        return ""
    keep = room - 1
    if keep_end:
        return "…" + "".join(parts[len(parts) - keep :])
    if not parts[keep]:  # The cut would halve a wide character.
        keep -= 1
    return "".join(parts[:keep]) + "…"


@functools.lru_cache(maxsize=1 << 15)
def stand_in(char: str) -> str:
    if char in STAND_INS:
        return STAND_INS[char]
    if unicodedata.category(char) in INVISIBLE_CATEGORIES or BLANKS.match(char):
        return INVISIBLE
    return escape_controls(char)


def code_if_hidden(char: str) -> str:
    """Return the code point of a character whose stand-in does not say what it is, and otherwise nothing."""
    is_plain = char in " \t\n" or stand_in(char) == char
    return "" if is_plain else f"U+{ord(char):04X}"


def _needs_base(char: str) -> bool:
    return unicodedata.category(char).startswith("M") or char_width(char) == 0


def visible(text: str) -> str:
    """Prepare a user's text for a pane. Spaces, controls and marks with nothing to sit on all get a stand-in."""
    shown = "".join(map(stand_in, text))
    if shown and _needs_base(shown[0]):
        return "◌" + shown
    return shown


def legible(text: str) -> str:
    """Prepare a text as `visible` does, but leave the spaces between words as spaces."""
    start = len(text) - len(text.lstrip(" "))
    stop = len(text.rstrip(" "))
    shown = visible(text)
    marks = len(shown) - len(text)  # This is 1 if a first mark was given a base, and else 0.
    inside = [" " if char == " " and start <= i < stop else shown[marks + i] for i, char in enumerate(text)]
    return shown[:marks] + "".join(inside)
