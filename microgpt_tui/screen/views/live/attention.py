"""The Attention pane, which shows where each letter of a word looks."""

from functools import partial

from ....charts.canvas import Canvas
from ....probes.forward import ForwardPass, forward_pass, training_pass
from ...core.context import ViewContext
from ...core.navigation import Navigation
from ...core.questions import Question, question
from ...core.view import Captions, Pane, Picture
from ...widgets import head_grids, head_rows, heads


def follows_training(context: ViewContext) -> bool:
    """Tell whether the pane shows the document being trained on, and not a pinned word."""
    is_typing = context.state(Navigation).typing is heads.WORD_FIELD
    return context.state(heads.AttentionState).word == "" and not is_typing


def ask(context: ViewContext) -> Question[ForwardPass]:
    if follows_training(context):
        return question(training_pass).with_max_age(0.5)
    return question(forward_pass, heads.pinned_word(context))


def draw(canvas: Canvas, context: ViewContext, draw_heads: heads.DrawHeads = head_grids.draw) -> Captions:
    captions = draw_heads(canvas, context, context.answer(ask))
    if follows_training(context):
        dim = canvas.palette.dim
        return captions._replace(top=[[("following the training data", dim)], [("following", dim)]])
    return captions


ATTENTION = Pane(
    "Attention",
    "Each head lets a letter look back at itself and the letters before it (· starts a word). A row shows where that "
    "letter looks, and the legend how strongly, compared with looking at all of them evenly: 2× is twice an even "
    f"share. The key {heads.SCALE.label} switches to plain shares, in percent. On names the heads matter little; "
    "try --data reverse to see them work. On prose each head is one row, for the marked letter, "
    f"and {heads.ONE_HEAD.label} shows a head's whole grid.",
    draw,
    questions=[ask],
    shortcuts=[heads.SCALE, heads.ONE_HEAD],
    large=Picture(partial(draw, draw_heads=head_grids.draw_large), [ask]),
    prose=Picture(partial(draw, draw_heads=head_rows.draw), [ask]),
    large_prose=Picture(partial(draw, draw_heads=head_rows.draw_large), [ask]),
)
