"""The Word pane on prose: the surprise at each letter of a passage, and the heads that read it."""

from rich.style import Style

from ....arrays import Floats
from ....charts import attention_rows, heat
from ....charts import passage as layout
from ....charts.canvas import Canvas, window
from ....glyphs import width
from ....model.recording.labels import NO_HEADS
from ....probes.forward import ForwardPass, last_window_pass
from ....probes.passages import surprises
from ...core.context import ViewContext
from ...core.questions import Question, question
from ...core.view import Captions, draw_absence
from ...widgets.heads import is_absolute
from . import head_switches
from .head_switches import LABELS, MAX_SURPRISE
from .keys import choose_letter
from .prefix import prefix_of
from .state import heads_off


def ask_forward(context: ViewContext) -> Question[ForwardPass]:
    return question(last_window_pass, prefix_of(context).until_chosen, heads_off(context))


def ask_surprises(context: ViewContext) -> Question[Floats] | None:
    letters = prefix_of(context).letters
    return question(surprises, letters, heads_off(context)) if letters else None


def draw(canvas: Canvas, context: ViewContext) -> Captions:
    palette = canvas.palette
    forward = context.answer(ask_forward)
    spare = canvas.height - 3 - min(len(context.heads), canvas.height // 2)
    top = _passage(canvas.padded().part(height=max(1, spare)), context)
    canvas.line(1, canvas.height - 1, *head_switches.held_out_figures(canvas, context))
    if not context.heads:
        draw_absence(canvas.part(y=top, height=canvas.height - top - 1), NO_HEADS)
        return Captions()
    top += 1 if canvas.height > 7 else 0
    position = len(forward.labels) - 1
    letters, cell_width = attention_rows.letters_in_sight(canvas.width - LABELS - 1, forward.labels, position)
    canvas.put(1, top, f"{forward.labels[position]} looks at", palette.dim)
    attention_rows.sentence(canvas.part(LABELS, top), forward.labels, letters, position, cell_width)
    below = canvas.part(y=top + 1, height=canvas.height - top - 2)
    seen = range(letters.start, position + 1)
    absolute = is_absolute(context)
    for index, cells in head_switches.draw_switches(below, context).items():
        attention_rows.head(cells, forward.grid(index), forward.labels, seen, cell_width, absolute)
    if not absolute:
        return head_switches.captions(canvas, context)
    both_scales = heat.legend(canvas, "surprise 0", palette.heat, f"{MAX_SURPRISE:g}, share 0–100%")
    return head_switches.captions(canvas, context, both_scales)


def _passage(canvas: Canvas, context: ViewContext) -> int:
    """Draw the passage, coloured by the surprise at each letter, and return the rows taken."""
    palette = canvas.palette
    prefix = prefix_of(context)
    text = prefix.letters
    losses = context.answer_if_ready(ask_surprises)
    if not text or losses is None:
        canvas.put(0, 0, "Type or paste a passage.", palette.dim)
        return 1
    levels = heat.levels(heat.rounded(losses) / MAX_SURPRISE, palette.heat).tolist()
    levels += [0] * (len(text) - len(levels))  # The answer may be one key press behind the text.
    chosen = prefix.position - 1
    has_colours = palette.heat[0][0] == " "
    spacing = 1 if has_colours else 2  # Shades need a row of their own.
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
