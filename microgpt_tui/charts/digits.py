"""Numbers large enough for the back row."""

from rich.style import Style

from .canvas import Canvas

FONT_HEIGHT = 5  # pixels; a cell holds two, one above the other
FONT = {
    "0": ("###", "# #", "# #", "# #", "###"),
    "1": (" # ", "## ", " # ", " # ", "###"),
    "2": ("###", "  #", "###", "#  ", "###"),
    "3": ("###", "  #", "###", "  #", "###"),
    "4": ("# #", "# #", "###", "  #", "  #"),
    "5": ("###", "#  ", "###", "  #", "###"),
    "6": ("###", "#  ", "###", "# #", "###"),
    "7": ("###", "  #", "  #", "  #", "  #"),
    "8": ("###", "# #", "###", "# #", "###"),
    "9": ("###", "# #", "###", "  #", "###"),
    ".": (" ", " ", " ", " ", "#"),
    "%": ("# #", "  #", " # ", "#  ", "# #"),
}
DASH = ("   ", "   ", "###", "   ", "   ")  # for any other character
HALF_BLOCKS = {"  ": " ", " #": "▄", "# ": "▀", "##": "█"}  # by the upper pixel and the lower


def large(canvas: Canvas, x: int, y: int, number: str, style: Style, scale: int = 1) -> int:
    """Takes `height(scale)` rows. Returns the column after it."""
    rows = _bitmap(number, scale)
    width = len(rows[0])
    if len(rows) % 2:
        rows.append(" " * width)
    for line in range(height(scale)):
        pairs = zip(rows[2 * line], rows[2 * line + 1])
        canvas.put(x, y + line, "".join(HALF_BLOCKS[upper + lower] for upper, lower in pairs), style)
    return x + width


def _bitmap(number: str, scale: int) -> list[str]:
    """Rows of pixels."""
    glyphs = [FONT.get(char, DASH) for char in number]
    rows = []
    for y in range(FONT_HEIGHT):
        row = " ".join(glyph[y] for glyph in glyphs)
        widened = "".join(pixel * scale for pixel in row)
        rows += [widened] * scale
    return rows


def height(scale: int) -> int:
    return (FONT_HEIGHT * scale + 1) // 2


def scale_for(canvas: Canvas) -> int:
    is_roomy = canvas.height >= 26 and canvas.width >= 110
    return 2 if is_roomy else 1
