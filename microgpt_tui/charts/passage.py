"""Running text, wrapped, with its own spaces and line breaks."""

import itertools
from collections.abc import Callable, Sequence

from rich.style import Style

from .. import glyphs
from .canvas import Canvas

TAB = glyphs.stand_in("\t").ljust(4)


def shown(char: str, mark_breaks: bool = False) -> str:
    if char == "\n" and not mark_breaks:
        return ""
    return {" ": " ", "\t": TAB}.get(char) or glyphs.stand_in(char)


def rows_of(text: str, width: int, mark_breaks: bool = False, flow: bool = False) -> list[range]:
    """Return the range of characters on each row.

    A row breaks after a space, where it has one. With `flow`, a line break is shown as a mark and ends no row.
    """
    rows = []
    start = 0
    after_space = 0
    used = 0
    widths = [sum(map(glyphs.char_width, shown(char, mark_breaks or flow))) for char in text]
    for i, char in enumerate(text):
        hangs_over = char == " " and not mark_breaks  # Nobody misses a space at the end of a row.
        if used + widths[i] > width and i > start and not hangs_over:
            cut = after_space if after_space > start + (i - start) // 3 else i
            rows.append(range(start, cut))
            start = cut
            used = sum(widths[start:i])
        used += widths[i]
        if char == "\n" and not flow:
            rows.append(range(start, i + 1))
            start = i + 1
            used = 0
        elif char in " \n":
            after_space = i + 1
    if start < len(text):
        rows.append(range(start, len(text)))
    return rows


def row_text(text: str, row: Sequence[int], mark_breaks: bool = False) -> str:
    return "".join(shown(text[i], mark_breaks) for i in row)


def draw_rows(
    canvas: Canvas, text: str, rows: Sequence[range], style_of: Callable[[int], Style], mark_breaks: bool = False
) -> None:
    for y, row in enumerate(rows[: canvas.height]):
        x = 0
        for style, alike in itertools.groupby(row, key=style_of):
            x = canvas.put(x, y, row_text(text, list(alike), mark_breaks), style)
