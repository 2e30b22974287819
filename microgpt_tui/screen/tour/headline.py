"""A stop's own text, as large as it fits."""

from ...charts import large_text
from ...charts.canvas import Canvas, wrap

MAX_SCALE = 4
MARGIN = 2


def draw_text(canvas: Canvas, text: str) -> None:
    """Draw the first line as a headline. The others are written as they are, so that a link can be read off."""
    palette = canvas.palette
    headline, *rest = text.strip().split("\n")
    width = canvas.width - 2 * MARGIN
    small = [row for line in rest for row in wrap(line, width)]
    room = canvas.height - (len(small) + 1 if small else 0)
    lines, scale = _largest(headline, width, room)
    pitch = large_text.height(scale) + 1 if scale else 1
    y = max(0, (room - len(lines) * pitch + 1) // 2)
    for line in lines:
        if scale:
            large_text.draw(canvas, (canvas.width - large_text.width(line, scale)) // 2, y, line, palette.key, scale)
        else:
            canvas.centre(y, line, palette.key)
        y += pitch
    for i, line in enumerate(small, start=1 if not scale else 0):
        canvas.centre(y + i, line, palette.strong)


def _largest(headline: str, width: int, height: int) -> tuple[list[str], int]:
    """Return the headline's lines and their scale, which is 0 for plain text.

    A little size is given up for fewer lines.
    """
    ways = [(wrap(headline, width), 0)]
    if large_text.can_write(headline):
        for scale in range(1, MAX_SCALE + 1):
            lines = large_text.wrapped(headline, width, scale)
            if lines and len(lines) * (large_text.height(scale) + 1) < height:
                ways.append((lines, scale))
    return max(ways, key=lambda way: way[1] ** 2 / len(way[0]))
