"""One weight matrix as a heat map."""

from functools import partial
from math import ceil

from .... import glyphs
from ....arrays import Floats
from ....charts import heat
from ....charts.canvas import Canvas, clamp, window
from ....model.recording.labels import TOKEN_TABLES
from ...core.context import ViewContext
from ...core.view import Captions, Pane, Picture
from ...widgets import glossary
from .keys import put_cursor
from .state import Cursor, Mode, WeightsState, ask_matrix, cursor

LABELS = 4  # columns


def draw(canvas: Canvas, context: ViewContext, marks_cursor: bool = True) -> Captions:
    palette = canvas.palette
    answer = context.answer(ask_matrix)
    at = cursor(context, answer.name)
    mode = context.state(WeightsState).mode
    limit = heat.round_limit(mode.of(answer))
    is_all_in_sight = _heat_map(canvas, context, at, mode.of(answer), limit, marks_cursor)

    name = at.name, palette.strong
    meaning = {
        Mode.VALUES: "values",
        Mode.GRADIENTS: f"gradients, {context.step} → {context.step + 1}",
        Mode.CHANGES: "change since the start",
    }[mode]
    ways = [meaning, mode.value]
    if not is_all_in_sight:
        ways.insert(0, f"{meaning} · scrolls")
    legend = heat.legend(canvas, f"-{limit:g}", palette.signed, f"{limit:g}")
    sized = [name, (f" {at.rows}×{at.columns}", palette.dim)]
    if frozen := _frozen_part(context, at.name):
        sized.append((f" · {frozen}", palette.text))
    top = [sized, [name]]
    if purpose := glossary.meaning_of(at.name):
        top.insert(0, [*sized, (f" · {purpose}", palette.dim)])
    return Captions(top=top, bottom=[[*legend, (f" · {way}", palette.text)] for way in ways])


def _frozen_part(context: ViewContext, name: str) -> str:
    """Say how much of a matrix is frozen, or nothing if all of it is trained."""
    if context.setup.frozen is None:
        return ""
    frozen = context.setup.layout.matrix(context.setup.frozen.astype(float), name)
    return "frozen" if frozen.all() else "frozen, but for new letters" if frozen.any() else ""


def _heat_map(
    canvas: Canvas, context: ViewContext, at: Cursor, numbers: Floats, limit: float, marks_cursor: bool
) -> bool:
    """Draw the part of the matrix around the cursor, and return whether that is all of it."""
    palette = canvas.palette
    room_across = canvas.width - LABELS
    room_down = canvas.height - 1
    width = clamp(room_across // at.columns, 1, 8)
    height = clamp(room_down // at.rows, 1, (width + 1) // 2)
    rows = window(at.rows, room_down // height, at.row)
    columns = window(at.columns, room_across // width, at.column)
    left = LABELS + (room_across - len(columns) * width) // 2
    top = 1 + (room_down - len(rows) * height) // 2
    grid = canvas.part(left, top, len(columns) * width, len(rows) * height)
    shown = numbers[rows.start : rows.stop, columns.start : columns.stop]
    levels = heat.levels(heat.signed_shares(shown, limit), palette.signed)

    columns_per_label = ceil((len(str(at.columns)) + 1) / width)
    for x in range(0, len(columns), columns_per_label):
        label = str(columns[x])
        if x * width + len(label) <= grid.width:
            canvas.put(left + x * width, top - 1, label, palette.dim)
    for y, row in enumerate(rows):
        label = _row_label(context, at, row)
        style = palette.key if row == at.row else palette.dim
        canvas.put(left - 1 - glyphs.width(label), top + y * height, label, style)
        heat.row(grid, 0, y * height, levels[y].tolist(), palette.signed, width, height)
    if marks_cursor and at.row in rows and at.column in columns:
        x = at.column - columns.start
        y = at.row - rows.start
        _, style = palette.signed[levels[y, x]]
        grid.put(x * width, y * height, "X" if width == 1 else f"[{' ' * (width - 2)}]", style)
    grid.on_press(lambda x, y: put_cursor(rows[y // height], columns[x // width]))
    return bool(shown.shape == numbers.shape)


def _row_label(context: ViewContext, at: Cursor, row: int) -> str:
    tokenizer = context.corpus.tokenizer
    is_by_token = at.name in TOKEN_TABLES and at.rows == tokenizer.size
    return tokenizer.label(row) if is_by_token else str(row)


MATRIX = Pane(
    "Matrix",
    "One weight matrix, a cell for each weight: its values, the gradients of the next update, or the change since "
    "step 0.",
    draw,
    questions=[ask_matrix],
    large=Picture(partial(draw, marks_cursor=False), [ask_matrix]),
)
