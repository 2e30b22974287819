"""A plain character for each one that the pictures are drawn with."""

from .dots import BLOBS


def _braille(dots: int) -> str:
    top = dots & 0x09
    middle = dots & 0x36
    bottom = dots & 0xC0
    if dots.bit_count() < 2:
        return "." if dots else " "
    return "|" if top and bottom else "'" if top else "_" if bottom and not middle else "-"


PAIRS = {
    "╭╮╰╯┌┐└┘┬┤├┼": "+", "─–": "-", "━": "=", "│┃▏▎▍▕": "|", "┊": ":", "·…": ".", "░": ":", "▒": "+", "▓": "%",
    "█▇▆▌▋▊▉▀": "#", "▁▂": "_", "▃▄▅": "=", "●•": "*", "○◌": "o", BLOBS: "o", "×✗": "x", "✓": "v", "←": "<", "→›▸": ">",
    "↑▲": "^", "↓▼": "v", "␣": "_", "±": "~", "▔": "-", "¦": "|", "‿": "~", "▫": "?",
}  # fmt: skip
TABLE = {0x2800 + dots: _braille(dots) for dots in range(256)} | dict.fromkeys([*range(0x2400, 0x2422), 0xFFFD], "?")
TABLE |= dict.fromkeys(range(0x2500, 0x25A0), "#") | {ord(c): plain for chars, plain in PAIRS.items() for c in chars}
