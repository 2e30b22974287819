"""Text large enough for the back row. A cell holds two pixels, one above the other."""

from rich.style import Style

from .canvas import Canvas
from .font import HEIGHT, glyph_of

HALF_BLOCKS = {"  ": " ", " #": "▄", "# ": "▀", "##": "█"}  # A key is the upper pixel and the lower.
DASH = "-"  # This stands for a character that the font lacks.


def can_write(text: str) -> bool:
    return all(map(glyph_of, text))


def width(text: str, scale: int = 1) -> int:
    return len(_bitmap(text, scale)[0])


def height(scale: int = 1) -> int:
    return (HEIGHT * scale + 1) // 2


def draw(canvas: Canvas, x: int, y: int, text: str, style: Style, scale: int = 1) -> int:
    """Draw a text on `height(scale)` rows, and return the column after it."""
    rows = _bitmap(text, scale)
    columns = len(rows[0])
    if len(rows) % 2:
        rows.append(" " * columns)
    for line in range(height(scale)):
        pairs = zip(rows[2 * line], rows[2 * line + 1])
        canvas.put(x, y + line, "".join(HALF_BLOCKS[upper + lower] for upper, lower in pairs), style)
    return x + columns


def draw_or_plain(canvas: Canvas, x: int, y: int, text: str, style: Style, scale: int = 1) -> int:
    """Draw a text large or, if the font lacks any of it, as plain text in the middle of the same rows."""
    if can_write(text):
        return draw(canvas, x, y, text, style, scale)
    return canvas.put(x, y + (height(scale) - 1) // 2, text, style)


def shortened(text: str, room: int, scale: int = 1, keep_end: bool = False) -> str:
    while len(text) > 1 and width(text, scale) > room:
        text = "…" + text.removeprefix("…")[1:] if keep_end else text.removesuffix("…")[:-1] + "…"
    return text


def wrapped(text: str, room: int, scale: int) -> list[str] | None:
    """Wrap a text at its spaces, or return None if a word is too wide."""
    lines: list[str] = []
    for word in text.split():
        if width(word, scale) > room:
            return None
        if lines and width(f"{lines[-1]} {word}", scale) <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def scale_for(canvas: Canvas) -> int:
    is_roomy = canvas.height >= 26 and canvas.width >= 110
    return 2 if is_roomy else 1


def _bitmap(text: str, scale: int) -> list[str]:
    """Return a text's rows of pixels."""
    glyphs = [glyph_of(char) or glyph_of(DASH) for char in text]
    rows = []
    for y in range(HEIGHT):
        row = " ".join(glyph[y] for glyph in glyphs)
        widened = "".join(pixel * scale for pixel in row)
        rows += [widened] * scale
    return rows
