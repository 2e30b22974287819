"""A canvas as SVG. Blocks and braille are drawn as shapes, so that no font leaves gaps; all else stays text."""

import html
import itertools
from collections import defaultdict

import numpy as np
from rich.color import Color
from rich.style import Style

from .. import glyphs
from . import dots
from .bars import GROWING, RISING
from .canvas import Canvas

WIDTH = 8  # This and `HEIGHT` are the size of a cell.
HEIGHT = 16
BASELINE = 12
FONT = 'font-family="\'DejaVu Sans Mono\',Menlo,Consolas,monospace" font-size="13.3"'

Box = tuple[int, int, int, int]  # A box is x, y, width and height.

SHAPES: dict[str, list[Box]] = {
    "▀": [(0, 0, WIDTH, HEIGHT // 2)],
    "▐": [(WIDTH // 2, 0, WIDTH // 2, HEIGHT)],
    "─": [(0, 8, WIDTH, 1)],
    "━": [(0, 7, WIDTH, 3)],
    "│": [(4, 0, 1, HEIGHT)],
    "┼": [(0, 8, WIDTH, 1), (4, 0, 1, HEIGHT)],
    "┤": [(0, 8, 4, 1), (4, 0, 1, HEIGHT)],
    "├": [(4, 8, 4, 1), (4, 0, 1, HEIGHT)],
    **dict.fromkeys("╭┌", [(4, 8, 4, 1), (4, 8, 1, 8)]),  # noqa: RUF024
    **dict.fromkeys("╮┐", [(0, 8, 4, 1), (4, 8, 1, 8)]),  # noqa: RUF024
    **dict.fromkeys("╰└", [(4, 8, 4, 1), (4, 0, 1, 8)]),  # noqa: RUF024
    **dict.fromkeys("╯┘", [(0, 8, 5, 1), (4, 0, 1, 8)]),  # noqa: RUF024
}
SHAPES |= {RISING[eighths]: [(0, HEIGHT - 2 * eighths, WIDTH, 2 * eighths)] for eighths in range(1, 9)}
SHAPES |= {GROWING[eighths]: [(0, 0, eighths, HEIGHT)] for eighths in range(1, 9)}
SHAPES |= {
    chr(dots.BLANK + bits): [(1 + 4 * x, 1 + 4 * y, 2, 2) for y, x in np.argwhere(bits & dots.BITS).tolist()]
    for bits in range(256)
}


def svg_of(canvas: Canvas) -> str:
    """Return the SVG of a canvas, whose palette must have 256 colours."""
    _, paper = _colours(canvas.palette.text)
    backgrounds: dict[str, list[Box]] = defaultdict(list)
    shapes: dict[str, list[Box]] = defaultdict(list)
    texts = []
    for y in range(canvas.height):
        x = 0
        cells = zip(canvas.chars[y], canvas.styles[y])
        for (shape, style), run in itertools.groupby(cells, key=lambda cell: (SHAPES.get(cell[0]), cell[1])):
            chars = [char for char, _ in run]
            ink, background = _colours(style)
            if background != paper:
                backgrounds[background].append((x * WIDTH, y * HEIGHT, len(chars) * WIDTH, HEIGHT))
            if shape is not None:
                shapes[ink] += _repeated(shape, x, y, len(chars))
            elif "".join(chars).strip():
                texts.append(_text(chars, x, y, ink, style))
            x += len(chars)
    width = canvas.width * WIDTH
    height = canvas.height * HEIGHT
    paths = [_path(colour, boxes) for layer in (backgrounds, shapes) for colour, boxes in layer.items()]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" {FONT} '
        f'shape-rendering="crispEdges"><rect width="{width}" height="{height}" fill="{paper}"/>'
        f"{''.join(paths + texts)}</svg>"
    )


def _colours(style: Style) -> tuple[str, str]:
    """Return the colour of the text, and the colour behind it."""
    ink, paper = ((colour or Color.default()).get_truecolor().hex for colour in (style.color, style.bgcolor))
    return (paper, ink) if style.reverse else (ink, paper)


def _repeated(shape: list[Box], column: int, row: int, count: int) -> list[Box]:
    boxes = []
    for x, y, width, height in shape:
        if width == WIDTH:
            boxes.append((column * WIDTH, row * HEIGHT + y, count * WIDTH, height))
        else:
            boxes += [((column + i) * WIDTH + x, row * HEIGHT + y, width, height) for i in range(count)]
    return boxes


def _path(colour: str, boxes: list[Box]) -> str:
    outline = "".join(f"M{x} {y}h{width}v{height}h-{width}z" for x, y, width, height in boxes)
    return f'<path fill="{colour}" d="{outline}"/>'


def _text(chars: list[str], x: int, y: int, ink: str, style: Style) -> str:
    whole = "".join(chars)
    text = whole.strip(" ")
    x += len(whole) - len(whole.lstrip(" "))
    bold = ' font-weight="bold"' if style.bold else ""
    underline = ' text-decoration="underline"' if style.underline else ""
    place = f'x="{x * WIDTH}" y="{y * HEIGHT + BASELINE}" textLength="{glyphs.width(text) * WIDTH}"'
    safe = html.escape(text).replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd")  # XML has no such characters.
    return f'<text {place} fill="{ink}"{bold}{underline} xml:space="preserve">{safe}</text>'
