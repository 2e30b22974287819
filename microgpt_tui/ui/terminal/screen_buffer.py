"""What the terminal shows and what it should show, so that only the cells that differ are sent.

Textual sends whole rows, with the full style of every segment. That is about ten times what has changed.
"""

import functools
import re
from typing import NamedTuple

from ... import glyphs

TOKEN = re.compile(
    r"\x1b\[([\d;]*)m"  # a style
    r"|\x1b\[(\d+);(\d+)H"  # a move to a row and a column
    r"|([^\x00-\x1f]+)"  # text
    r"|(\n)"
    r"|(\x1b\[[ -?]*[@-~]|\x1b\].*?(?:\x07|\x1b\\)|.)"  # any other sequence or control character
)
STYLE_CODE = re.compile(
    r"[34]8;5;\d+"  # one of 256 colours
    r"|[34]8;2;\d+;\d+;\d+"  # red, green and blue
    r"|\d+"
)
RESET_CODE = "0"
DOUBLE_UNDERLINE_CODE = "21"  # This is the only attribute with two digits.
RESET = "\x1b[0m"
SYNC_START = "\x1b[?2026h"
SYNC_END = "\x1b[?2026l"
POINTER_SHAPE = "\x1b]22;"  # It is never wanted, and it ends in a bell that old terminals ring.
UNKNOWN = "\0"


class Style(NamedTuple):
    """A cell's style, as SGR codes."""

    foreground: str = "39"
    background: str = "49"
    attributes: tuple[str, ...] = ()  # These are bold, reverse and so on.


class Row(NamedTuple):
    chars: list[str]  # The second cell of a wide character is empty.
    styles: list[Style]

    def resized(self, width: int) -> "Row":
        chars = self.chars + [" "] * width
        styles = self.styles + [Style()] * width
        return Row(chars[:width], styles[:width])


class ScreenBuffer:
    def __init__(self) -> None:
        self._wanted: list[Row] = []
        self._shown: list[Row] = []
        self._width = 0
        self._x = 0  # These say where Textual left the cursor.
        self._y = 0
        self._style = Style()
        self._synchronised = False
        self.dirty: set[int] = set()

    def resize(self, width: int, height: int) -> None:
        """Change the size, and forget what is shown, since the terminal may have moved it."""
        rows = self._wanted[:height]
        while len(rows) < height:
            rows.append(Row([], []))
        self._wanted = [row.resized(width) for row in rows]
        self._width = width
        self.forget()

    def forget(self) -> None:
        self._shown = [Row([UNKNOWN] * self._width, row.styles.copy()) for row in self._wanted]
        self.dirty = set(range(len(self._wanted)))

    def feed(self, output: str) -> str:
        """Take in what Textual wants drawn. Return the rest, such as changes of mode, which is to be sent as it is."""
        rest = ""
        for codes, row, column, text, newline, other in TOKEN.findall(output):
            if text:
                self._draw(text)
            elif row:
                self._x = int(column) - 1
                self._y = int(row) - 1
            elif newline:
                self._x = 0
                self._y += 1
            elif not other:  # This is a style, whose codes may be empty.
                self._style = _parse_style(codes)
            elif other in (SYNC_START, SYNC_END):
                self._synchronised = True
            elif not other.startswith(POINTER_SHAPE):
                rest += other
        return rest

    def _draw(self, text: str) -> None:
        cells = glyphs.cells(text)
        x = self._x
        self._x += len(cells)
        count = min(len(cells), self._width - x)
        if count > 0 and self._y < len(self._wanted):
            chars, styles = self._wanted[self._y]
            chars[x : x + count] = cells[:count]
            styles[x : x + count] = [self._style] * count
            self.dirty.add(self._y)

    def changes(self) -> str:
        """Return the output that brings the terminal up to date."""
        out: list[str] = []
        style = None
        for y in sorted(self.dirty):
            style = self._update_row(y, style, out)
        self.dirty.clear()
        if not out:
            return ""
        frame = "".join(out) + RESET + _move_to(self._x, self._y)
        if self._synchronised:
            return SYNC_START + frame + SYNC_END
        return frame

    def _update_row(self, y: int, current: Style | None, out: list[str]) -> Style | None:
        """Append the row's changes to `out`, and return the terminal's style after them. None means it is unknown."""
        chars, styles = self._wanted[y]
        cursor = None  # This is the cursor's column, if that is known.
        for x in _changed_columns(self._shown[y], self._wanted[y]):
            char = chars[x]
            style = styles[x]
            if cursor is None:
                out.append(_move_to(x, y))
            elif cursor != x:
                out.append(_move_right(x - cursor))
            if current is None or not _looks_same(char, current, style):
                out.append(_switch_style(current, style))
                current = style
            if glyphs.PLAIN.fullmatch(char):
                out.append(char)
                cursor = x + 1
            else:  # Terminals disagree on such a character's width, so wipe its room and place the next cell afresh.
                size = glyphs.width(char)
                out.append(" " * size)
                if x + size <= self._width:
                    out.append(_move_to(x, y) + char)
                cursor = None
        self._shown[y] = Row(chars.copy(), styles.copy())
        return current


def _changed_columns(old: Row, new: Row) -> list[int]:
    old_chars, old_styles = old
    chars, styles = new
    columns = []
    for x, char in enumerate(chars):
        if not char:
            continue
        if char == old_chars[x]:
            if styles[x] is old_styles[x]:  # This is by far the commonest case, so it is spared the call.
                continue
            if _looks_same(char, styles[x], old_styles[x]):
                continue
        columns.append(x)
    return columns


def _looks_same(char: str, one: Style, other: Style) -> bool:
    if one == other:
        return True
    if one.attributes or other.attributes:
        return False
    return char == " " and one.background == other.background  # A space shows no foreground.


@functools.lru_cache(maxsize=1024)
def _parse_style(codes: str) -> Style:
    """Parse a sequence of codes as a whole style, since Textual resets the style after each segment."""
    style = Style()
    for code in STYLE_CODE.findall(codes):
        if code == RESET_CODE:
            style = Style()
        elif len(code) == 1 or code == DOUBLE_UNDERLINE_CODE:
            style = style._replace(attributes=(*style.attributes, code))
        elif code.startswith(("3", "9")):
            style = style._replace(foreground=code)
        else:
            style = style._replace(background=code)
    return style


@functools.lru_cache(maxsize=4096)
def _switch_style(old: Style | None, new: Style) -> str:
    codes = []
    if old is None or old.attributes != new.attributes:
        codes = [RESET_CODE, *new.attributes]
        old = Style()
    if new.foreground != old.foreground:
        codes.append(new.foreground)
    if new.background != old.background:
        codes.append(new.background)
    return f"\x1b[{';'.join(codes)}m"


def _move_to(x: int, y: int) -> str:
    return f"\x1b[{y + 1};{x + 1}H"


def _move_right(columns: int) -> str:
    return f"\x1b[{columns}C"
