"""The probabilities of the next letter, and the draw that picks one."""

import numpy as np

from ... import glyphs
from ...charts import bars
from ...charts.canvas import Canvas, Span
from ...probes.reading import NextLetter, next_letter
from ..prober import Question
from ..scene import Scene
from .pane import Captions, Pane

LABELS = 3  # columns
TITLE = 21  # columns that the title and the word "after" take


def ask(scene: Scene, *_: int) -> list[Question]:
    controls = scene.controls
    return [Question(next_letter, (scene.context, controls.sampling_options, controls.redraws, controls.off))]


def draw(canvas: Canvas, scene: Scene, answer: NextLetter) -> Captions:
    palette = canvas.palette
    tokenizer = scene.corpus.tokenizer
    canvas = canvas.padded()
    likeliest = np.argsort(-answer.raw, kind="stable")[: max(0, canvas.height - 4)].tolist()
    for y, token in enumerate(likeliest, start=1):
        canvas.put(0, y, tokenizer.label(token), palette.chosen if token == answer.token else palette.strong)
    half = (canvas.width - LABELS) // 2
    sides = {
        "the model": (LABELS, answer.raw, palette.dim),
        "as sampled": (LABELS + half, answer.shaped, palette.accent),
    }
    for title, (x, odds, style) in sides.items():
        canvas.put(x, 0, title, palette.dim)
        for y, share in enumerate(np.nan_to_num(odds[likeliest]).tolist(), start=1):
            figure = "  – " if share == 0 else " <1%" if share < 0.005 else f"{share:4.0%}"
            canvas.line(x, y, (figure + " ", palette.text), (bars.bar(share, half - 6), style))
    _strip(canvas.part(y=canvas.height - 2), scene, answer)
    return Captions([_after(canvas, scene)], _verdicts(canvas, scene, answer))


def _after(canvas: Canvas, scene: Scene) -> list[Span]:
    context = glyphs.BOUNDARY + glyphs.visible(scene.context)
    shown = glyphs.shorten(context, max(3, canvas.width - TITLE), keep_end=True)
    return [("after ", canvas.palette.dim), (shown, canvas.palette.key)]


def _verdicts(canvas: Canvas, scene: Scene, answer: NextLetter) -> list[list[Span]]:
    """Where the draw falls and what `d` would do, at length and in short."""
    palette = canvas.palette
    tokenizer = scene.corpus.tokenizer
    outcome = "the end" if answer.token == tokenizer.boundary else tokenizer.label(answer.token)
    verdict = [(f"draw {answer.draw:.2f} falls on ", palette.dim), (outcome, palette.key)]
    if scene.context_is_full:
        hints = ["the context is full"]
    elif scene.position < len(scene.letters):
        hints = ["d takes it, and drops the later letters", "d takes it"]
    else:
        hints = ["d takes it"]
    hinted = [[*verdict, (f" · {hint}", palette.dim)] for hint in hints]
    return [*hinted, verdict]


def _strip(canvas: Canvas, scene: Scene, answer: NextLetter) -> None:
    """The probabilities end to end from 0 to 1, and the place of the draw."""
    palette = canvas.palette
    width = canvas.width
    edges = (np.concatenate([[0], np.cumsum(np.nan_to_num(answer.shaped))]) * width).round().astype(int)
    for token in np.flatnonzero(np.diff(edges)).tolist():
        label = scene.corpus.tokenizer.label(token)
        size = edges[token + 1] - edges[token]
        text = label + "─" * (size - glyphs.width(label)) if size >= glyphs.width(label) else "|"
        canvas.put(edges[token], 0, text, palette.chosen if token == answer.token else palette.dim)
    bars.axis(canvas.part(y=1), "0", "", "1")
    canvas.put(int(answer.draw * width), 1, "▲", palette.key)


NEXT = Pane(
    "Next letter",
    "The model's probabilities for the letter after the chosen one, and the same after temperature, top-k and top-p. "
    "Laid end to end they reach from 0 to 1, and a random draw picks the letter it falls on.",
    draw,
    ask,
)
