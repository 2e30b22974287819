"""The help: what the panes of this view show, and every key."""

from collections.abc import Sequence

from ...charts.canvas import Canvas, wrap
from ..core.context import ViewContext
from ..core.shortcuts import Shortcut
from ..core.view import View
from .keymap import EVERYWHERE, current_view
from .overlay import Line, draw_page

KEY_COLUMN = 11
TWO_COLUMNS_FROM = 110
MAX_COLUMN = 90
GAP = 3


def draw_help(canvas: Canvas, context: ViewContext) -> None:
    view = current_view(context.states)
    room = canvas.width - 2
    n_columns = 2 if room >= TWO_COLUMNS_FROM else 1
    width = min(MAX_COLUMN, room // n_columns) - GAP
    panes = _panes(canvas, view, width)
    own_keys = _keys(canvas, "Keys in this view", view.shortcuts, width)
    keys = [*own_keys, [], *_keys(canvas, "Keys everywhere", EVERYWHERE, width)]
    columns = [panes, keys] if n_columns == 2 else [panes + keys]
    draw_page(canvas, context, f"Help: {view.name}", columns, column_width=width + GAP)


def _panes(canvas: Canvas, view: View, width: int) -> list[Line]:
    palette = canvas.palette
    lines: list[Line] = []
    for number, pane in enumerate(view.panes, start=1):
        lines.append([(f"{number} ", palette.key), (pane.title, palette.strong)])
        lines += [[(line, palette.text)] for line in wrap(pane.about, width)]
        lines.append([])
    if view.glossary:
        lines.append([("In plain words", palette.strong)])
        for term, meaning in view.glossary.items():
            first, *rest = wrap(f"{term}: {meaning}", width)
            lines.append([(first[: len(term)], palette.key), (first[len(term) :], palette.text)])
            lines += [[(line, palette.text)] for line in rest]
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
