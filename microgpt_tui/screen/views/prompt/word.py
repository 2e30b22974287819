"""The typed prefix: the surprise at each letter, and the heads that read it."""

from .... import glyphs
from ....charts import attention, attention_rows, heat
from ....charts.canvas import Canvas, Span, clamp, window
from ....model.recording.labels import NO_HEADS
from ....probes.facts import percent
from ....probes.forward import ForwardPass, forward_pass, held_out, last_window_pass
from ....training.history import Evaluation
from ...core.context import ViewContext
from ...core.questions import Question, question
from ...core.view import Captions, Pane, draw_absence, on_click
from ...widgets.heads import is_absolute
from .keys import SWITCH_HEAD, choose_letter, switch_head
from .passage import MAX_SURPRISE, ask_surprises, draw_passage
from .state import PromptState, heads_off, prefix_of

LABELS = 13  # columns, left of the letters


def ask_forward(context: ViewContext) -> Question[ForwardPass]:
    if context.corpus.is_prose:
        return question(last_window_pass, prefix_of(context).until_chosen, heads_off(context))
    return question(forward_pass, prefix_of(context).typed, heads_off(context))


def ask_with_all_heads(context: ViewContext) -> Question[Evaluation] | None:
    return question(held_out).with_max_age(1.0).slow() if context.corpus.held_out.size else None


def ask_with_heads_off(context: ViewContext) -> Question[Evaluation] | None:
    off = heads_off(context)
    return question(held_out, off).with_max_age(1.0).slow() if off and context.corpus.held_out.size else None


def draw(canvas: Canvas, context: ViewContext) -> Captions:
    dim = canvas.palette.dim
    forward = context.answer(ask_forward)
    size = len(forward.labels)
    room = canvas.width - LABELS
    is_prose = context.corpus.is_prose
    if is_prose:
        position = size - 1
        letters, width = attention_rows.letters_in_sight(room - 1, forward.labels, position)
        spare = canvas.height - 3 - min(len(context.heads), canvas.height // 2)
        top = draw_passage(canvas.padded().part(height=max(1, spare)), context)
    else:
        position = min(prefix_of(context).position, size - 1)
        width = clamp(room // size, 2, 10)
        letters = window(size, room // width, position)
        _letters(canvas.part(height=2), forward, letters, position, width)
        top = 2
    canvas.line(1, canvas.height - 1, *_held_out(canvas, context))
    if not context.heads:
        draw_absence(canvas.part(y=top, height=canvas.height - top - 1), NO_HEADS)
        return Captions()
    if is_prose:
        top += 1 if canvas.height > 7 else 0
        canvas.put(1, top, f"{forward.labels[position]} looks at", dim)
        attention_rows.sentence(canvas.part(LABELS, top), forward.labels, letters, position, width)
        top += 1
    elif canvas.height > 7:
        canvas.put(1, top, f"where {forward.labels[position]} looks", dim)
        top += 1
    seen = range(letters.start, position + 1)
    _heads(canvas.part(y=top, height=canvas.height - top - 1), context, forward, seen, width)
    legend = attention.legend(canvas, is_absolute(context))
    surprise = f" · surprise: 0 to {MAX_SURPRISE:g}", dim
    bottom = [[*legend, surprise], legend]
    if is_prose and is_absolute(context):
        bottom.insert(1, heat.legend(canvas, "surprise 0", canvas.palette.heat, f"{MAX_SURPRISE:g}, share 0–100%"))
    return Captions([[(f"{SWITCH_HEAD.label} switches a head", dim)]], bottom)


def _letters(canvas: Canvas, forward: ForwardPass, letters: range, position: int, width: int) -> None:
    palette = canvas.palette
    surprises = heat.rounded(forward.losses)
    levels = heat.levels(surprises / MAX_SURPRISE, palette.heat)
    canvas.put(1, 1, f"surprise 0–{MAX_SURPRISE:g}", palette.dim)
    for i in letters:
        cell = canvas.part(LABELS + (i - letters.start) * width, 0, width)
        cell.centre(0, forward.labels[i], palette.chosen if i == position else palette.strong)
        on_click(cell, choose_letter(i))
        if i == 0:  # the boundary is no surprise
            continue
        heat.row(cell, 0, 1, [levels[i - 1]], palette.heat, width)
        if width > 3:
            _, style = palette.heat[levels[i - 1]]
            cell.centre(1, heat.label(surprises[i - 1]), style)


def _heads(canvas: Canvas, context: ViewContext, forward: ForwardPass, seen: range, width: int) -> None:
    """A row for each head: where the last of the letters `seen` looks."""
    palette = canvas.palette
    state = context.state(PromptState)
    heads = context.heads
    absolute = is_absolute(context)
    cursor = state.head % len(heads)
    height = clamp(canvas.height // len(heads), 1, 3)
    for y, index in enumerate(window(len(heads), canvas.height // height, cursor)):
        row = canvas.part(y=y * height, height=height)
        on_click(row, switch_head(index))
        x = row.put(
            1, 0, glyphs.shorten(heads[index].name, LABELS - 5), palette.chosen if index == cursor else palette.text
        )
        if heads[index].output in heads_off(context):
            row.put(x, 0, " off", palette.bad)
            continue
        row.put(x, 0, " on", palette.dim)
        if context.corpus.is_prose:
            attention_rows.head(row.part(LABELS), forward.attention[index], forward.labels, seen, width, absolute)
            continue
        values = attention.cell_values(forward.attention[index], absolute)
        levels = attention.cell_levels(values[seen.stop - 1, seen.start : seen.stop], absolute, palette.heat)
        heat.row(row, LABELS, 0, levels.tolist(), palette.heat, width, height)


def _held_out(canvas: Canvas, context: ViewContext) -> list[Span]:
    """With all heads on and, if any is off, as they are."""
    palette = canvas.palette
    if not context.corpus.held_out.size:
        return [("nothing is held out to test on", palette.dim)]
    evaluations = [context.answer_if_ready(ask_with_all_heads)]
    if heads_off(context):
        evaluations.append(context.answer_if_ready(ask_with_heads_off))
    losses = " → ".join(f"{evaluation.loss:.3f}" if evaluation else "…" for evaluation in evaluations)
    spans = [("held-out ", palette.dim), (losses, palette.secondary)]
    if context.corpus.task:
        accuracies = " → ".join(percent(evaluation.accuracy) if evaluation else "…" for evaluation in evaluations)
        spans = [("right ", palette.dim), (f"{accuracies}  ", palette.good), *spans]
    return spans


WORD = Pane(
    "Word",
    "How surprised the model was by each letter of the prefix, and where each head looks from the chosen letter. "
    "Switch a head off to see what the held-out loss and the samples owe to it.",
    draw,
    questions=[ask_forward, ask_surprises, ask_with_all_heads, ask_with_heads_off],
)
