"""The lower part of the Word pane, for lists and prose alike: the heads, and what switching them off costs."""

from .... import glyphs
from ....charts import attention
from ....charts.canvas import Canvas, Span, clamp, window
from ....probes.facts import percent
from ....probes.forward import held_out
from ....training.history import Evaluation
from ...core.context import ViewContext
from ...core.questions import Question, question
from ...core.view import Captions, on_click
from ...widgets.heads import is_absolute, with_unseen
from .keys import SWITCH_HEAD, switch_head
from .state import PromptState, heads_off

LABELS = 13  # columns, left of the letters
MAX_SURPRISE = 6.0


def ask_with_all_heads(context: ViewContext) -> Question[Evaluation] | None:
    return question(held_out).with_max_age(1.0).slow() if context.corpus.held_out.size else None


def ask_with_heads_off(context: ViewContext) -> Question[Evaluation] | None:
    off = heads_off(context)
    return question(held_out, off).with_max_age(1.0).slow() if off and context.corpus.held_out.size else None


QUESTIONS = (ask_with_all_heads, ask_with_heads_off)


def draw_switches(canvas: Canvas, context: ViewContext) -> dict[int, Canvas]:
    """Draw each head's name and switch. Return the room for the attention of each head that is on, by its index."""
    palette = canvas.palette
    heads = context.heads
    cursor = context.state(PromptState).head % len(heads)
    height = clamp(canvas.height // len(heads), 1, 3)
    rooms = {}
    for y, index in enumerate(window(len(heads), canvas.height // height, cursor)):
        row = canvas.part(y=y * height, height=height)
        on_click(row, switch_head(index))
        name = glyphs.shorten(heads[index].name, LABELS - 5)
        x = row.put(1, 0, name, palette.chosen if index == cursor else palette.text)
        if heads[index].output in heads_off(context):
            row.put(x, 0, " off", palette.bad)
        else:
            row.put(x, 0, " on", palette.dim)
            rooms[index] = row.part(LABELS)
    return rooms


def held_out_figures(canvas: Canvas, context: ViewContext) -> list[Span]:
    """Return the held-out figures with all heads on and, if any is off, also with the heads as they are."""
    palette = canvas.palette
    if not context.corpus.held_out.size:
        return [("nothing is held out to evaluate", palette.dim)]
    evaluations = [context.answer_if_ready(ask_with_all_heads)]
    if heads_off(context):
        evaluations.append(context.answer_if_ready(ask_with_heads_off))
    losses = " → ".join(f"{evaluation.loss:.3f}" if evaluation else "…" for evaluation in evaluations)
    spans = [("held-out ", palette.dim), (losses, palette.secondary)]
    if context.corpus.task:
        accuracies = " → ".join(percent(evaluation.accuracy) if evaluation else "…" for evaluation in evaluations)
        spans = [("right ", palette.dim), (f"{accuracies}  ", palette.good), *spans]
    return spans


def captions(canvas: Canvas, context: ViewContext, *short_legends: list[Span]) -> Captions:
    """Return the pane's captions. Where the whole legend does not fit, `short_legends` are tried first."""
    dim = canvas.palette.dim
    legend = attention.legend(canvas, is_absolute(context))
    surprise = f" · surprise: 0 to {MAX_SURPRISE:g}", dim
    legends = with_unseen(canvas, context, [[*legend, surprise], *short_legends, legend])
    return Captions([[(f"{SWITCH_HEAD.label} switches a head", dim)]], legends)
