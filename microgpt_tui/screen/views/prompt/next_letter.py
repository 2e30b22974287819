"""The probabilities of the next letter, and the draw that picks one."""

from functools import partial

import numpy as np
from rich.style import Style

from .... import glyphs
from ....arrays import Floats
from ....charts import bars
from ....charts.canvas import Canvas, Span
from ....data.tokenizer import Tokenizer
from ....probes.forward import NextLetter
from ...core.context import ViewContext
from ...core.view import Captions, Pane, Picture
from .keys import TAKE_DRAW
from .large import draw_odds
from .prefix import Prefix, ask_next_letter, prefix_of

ODDS_LEGEND = "the chance that it gives each next letter"
LABELS = 3  # columns
TITLE = 21  # columns that the title and the word "after" take


def draw(canvas: Canvas, context: ViewContext) -> Captions:
    palette = canvas.palette
    tokenizer = context.corpus.tokenizer
    answer = context.answer(ask_next_letter)
    prefix = prefix_of(context)
    canvas = canvas.padded()
    likeliest = np.argsort(-answer.raw, kind="stable")[: max(0, canvas.height - 4)].tolist()
    for y, token in enumerate(likeliest, start=1):
        canvas.put(0, y, tokenizer.label(token), palette.chosen if token == answer.token else palette.strong)
    half = (canvas.width - LABELS) // 2
    _column(canvas.part(LABELS), half, "the model", answer.raw[likeliest], palette.dim)
    _column(canvas.part(LABELS + half), half, "as sampled", answer.shaped[likeliest], palette.accent)
    _strip(canvas.part(y=canvas.height - 2), tokenizer, answer)
    return Captions([_after(canvas, tokenizer, prefix)], _verdicts(canvas, tokenizer, prefix, answer))


def _column(canvas: Canvas, width: int, title: str, shares: Floats, style: Style) -> None:
    canvas.put(0, 0, title, canvas.palette.dim)
    for y, share in enumerate(np.nan_to_num(shares).tolist(), start=1):
        canvas.line(0, y, (_percentage(share) + " ", canvas.palette.text), (bars.bar(share, width - 6), style))


def _percentage(share: float) -> str:
    if share == 0:
        return "  – "
    return " <1%" if share < 0.005 else f"{share:4.0%}"


def _after(canvas: Canvas, tokenizer: Tokenizer, prefix: Prefix) -> list[Span]:
    text = tokenizer.label(tokenizer.boundary) + glyphs.legible(prefix.until_chosen)
    shown = glyphs.shorten(text, max(3, canvas.width - TITLE), keep_end=True)
    return [("after ", canvas.palette.dim), (shown, canvas.palette.key)]


def _verdicts(canvas: Canvas, tokenizer: Tokenizer, prefix: Prefix, answer: NextLetter) -> list[list[Span]]:
    """Return the ways to say where the draw falls and what taking it would do, the longest first."""
    palette = canvas.palette
    outcome = "the end" if answer.token == len(tokenizer.alphabet) else tokenizer.label(answer.token)
    verdict = [(f"draw {answer.draw:.2f} falls on ", palette.dim), (outcome, palette.key)]
    takes_it = f"{TAKE_DRAW.label} takes it"
    if prefix.is_full:
        hints = ["the context is full"]
    elif prefix.position < len(prefix.letters):
        hints = [f"{takes_it}, and drops the later letters", takes_it]
    else:
        hints = [takes_it]
    hinted = [[*verdict, (f" · {hint}", palette.dim)] for hint in hints]
    return [*hinted, verdict]


def _strip(canvas: Canvas, tokenizer: Tokenizer, answer: NextLetter) -> None:
    """Draw the probabilities end to end from 0 to 1, and mark the place of the draw."""
    palette = canvas.palette
    running_sums = np.concatenate([[0], np.cumsum(np.nan_to_num(answer.shaped))])
    edges = (running_sums * canvas.width).round().astype(int)
    for token in np.flatnonzero(np.diff(edges)).tolist():
        label = tokenizer.label(token)
        spare = edges[token + 1] - edges[token] - glyphs.width(label)
        text = label + "─" * spare if spare >= 0 else "|"
        canvas.put(edges[token], 0, text, palette.chosen if token == answer.token else palette.dim)
    bars.axis(canvas.part(y=1), "0", "", "1")
    canvas.put(int(answer.draw * canvas.width), 1, "▲", palette.key)


NEXT_LETTER = Pane(
    "Next letter",
    "The model's probabilities for the letter after the chosen one, and the same after temperature, top-k and top-p. "
    "Laid end to end they reach from 0 to 1, and a random draw picks the letter it falls on.",
    draw,
    questions=[ask_next_letter],
    large=Picture(partial(draw_odds, legend=f"{ODDS_LEGEND}; {glyphs.BOUNDARY} is the end"), [ask_next_letter]),
    large_prose=Picture(partial(draw_odds, legend=ODDS_LEGEND), [ask_next_letter]),
)
