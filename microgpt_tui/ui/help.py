"""The help: what the panes of this view show, and every key."""

from collections.abc import Sequence

from ..charts.canvas import Canvas, Span, wrap
from . import keys
from .controls import Controls
from .views.view import Action

KEY_COLUMN = 11


def draw(canvas: Canvas, controls: Controls) -> None:
    palette = canvas.palette
    view = keys.view_of(controls)
    inside = canvas.box()
    canvas.put(2, 0, f" Help: {view.name} ", palette.strong)
    two = inside.width >= 110
    width = min(90, inside.width // (1 + two)) - 3
    panes: list[Sequence[Span]] = []
    for number, pane in enumerate(view.panes, start=1):
        panes += [
            [(f"{number} ", palette.key), (pane.title, palette.strong)],
            *([(line, palette.text)] for line in wrap(pane.about, width)),
            [],
        ]
    own = _keys(canvas, "Keys in this view", view.actions, width)
    common = _keys(canvas, "Keys everywhere", keys.EVERYWHERE, width)
    columns = [panes, [*own, [], *common]] if two else [[*panes, *own, [], *common]]
    hidden = max(0, max(map(len, columns)) - inside.height)
    first = controls.help_line = max(0, min(controls.help_line or 0, hidden))
    for i, lines in enumerate(columns):
        for y, spans in enumerate(lines[first : first + inside.height]):
            inside.line(1 + i * (width + 3), y, *spans)
    if hidden:
        canvas.right(canvas.height - 1, (" ↓ more " if first < hidden else " ↑ more ", palette.key), margin=2)


def _keys(canvas: Canvas, title: str, actions: Sequence[Action], width: int) -> list[Sequence[Span]]:
    palette = canvas.palette
    lines: list[Sequence[Span]] = [[(title, palette.strong)]]
    for action in actions:
        about = "zoom a pane, and back" if action is keys.ZOOM else "; ".join(a for a, _ in action.effects.values())
        for i, line in enumerate(wrap(about, width - KEY_COLUMN)):
            lines.append([(("" if i else action.keys).ljust(KEY_COLUMN), palette.key), (line, palette.text)])
    return lines
