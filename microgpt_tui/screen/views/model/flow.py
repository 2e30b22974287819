"""The whole model as a diagram, from the letter to the next letter's probabilities."""

import numpy as np

from .... import glyphs
from ....charts import heat
from ....charts.attention_rows import spaced
from ....charts.canvas import Canvas, Span, clamp, window
from ....model.recording.sight import Sight
from ....probes.flow import FlowRow, Place
from ...core.context import ViewContext
from ...core.view import Captions, Pane, on_click
from ...widgets.heads import why_unreadable, with_unseen
from ...widgets.vectors import draw_share_gradients, draw_shares, draw_vector
from ...widgets.word import WordState, choose_letter, letter_of
from . import keys, stepping
from .state import Cursor, ask_walkthrough, cursor_of

SPINE_WIDTH = 4
LINES = {Place.SPINE: "│", Place.FORK: "├─╮", Place.BRANCH: "│ ├", Place.JOIN: "+─╯"}
CONTINUED = {Place.SPINE: "│", Place.FORK: "│ │", Place.BRANCH: "│ │", Place.JOIN: "│"}
MAX_NAME = 16


def draw(canvas: Canvas, context: ViewContext) -> Captions:
    palette = canvas.palette
    cursor = cursor_of(context, context.answer(ask_walkthrough))
    if canvas.width > 34:
        canvas = canvas.padded()
    room = canvas.height - 2
    rows = _shortened(cursor.walk.flow.rows, room)
    spacing = 2 if room >= 2 * len(rows) + 1 else 1
    top = max(0, (room - spacing * len(rows) - spacing + 1) // 2)
    canvas = canvas.part(y=top)
    _word(canvas.part(height=1), context, cursor)
    current = _current(cursor, rows)
    middle = current[0] if current else len(rows) - 1
    shown = window(len(rows), room, middle)
    name_width = clamp(max(glyphs.width(row.name) for row in rows) + 1, 8, min(MAX_NAME, canvas.width // 3))
    y = 1
    if spacing == 2:
        canvas.put(0, y, "│", palette.dim)
        y += 1
    for index in shown:
        _row(canvas.part(y=y, height=1), context, cursor, rows[index], name_width, is_current=index in current)
        if spacing == 2:
            canvas.put(0, y + 1, CONTINUED[rows[index].place], palette.dim)
        y += spacing
    is_at_loss = cursor.path[:1] == stepping.last(cursor.walk) and not current
    _probabilities(canvas.part(y=y, height=1), context, cursor, is_current=is_at_loss)
    legends = with_unseen(canvas, context, _legends(canvas, cursor, rows))
    return Captions(_top_captions(canvas, context, cursor, shown, len(rows)), legends)


def _shortened(rows: list[FlowRow], room: int) -> list[FlowRow]:
    """Drop the last row of each branch if the rows do not all fit. The row after it still shows the sum."""
    if len(rows) <= room:
        return rows
    following = [*rows[1:], None]
    return [
        row
        for row, after in zip(rows, following)
        if not (after and after.place is Place.JOIN and row.place is Place.BRANCH and not row.is_attention)
    ]


def _current(cursor: Cursor, rows: list[FlowRow]) -> list[int]:
    at_cursor = cursor.rows_among(rows)
    return [i for i, row in enumerate(rows) if any(row is other for other in at_cursor)]


def _word(canvas: Canvas, context: ViewContext, cursor: Cursor) -> None:
    palette = canvas.palette
    numbers = cursor.walk.numbers
    letters = [context.corpus.tokenizer.label(token) for token in numbers.tokens[:-1]]
    canvas.put(0, 0, letters[numbers.position], palette.key)
    x = canvas.put(SPINE_WIDTH, 0, "of ", palette.dim)
    letters = [letter if i == numbers.position else spaced(letter) for i, letter in enumerate(letters)]
    pitch = max(map(glyphs.width, letters))
    shown = window(len(letters), (canvas.width - x - 4) // pitch, numbers.position)
    if shown.start:
        x = canvas.put(x, 0, "…", palette.dim)
    for position in shown:
        if position == numbers.position:
            end = canvas.put(x, 0, f"[{letters[position]}]", palette.key)
        else:
            end = canvas.put(x, 0, letters[position], palette.strong if position < numbers.position else palette.dim)
        on_click(canvas.part(x, 0, end - x), choose_letter(position))
        x = end
    if shown.stop < len(letters):
        canvas.put(x, 0, "…", palette.dim)


def _row(canvas: Canvas, context: ViewContext, cursor: Cursor, row: FlowRow, name_width: int, is_current: bool) -> None:
    palette = canvas.palette
    is_off = row.switch in letter_of(context).off
    canvas.put(0, 0, LINES[row.place], palette.dim)
    if is_current:
        canvas.put(SPINE_WIDTH - 1, 0, "▸", palette.key)
    style = palette.strong if row.place is Place.FORK else palette.text
    name = glyphs.shorten(row.name, name_width - 1)
    canvas.put(SPINE_WIDTH, 0, name, palette.chosen if is_current else style)
    on_click(canvas, keys.go_to(row.path))
    cells = canvas.part(x=SPINE_WIDTH + name_width)
    if is_off and (row.is_attention or row.place is Place.FORK):
        cells.put(0, 0, "switched off", palette.bad)
    elif row.nodes is None:
        cells.put(0, 0, row.layer, palette.dim)
    elif row.head:
        _head(cells, cursor, row.head.sight)
    else:
        draw_vector(cells, cursor.numbers(row.nodes))


def _head(canvas: Canvas, cursor: Cursor, sight: Sight) -> None:
    """Draw a head's shares, or their gradients, each in the place of its letter."""
    size = cursor.walk.numbers.position + 1
    nodes = sight.nodes_until(size)
    numbers, is_visible = sight.grid(cursor.numbers(nodes), size)
    if cursor.is_backwards:  # Two shares of one letter have the same gradient, so it must count once.
        counts = sight.grid(np.ones(len(nodes)), size).shares
        draw_share_gradients(canvas, numbers[-1] / counts[-1].clip(1), is_visible[-1])
    else:
        draw_shares(canvas, numbers[-1], is_visible[-1])


def _probabilities(canvas: Canvas, context: ViewContext, cursor: Cursor, is_current: bool) -> None:
    palette = canvas.palette
    probabilities = np.nan_to_num(cursor.walk.numbers.probabilities)
    canvas.put(0, 0, "▲" if cursor.is_backwards else "▼", palette.dim)
    on_click(canvas, keys.go_to(stepping.last(cursor.walk)))
    if is_current:
        canvas.put(SPINE_WIDTH - 1, 0, "▸", palette.key)
    x = canvas.put(SPINE_WIDTH, 0, "next", palette.chosen if is_current else palette.text) + 1
    for token in np.argsort(-probabilities, kind="stable")[: canvas.width].tolist():
        label = context.corpus.tokenizer.label(token)
        share = f" {probabilities[token]:.0%}"
        if x + 1 + glyphs.width(label + share) > canvas.width:
            break
        x = canvas.line(x + 1, 0, (label, palette.strong), (share, palette.accent)) + 1


def _top_captions(canvas: Canvas, context: ViewContext, cursor: Cursor, shown: range, count: int) -> list[list[Span]]:
    palette = canvas.palette
    if problems := why_unreadable(context, context.state(WordState).word or ""):
        return [[(problem, palette.bad)] for problem in problems]
    what = ("gradients", palette.secondary) if cursor.is_backwards else ("values", palette.dim)
    if len(shown) < count:
        return [[what, (f" · {shown.start + 1}–{shown.stop} of {count}", palette.dim)], [what]]
    return [[what]]


def _legends(canvas: Canvas, cursor: Cursor, rows: list[FlowRow]) -> list[list[Span]]:
    palette = canvas.palette
    signed = heat.legend(canvas, "-", palette.signed, "+")
    own_scale = " each row on its own scale", palette.dim
    if cursor.is_backwards or not any(row.is_attention for row in rows):
        return [[*signed, own_scale], signed]
    shares = heat.legend(canvas, "0", palette.heat, "1")
    heads = [("  heads ", palette.dim), *shares]
    return [[*signed, own_scale, *heads], [*signed, *heads], [*signed, ("  ", palette.dim), *shares], signed]


FLOW = Pane(
    "Flow",
    "The whole model, from the letter at the top to the probabilities of the next one. The spine is the residual "
    "stream: each block branches off it, and adds its result back. Beside each name is its vector, a cell for each "
    "number; beside a head, how it shares its attention among the letters so far. It is found in the model's code, so "
    "an edit changes it.",
    draw,
    questions=[ask_walkthrough],
)
