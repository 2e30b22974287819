"""The Why pane, which shows what each part of the model adds to a letter's logit."""

import numpy as np

from .... import glyphs
from ....charts import bars
from ....charts.canvas import Canvas, Span, clamp
from ....probes.attribution import Attribution, Part, Share
from ...core.context import ViewContext
from ...core.view import Captions, Pane, draw_absence, on_click
from ...widgets.word import letter_of, spelled
from . import keys
from .state import ask_attribution

FIGURE_WIDTH = 7
MAX_BAR = 30


def draw(canvas: Canvas, context: ViewContext) -> Captions:
    palette = canvas.palette
    canvas.report(keys.WhyIsShown())
    answer = context.answer(ask_attribution)
    canvas = canvas.padded()
    _candidates(canvas.part(height=1), context, answer)
    body = canvas.part(y=2 if canvas.height > len(answer.shares) + 2 else 1)
    after = [("after ", palette.dim), *spelled(canvas, context, max(8, canvas.width - 24))[:2]]
    if not answer.shares:
        why = f"In this model a logit is not a sum of what its parts add: it passes through {answer.obstacle}."
        draw_absence(body, why)
        return Captions([after])
    _shares(body, context, answer)
    return Captions([after], _legends(canvas, context, answer))


def _candidates(canvas: Canvas, context: ViewContext, answer: Attribution) -> None:
    """Draw a row of letters in the order of their probabilities, scrolled so that the chosen one is in sight."""
    palette = canvas.palette
    probabilities = np.nan_to_num(answer.probabilities)
    ranking = np.argsort(-probabilities, kind="stable").tolist()
    room = max(1, (canvas.width + 1) // 8)
    first = max(0, ranking.index(answer.token) - room + 1)
    x = 0
    for token in ranking[first : first + room]:
        text = f"{context.corpus.tokenizer.label(token)} {_percent(probabilities[token])}"
        end = canvas.put(
            x,
            0,
            f"[{text}]" if token == answer.token else f" {text} ",
            palette.key if token == answer.token else palette.dim,
        )
        on_click(canvas.part(x, 0, end - x), keys.explain(token))
        x = end


def _percent(share: float) -> str:
    return "<1%" if share < 0.005 else f"{share:.0%}"


def _shares(canvas: Canvas, context: ViewContext, answer: Attribution) -> None:
    palette = canvas.palette
    off = letter_of(context).off
    shares = _fitted(answer.shares, canvas.height - 1, keep=off)
    spacing = 2 if canvas.height >= 2 * len(shares) + 1 else 1
    name_width = max(len("= logit"), *(glyphs.width(share.part.name) for share in shares))
    largest = max(abs(np.nan_to_num(share.amount)) for share in [*shares, Share(Part("", ""), answer.logit)]) or 1
    for i, (part, amount) in enumerate(shares):
        row = canvas.part(y=i * spacing, height=1)
        row.put(0, 0, part.name, palette.text)
        if part.label in context.setup.recording.switches:
            on_click(row, keys.switch(part.label))
        if part.label in off:
            row.put(name_width, 0, "off".rjust(FIGURE_WIDTH), palette.bad)
        else:
            _amount(row.part(x=name_width), amount, largest)
    total = canvas.part(y=len(shares) * spacing, height=1)
    total.put(0, 0, "= logit", palette.strong)
    _amount(total.part(x=name_width), answer.logit, largest)


def _fitted(shares: list[Share], room: int, keep: frozenset[str]) -> list[Share]:
    """Return all the shares if they fit. Otherwise return the largest, in their order, and the sum of the others."""
    if len(shares) <= room:
        return shares
    by_size = sorted(shares, key=lambda share: (share.part.label not in keep, -abs(share.amount)))
    kept = by_size[: max(0, room - 1)]
    rest = by_size[len(kept) :]
    others = Share(Part(f"{len(rest)} others", ""), sum(share.amount for share in rest))
    return [*(share for share in shares if share in kept), others]


def _amount(canvas: Canvas, amount: float, largest: float) -> None:
    """Draw the figure, and a bar to the left or the right of a line."""
    palette = canvas.palette
    style = palette.secondary if amount >= 0 else palette.accent
    figure = f"{amount:+z.2f}" if abs(amount) < 100 else f"{amount:+.0e}"
    x = canvas.put(0, 0, figure.rjust(FIGURE_WIDTH), style) + 1
    half = clamp((canvas.width - x - 1) // 2, 0, MAX_BAR)
    share = abs(float(np.nan_to_num(amount))) / largest
    canvas.put(x + half, 0, "│", palette.faint)
    if amount >= 0:
        canvas.put(x + half + 1, 0, bars.bar(share, half), style)
    else:
        bar = bars.leftward_bar(share, half)
        canvas.put(x + half - len(bar), 0, bar, style)


def _legends(canvas: Canvas, context: ViewContext, answer: Attribution) -> list[list[Span]]:
    palette = canvas.palette
    label = context.corpus.tokenizer.label(answer.token), palette.key
    if letter_of(context).off:
        change = f" {answer.probability_with_all_on:.0%} → {answer.probabilities[answer.token]:.0%}", palette.accent
        return [[label, change, (" with those parts off", palette.dim)], [label, change]]
    return [
        [("what each part adds to the score of ", palette.dim), label],
        [("adds to the score of ", palette.dim), label],
    ]


WHY = Pane(
    "Why",
    "Why that letter? The embedding, each head and each MLP add something to the stream, so each adds something to a "
    "letter's logit, and these sum to it exactly. This is each part's direct effect; switch one off to see all that "
    "depends on it. Only differences between letters' logits matter to the probabilities.",
    draw,
    questions=[ask_attribution],
    shortcuts=[keys.NEXT_CANDIDATE, keys.PREVIOUS_CANDIDATE, keys.TYPE_CANDIDATE],
)
