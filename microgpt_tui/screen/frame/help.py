"""The help: what the panes of this view show, and every key."""

from collections.abc import Sequence

from ...charts.canvas import Canvas, Span, wrap
from ..core.context import ViewContext
from ..core.navigation import Navigation
from ..core.shortcuts import Shortcut
from ..core.view import View
from .keymap import EVERYWHERE, HelpPage, current_view

KEY_COLUMN = 11
TWO_COLUMNS_FROM = 110
MAX_COLUMN = 90
GAP = 3
Line = Sequence[Span]


def draw_help(canvas: Canvas, context: ViewContext) -> None:
    view = current_view(context.states)
    inside = canvas.box()
    canvas.put(2, 0, f" Help: {view.name} ", canvas.palette.strong)
    n_columns = 2 if inside.width >= TWO_COLUMNS_FROM else 1
    width = min(MAX_COLUMN, inside.width // n_columns) - GAP
    panes = _panes(canvas, view, width)
    own_keys = _keys(canvas, "Keys in this view", view.shortcuts, width)
    keys = [*own_keys, [], *_keys(canvas, "Keys everywhere", EVERYWHERE, width)]
    columns = [panes, keys] if n_columns == 2 else [panes + keys]
    hidden = max(0, max(map(len, columns)) - inside.height)
    canvas.report(HelpPage(hidden))
    first = min(context.state(Navigation).help_line or 0, hidden)
    for i, lines in enumerate(columns):
        for y, spans in enumerate(lines[first : first + inside.height]):
            inside.line(1 + i * (width + GAP), y, *spans)
    if hidden:
        canvas.right(canvas.height - 1, (" ↓ more " if first < hidden else " ↑ more ", canvas.palette.key), margin=2)


def _panes(canvas: Canvas, view: View, width: int) -> list[Line]:
    palette = canvas.palette
    lines: list[Line] = []
    for number, pane in enumerate(view.panes, start=1):
        lines.append([(f"{number} ", palette.key), (pane.title, palette.strong)])
        lines += [[(line, palette.text)] for line in wrap(pane.about, width)]
        lines.append([])
    return lines


def _keys(canvas: Canvas, title: str, shortcuts: Sequence[Shortcut], width: int) -> list[Line]:
    palette = canvas.palette
    lines: list[Line] = [[(title, palette.strong)]]
    for shortcut in shortcuts:
        label = shortcut.label
        for line in wrap(shortcut.about, width - KEY_COLUMN):
            lines.append([(label.ljust(KEY_COLUMN), palette.key), (line, palette.text)])
            label = ""
    return lines
