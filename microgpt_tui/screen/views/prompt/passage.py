"""A typed passage of prose, coloured by the surprise at each letter."""

from rich.style import Style

from ....arrays import Floats
from ....charts import heat
from ....charts import passage as layout
from ....charts.canvas import Canvas, window
from ....glyphs import width
from ....probes.passages import surprises
from ...core.context import ViewContext
from ...core.questions import Question, question
from .keys import choose_letter
from .state import heads_off, prefix_of

MAX_SURPRISE = 6.0


def ask_surprises(context: ViewContext) -> Question[Floats] | None:
    letters = prefix_of(context).letters
    return question(surprises, letters, heads_off(context)) if context.corpus.is_prose and letters else None


def draw_passage(canvas: Canvas, context: ViewContext) -> int:
    """Returns the rows taken."""
    palette = canvas.palette
    prefix = prefix_of(context)
    text = prefix.letters
    losses = context.answer_if_ready(ask_surprises)
    if not text or losses is None:
        canvas.put(0, 0, "Type or paste a passage.", palette.dim)
        return 1
    levels = heat.levels(heat.rounded(losses) / MAX_SURPRISE, palette.heat).tolist()
    levels += [0] * (len(text) - len(levels))  # the answer may be a key behind
    chosen = prefix.position - 1
    has_colours = palette.heat[0][0] == " "
    spacing = 1 if has_colours else 2  # shades need a row of their own
    rows = layout.rows_of(text, canvas.width, mark_breaks=True)
    cursor = next((i for i, row in enumerate(rows) if chosen in row), 0)
    in_sight = [rows[i] for i in window(len(rows), max(1, canvas.height // spacing), cursor)]

    def style_of(i: int) -> Style:
        style = palette.heat[levels[i]][1] if has_colours else palette.text
        return style + Style(underline=True, bold=True) if i == chosen else style

    for y, row in enumerate(in_sight):
        line = canvas.part(y=y * spacing, height=spacing)
        layout.draw_rows(line, text, [row], style_of, mark_breaks=True)
        under = [i for i in row for _ in range(width(layout.shown(text[i], mark_breaks=True)))]
        if not has_colours:
            heat.row(line, 0, 1, [levels[i] for i in under], palette.heat, width=1)
        _choose_on_press(line, under)
    return len(in_sight) * spacing


def _choose_on_press(canvas: Canvas, letters: list[int]) -> None:
    canvas.part(width=len(letters)).on_press(lambda x, _: choose_letter(letters[x] + 1))
