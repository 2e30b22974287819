"""What the terminal shows and what it should show, so that only the cells that differ are sent.

Textual sends whole rows, with the full style of every segment. That is about ten times what has changed.
"""

import functools
import re
from typing import NamedTuple

from ... import glyphs

TOKEN = re.compile(
    r"\x1b\[([\d;]*)m|\x1b\[(\d+);(\d+)H|([^\x00-\x1f]+)|(\n)|(\x1b\[[ -?]*[@-~]|\x1b\].*?(?:\x07|\x1b\\)|.)"
)
COLOUR = re.compile(r"[34]8;5;\d+|[34]8;2;\d+;\d+;\d+|\d+")
SYNC_START = "\x1b[?2026h"
SYNC_END = "\x1b[?2026l"
POINTER_SHAPE = "\x1b]22;"  # never wanted, and it ends in a bell that old terminals ring
UNKNOWN = "\0"


class Pen(NamedTuple):
    ink: str = "39"
    paper: str = "49"
    effects: tuple[str, ...] = ()


@functools.lru_cache(maxsize=1024)
def _pen(codes: str) -> Pen:
    """Textual resets the style after each segment, so one sequence always describes a whole pen."""
    pen = Pen()
    for code in COLOUR.findall(codes):
        if len(code) == 1 or code == "21":
            pen = pen._replace(effects=(*pen.effects, code)) if code != "0" else Pen()
        else:
            pen = pen._replace(ink=code) if code[0] in "39" else pen._replace(paper=code)
    return pen


@functools.lru_cache(maxsize=4096)
def _change(old: Pen | None, new: Pen) -> str:
    reset = old is None or old.effects != new.effects
    base = Pen() if old is None or reset else old
    codes = ["0", *new.effects] if reset else []
    return f"\x1b[{';'.join(codes + [now for was, now in zip(base[:2], new[:2]) if was != now])}m"


class ScreenBuffer:
    def __init__(self) -> None:
        self._wanted: list[tuple[list[str], list[Pen]]] = []
        self._shown: list[tuple[list[str], list[Pen]]] = []
        self._x = self._y = self._width = 0
        self._pen = Pen()
        self._synchronised = False
        self.dirty: set[int] = set()

    def resize(self, width: int, height: int) -> None:
        """Also forgets what is shown, since the terminal may have moved it."""
        rows = [*self._wanted, *[([], [])] * height][:height]
        self._wanted = [((chars + [" "] * width)[:width], (pens + [Pen()] * width)[:width]) for chars, pens in rows]
        self._width = width
        self.forget()

    def forget(self) -> None:
        self._shown = [([UNKNOWN] * self._width, pens.copy()) for _, pens in self._wanted]
        self.dirty = set(range(len(self._wanted)))

    def feed(self, output: str) -> str:
        """Take in what Textual wants drawn. Returns the rest, such as changes of mode, to be sent as it is."""
        rest = ""
        for codes, row, column, text, newline, other in TOKEN.findall(output):
            if text:
                self._draw(text)
            elif row:
                self._x = int(column) - 1
                self._y = int(row) - 1
            elif newline:
                self._x = 0
                self._y = self._y + 1
            elif other in (SYNC_START, SYNC_END):
                self._synchronised = True
            elif other:
                rest += "" if other.startswith(POINTER_SHAPE) else other
            else:
                self._pen = _pen(codes)
        return rest

    def _draw(self, text: str) -> None:
        cells = glyphs.cells(text)
        x = self._x
        self._x += len(cells)
        if self._y < len(self._wanted) and (count := min(len(cells), self._width - x)) > 0:
            chars, pens = self._wanted[self._y]
            chars[x : x + count] = cells[:count]
            pens[x : x + count] = [self._pen] * count
            self.dirty.add(self._y)

    def changes(self) -> str:
        """What to send to bring the terminal up to date."""
        out: list[str] = []
        pen = None
        for y in sorted(self.dirty):
            (chars, pens) = self._wanted[y]
            (old_chars, old_pens) = self._shown[y]
            at = -1
            for x, char in enumerate(chars):
                if not char or (
                    char == old_chars[x] and (pens[x] is old_pens[x] or _alike(char, pens[x], old_pens[x]))
                ):
                    continue
                if at != x:
                    out.append(f"\x1b[{y + 1};{x + 1}H" if at < 0 else f"\x1b[{x - at}C")
                if pen != pens[x] and not (pen and _alike(char, pen, pens[x])):
                    out.append(_change(pen, pens[x]))
                    pen = pens[x]
                if glyphs.PLAIN.fullmatch(char):
                    out.append(char)
                    at = x + 1
                else:  # terminals disagree on such widths: wipe its room, and place the next cell afresh
                    size = glyphs.width(char)
                    out.append(" " * size + (f"\x1b[{y + 1};{x + 1}H{char}" if x + size <= self._width else ""))
                    at = -1
            self._shown[y] = chars.copy(), pens.copy()
        self.dirty.clear()
        frame = f"{''.join(out)}\x1b[0m\x1b[{self._y + 1};{self._x + 1}H" if out else ""
        return SYNC_START + frame + SYNC_END if frame and self._synchronised else frame


def _alike(char: str, one: Pen, other: Pen) -> bool:
    """Whether `char` looks the same in both. A space has no ink."""
    return one == other or (char == " " and one.paper == other.paper and not one.effects and not other.effects)
