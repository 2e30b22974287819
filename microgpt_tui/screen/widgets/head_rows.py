"""A page of attention heads on prose, each as one row, because a sentence's grids are too large to see side by side.

A head that is shown by itself still gets its whole grid.
"""

from ... import glyphs
from ...charts import attention_rows
from ...charts.canvas import Canvas, Span, clamp
from ...probes.forward import ForwardPass
from ..core.context import ViewContext
from ..core.view import Captions
from . import head_grids, heads
from .heads import AttentionState, More, Page

LOOKER = "the marked letter"
MAX_NAME = 8


def draw(canvas: Canvas, context: ViewContext, forward: ForwardPass) -> Captions:
    canvas.report(heads.ShowsSentence())
    if context.state(AttentionState).one_head:
        return head_grids.draw(canvas, context, forward)
    more = _rows(canvas, context, forward)
    return Captions(_problems(canvas, context), heads.legends(canvas, context, LOOKER, more))


def draw_large(canvas: Canvas, context: ViewContext, forward: ForwardPass) -> Captions:
    """Draw the rows without hints of keys."""
    canvas.report(heads.ShowsSentence())
    if context.state(AttentionState).one_head:
        return head_grids.draw_large(canvas, context, forward)
    _rows(canvas, context, forward)
    return Captions(_problems(canvas, context), heads.legends(canvas, context, LOOKER))


def _rows(canvas: Canvas, context: ViewContext, forward: ForwardPass) -> list[More]:
    """Draw the rows under their sentence, and return the keys that bring more into sight."""
    heads.require_heads(context)
    names = [head.name for head in context.heads]
    absolute = heads.is_absolute(context)
    last = len(forward.labels) - 1
    room = max(1, canvas.height - 1)
    per_layer = context.setup.recording.heads_per_layer
    if per_layer < room < len(names):
        room -= room % per_layer
    canvas.report(Page(room, hidden_rows=last, hidden_columns=last))
    position = last - min(context.state(AttentionState).rows_back, last)
    shown = heads.shown_heads(context, room)
    name_width = min(MAX_NAME, max(map(glyphs.width, names))) + 1
    height = clamp((canvas.height - 1) // len(shown), 1, 3)
    letters, cell_width = attention_rows.letters_in_sight(canvas.width - name_width - 1, forward.labels, position)
    left = max(0, (canvas.width - name_width - len(letters) * cell_width) // 2)
    canvas = canvas.part(left, (canvas.height - 1 - height * len(shown)) // 2)
    attention_rows.sentence(canvas.part(name_width), forward.labels, letters, position, cell_width)
    seen = range(letters.start, position + 1)
    for y, index in enumerate(shown):
        row = canvas.part(y=1 + y * height, height=height)
        row.put(0, (height - 1) // 2, glyphs.shorten(names[index], MAX_NAME), canvas.palette.dim)
        cells = row.part(name_width, height=max(1, height - 1))
        attention_rows.head(cells, forward.grid(index), forward.labels, seen, cell_width, absolute)
    return [More(heads.COLUMNS.label, "letter"), *heads.more_heads(context, shown)]


def _problems(canvas: Canvas, context: ViewContext) -> list[list[Span]]:
    """Return the ways to say what the model cannot read. The word needs no caption, since the rows spell it out."""
    problems = heads.why_unreadable(context, heads.pinned_word(context))
    return [[(problem, canvas.palette.bad)] for problem in problems]
