"""A page of attention heads, each as a grid with a row and a column for each letter."""

from ... import glyphs
from ...charts import attention
from ...charts.canvas import Canvas, Span
from ...probes.forward import ForwardPass
from ..core.context import ViewContext
from ..core.view import Captions
from . import heads
from .heads import AttentionState, More, Page

LOOKER = "that letter"


def draw(canvas: Canvas, context: ViewContext, forward: ForwardPass) -> Captions:
    more = _grids(canvas, context, forward, numbers=context.is_zoomed)
    return Captions(_word(canvas, context), heads.legends(canvas, context, LOOKER, more))


def draw_large(canvas: Canvas, context: ViewContext, forward: ForwardPass) -> Captions:
    """Draw the grids without numbers in their cells, and without hints of keys."""
    _grids(canvas, context, forward, numbers=False)
    return Captions(_word(canvas, context), heads.legends(canvas, context, LOOKER))


def _grids(canvas: Canvas, context: ViewContext, forward: ForwardPass, numbers: bool) -> list[More]:
    """Draw the grids, and return the keys that bring more into sight."""
    heads.require_heads(context)
    state = context.state(AttentionState)
    fit, room = _fit(canvas, context, forward)
    page = Page(room, hidden_rows=len(forward.labels) - fit.rows, hidden_columns=len(forward.labels) - fit.columns)
    canvas.report(page)
    shown = heads.shown_heads(context, room)
    attention.grids(
        canvas,
        fit,
        heads=[(context.heads[i].name, forward.grid(i)) for i in shown],
        labels=forward.labels,
        absolute=heads.is_absolute(context),
        scroll=(min(state.rows_back, page.hidden_rows), min(state.columns_back, page.hidden_columns)),
        numbers=numbers,
    )
    more = heads.more_heads(context, shown)
    if page.hidden_rows:
        more.append(More(heads.ROWS.label, "more rows"))
    if page.hidden_columns:
        more.append(More(heads.COLUMNS.label, "more columns"))
    return more


def _fit(canvas: Canvas, context: ViewContext, forward: ForwardPass) -> tuple[attention.Fit, int]:
    """Return the size of the grids, and how many heads a page holds: all, or whole layers, or as many as fit."""
    if context.state(AttentionState).one_head:
        return attention.fit(canvas.width, canvas.height, forward.labels, 1), 1
    total = len(context.heads)
    per_layer = context.setup.recording.heads_per_layer
    fit = attention.fit(canvas.width, canvas.height, forward.labels, total, per_layer, *range(per_layer // 2, 1, -1))
    room = fit.across * fit.down
    if per_layer < room < total:
        room -= room % per_layer
        fit = attention.fit(canvas.width, canvas.height, forward.labels, room)
    return fit, room


def _word(canvas: Canvas, context: ViewContext) -> list[list[Span]]:
    """Return the ways to name the word, first with whatever the model cannot read of it."""
    word = heads.pinned_word(context)
    shown = glyphs.shorten(glyphs.legible(word), max(12, context.pane_size.width - 34)), canvas.palette.strong
    with_problem = [[shown, (f" ({problem})", canvas.palette.bad)] for problem in heads.why_unreadable(context, word)]
    return [*with_problem, [shown]]
