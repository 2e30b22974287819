"""A page of text in place of the view, which scrolls."""

from collections.abc import Sequence

from ...charts.canvas import Canvas, Span
from ..core.context import ViewContext
from ..core.navigation import Navigation
from .keymap import OverlayPage

Line = Sequence[Span]


def draw_page(
    canvas: Canvas, context: ViewContext, title: str, columns: Sequence[Sequence[Line]], column_width: int = 0
) -> None:
    inside = canvas.box()
    canvas.put(2, 0, f" {title} ", canvas.palette.strong)
    hidden = max(0, max(map(len, columns)) - inside.height)
    canvas.report(OverlayPage(hidden))
    first = min(context.state(Navigation).overlay_line, hidden)
    for i, lines in enumerate(columns):
        for y, spans in enumerate(lines[first : first + inside.height]):
            inside.line(1 + i * column_width, y, *spans)
    if hidden:
        canvas.right(canvas.height - 1, (" ↓ more " if first < hidden else " ↑ more ", canvas.palette.key), margin=2)
