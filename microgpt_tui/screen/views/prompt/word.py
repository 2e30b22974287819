"""The typed prefix: the surprise at each letter, and the heads that read it."""

from ....charts import attention, heat
from ....charts.canvas import Canvas, clamp, window
from ....model.recording.labels import NO_HEADS
from ....probes.forward import ForwardPass, forward_pass
from ...core.context import ViewContext
from ...core.questions import Question, question
from ...core.view import Captions, Pane, Picture, draw_absence, on_click
from ...widgets.heads import is_absolute
from . import head_switches, passage
from .head_switches import LABELS, MAX_SURPRISE
from .keys import choose_letter
from .prefix import prefix_of
from .state import heads_off


def ask_forward(context: ViewContext) -> Question[ForwardPass]:
    return question(forward_pass, prefix_of(context).typed, heads_off(context))


def draw(canvas: Canvas, context: ViewContext) -> Captions:
    forward = context.answer(ask_forward)
    size = len(forward.labels)
    room = canvas.width - LABELS
    position = min(prefix_of(context).position, size - 1)
    width = clamp(room // size, 2, 10)
    letters = window(size, room // width, position)
    _letters(canvas.part(height=2), forward, letters, position, width)
    canvas.line(1, canvas.height - 1, *head_switches.held_out_figures(canvas, context))
    below = canvas.part(y=2, height=canvas.height - 3)
    if not context.heads:
        draw_absence(below, NO_HEADS)
        return Captions()
    if canvas.height > 7:
        below.put(1, 0, f"where {forward.labels[position]} looks", canvas.palette.dim)
        below = below.part(y=1)
    absolute = is_absolute(context)
    for index, cells in head_switches.draw_switches(below, context).items():
        seen = slice(letters.start, position + 1)
        values = attention.cell_values(forward.grid(index), absolute)
        levels = attention.cell_levels(values[position, seen], absolute, canvas.palette.heat)
        heat.row(cells, 0, 0, levels.tolist(), canvas.palette.heat, width, cells.height)
        attention.mark_unseen(cells, forward.is_visible[index, position, seen], width)
    return head_switches.captions(canvas, context)


def _letters(canvas: Canvas, forward: ForwardPass, letters: range, position: int, width: int) -> None:
    palette = canvas.palette
    surprises = heat.rounded(forward.losses)
    levels = heat.levels(surprises / MAX_SURPRISE, palette.heat)
    canvas.put(1, 1, f"surprise 0–{MAX_SURPRISE:g}", palette.dim)
    for i in letters:
        cell = canvas.part(LABELS + (i - letters.start) * width, 0, width)
        cell.centre(0, forward.labels[i], palette.chosen if i == position else palette.strong)
        on_click(cell, choose_letter(i))
        if i == 0:  # The opening boundary is not predicted, so it has no surprise.
            continue
        heat.row(cell, 0, 1, [levels[i - 1]], palette.heat, width)
        if width > 3:
            _, style = palette.heat[levels[i - 1]]
            cell.centre(1, heat.label(surprises[i - 1]), style)


WORD = Pane(
    "Word",
    "How surprised the model was by each letter of the prefix, and where each head looks from the chosen letter. "
    "Switch a head off to see what the held-out loss and the samples owe to it.",
    draw,
    questions=[ask_forward, *head_switches.QUESTIONS],
    prose=Picture(passage.draw, [passage.ask_forward, passage.ask_surprises, *head_switches.QUESTIONS]),
)
