"""A plain character for each one that the pictures are drawn with."""

from ..glyphs import REPLACEMENT, STAND_INS
from .dots import BITS, BLANK, BLOBS

CONTROL_PICTURES = range(0x2400, 0x2422)
BOXES_AND_BLOCKS = range(0x2500, 0x25A0)
TOP_DOTS = int(BITS[0].sum())
MIDDLE_DOTS = int(BITS[1:3].sum())
BOTTOM_DOTS = int(BITS[3].sum())
LOOK_ALIKES = {
    "╭╮╰╯┌┐└┘┬┤├┼": "+",
    "─–": "-",
    "━": "=",
    "│┃▏▎▍▕": "|",
    "┊": ":",
    "·…": ".",
    "░": ":",
    "▒": "+",
    "▓": "%",
    "█▇▆▌▋▊▉▀▐": "#",
    "▁▂": "_",
    "▃▄▅": "=",
    "●•◆": "*",
    "○◌": "o",
    BLOBS: "o",
    "×✗": "x",
    "✓": "v",
    "←↵": "<",
    "→›▸⇥": ">",
    "↑▲": "^",
    "↓▼": "v",
    "␣": "_",
    "±": "~",
    "▔": "-",
    "¦": "|",
    "‿": "~",
    "▫": "?",
}


def _braille(dots: int) -> str:
    if not dots:
        return " "
    if dots.bit_count() == 1:
        return "."
    top = dots & TOP_DOTS
    middle = dots & MIDDLE_DOTS
    bottom = dots & BOTTOM_DOTS
    if top and bottom:
        return "|"
    if top:
        return "'"
    if middle:
        return "-"
    return "_"


def _translation_table() -> dict[int, str]:
    table = {BLANK + dots: _braille(dots) for dots in range(256)}
    table |= dict.fromkeys(CONTROL_PICTURES, "?")
    table |= dict.fromkeys(BOXES_AND_BLOCKS, "#")
    table |= dict.fromkeys(map(ord, STAND_INS.values()), "?")
    table[REPLACEMENT] = "?"
    for chars, plain in LOOK_ALIKES.items():
        for char in chars:
            table[ord(char)] = plain
    return table


TABLE = _translation_table()
