"""The Code pane on a slide: one line of the code, and what it computes as a bar for each number."""

import numpy as np

from .... import glyphs
from ....arrays import Floats
from ....charts import bars, heat
from ....charts.canvas import Canvas, clamp, wrap
from ....model.lines.calls import RESULT, Variable
from ...core.context import ViewContext
from ...core.view import Captions
from ...widgets.word import spelled
from .state import Cursor, ask_walkthrough, cursor_of, letters_at

MAX_BAR = 8


def draw_line(canvas: Canvas, context: ViewContext) -> Captions:
    palette = canvas.palette
    cursor = cursor_of(context, context.answer(ask_walkthrough))
    canvas = canvas.padded()
    place = f"  in {cursor.call.function}, line {cursor.line.number}", palette.dim
    canvas.line(0, 0, ("reading ", palette.dim), *spelled(canvas, context, room=canvas.width // 2), place)
    code = cursor.walk.trace.source.text_of(cursor.line.number)
    rows = wrap(code, canvas.width - 2)[:3]
    for y, row in enumerate(rows, start=1):
        canvas.put(0, y, f" {row} ".ljust(canvas.width), palette.chosen)
    if not cursor.line.results:
        return Captions()
    result = cursor.line.results[0]
    numbers = heat.finite(cursor.numbers(result.nodes).ravel())
    _bars(canvas.part(y=len(rows) + 2), cursor, numbers, _labels(context, cursor, result))
    name = "its result" if result.name == RESULT else result.name
    what = "the gradient of each number" if cursor.is_backwards else "each number"
    return Captions(
        bottom=[[(f"a bar for {what} of {name}, {len(numbers)} in all", palette.dim)], [(name, palette.dim)]]
    )


def _labels(context: ViewContext, cursor: Cursor, result: Variable) -> list[str]:
    """Return the letter that each number of the result belongs to, or nothing if they do not belong to letters."""
    numbers = cursor.walk.numbers
    label = context.corpus.tokenizer.label
    if np.array_equal(result.nodes, numbers.logits):
        return [label(token) for token in range(len(numbers.logits))]
    if result.nodes.ndim == 1:
        return letters_at(context, cursor, cursor.walk.positions_of(cursor.line, result.name))
    return []


def _bars(canvas: Canvas, cursor: Cursor, numbers: Floats, labels: list[str]) -> None:
    palette = canvas.palette
    low = min(0.0, float(numbers.min()))
    high = max(0.0, float(numbers.max()))
    ends = [f"{high:.2g}", f"{low:.2g}"]
    margin = max(map(len, ends)) + 1
    pitch = clamp((canvas.width - margin) // len(numbers), max([1, *map(glyphs.width, labels)]), MAX_BAR)
    shown = numbers[: (canvas.width - margin) // pitch]
    left = max(0, (canvas.width - margin - len(shown) * pitch) // 2)
    plot = canvas.part(x=left + margin, height=canvas.height - bool(labels))
    zero = bars.signed_columns(plot, shown, low, high, pitch)
    for y, text in ((0, ends[0]), (plot.height - 1, ends[1]), (zero, "0")):
        canvas.put(left, y, text.rjust(margin - 1), palette.dim)
    largest = int(np.abs(shown).argmax()) if cursor.is_backwards else int(shown.argmax())
    for i, label in enumerate(labels[: len(shown)]):
        x = left + margin + i * pitch + max(0, pitch - 2) // 2
        canvas.put(x, plot.height, label, palette.chosen if i == largest else palette.strong)
