"""The map of the letters' embeddings."""

import itertools
from collections.abc import Callable

import numpy as np

from ....charts.canvas import Canvas, Span, span_width
from ....model.recording.labels import EMBEDDING_TABLE, NO_EMBEDDINGS
from ....probes.embeddings import LetterMap, letter_map, vowels_of
from ...core.context import ViewContext
from ...core.questions import Absent, Question, question
from ...core.view import Captions, Pane, Picture

MAX_LETTERS = 150
CELLS_PER_LETTER = 14
WIDENING = 1.25  # The axes grow in steps of this factor.
NUDGES = sorted(itertools.product(range(-6, 7), range(-3, 4)), key=lambda by: abs(by[0]) + 2.1 * abs(by[1]))
"""The moves that a letter tries if its place is taken, the nearest first. A cell is about twice as tall as wide."""


def ask(context: ViewContext) -> Question[LetterMap] | None:
    return question(letter_map) if context.setup.recording.has_embeddings else None


def draw(canvas: Canvas, context: ViewContext) -> Captions:
    palette = canvas.palette
    vowels = vowels_of(context.corpus)
    return _map(canvas, context, lambda label: (label, palette.chosen if label in vowels else palette.strong))


def draw_large(canvas: Canvas, context: ViewContext) -> Captions:
    """Draw the vowels wide and the other letters dim, so that the vowels' cluster shows from the back row."""
    palette = canvas.palette
    vowels = vowels_of(context.corpus)
    plain = palette.dim if vowels else palette.strong
    return _map(canvas, context, lambda label: (f" {label} ", palette.chosen) if label in vowels else (label, plain))


def _map(canvas: Canvas, context: ViewContext, styled: Callable[[str], Span]) -> Captions:
    palette = canvas.palette
    tokenizer = context.corpus.tokenizer
    if not context.setup.recording.has_embeddings:
        raise Absent(NO_EMBEDDINGS)
    answer = context.answer(ask)
    tokens = context.corpus.by_count[: min(MAX_LETTERS, canvas.width * canvas.height // CELLS_PER_LETTER)]
    points = np.nan_to_num(answer.points[tokens])
    reach = np.abs(points).max(axis=0, initial=1e-3)
    limits = WIDENING ** np.ceil(np.emath.logn(WIDENING, reach))
    middle_x = (canvas.width - 2) / 2
    middle_y = (canvas.height - 1) / 2
    _cross(canvas, round(middle_x), round(middle_y))
    vowels = vowels_of(context.corpus)
    taken: set[tuple[int, int]] = set()
    for token, (x, y) in zip(tokens, (points / limits).tolist()):
        label = styled(tokenizer.label(token))
        _place(canvas, taken, round(middle_x * (1 + x)), round(middle_y * (1 - y)), label)

    scale = f"±{limits[0]:.2g} by ±{limits[1]:.2g}"
    if len(tokens) < tokenizer.size:
        scale = f"the commonest {len(tokens)}"
    share = f"{answer.explained:.0%} of {EMBEDDING_TABLE}'s variance", palette.dim
    key = [(min(vowels), palette.chosen), (" vowels · ", palette.dim)] if vowels else []
    bottom = [[*key, ("principal components: ", palette.dim), share], [*key, share], [share]]
    return Captions([[(scale, palette.dim)]], bottom)


def _cross(canvas: Canvas, middle_x: int, middle_y: int) -> None:
    canvas.put(0, middle_y, "─" * canvas.width, canvas.palette.faint)
    for y in range(canvas.height):
        canvas.put(middle_x, y, "┼" if y == middle_y else "│", canvas.palette.faint)


def _place(canvas: Canvas, taken: set[tuple[int, int]], x: int, y: int, label: Span) -> None:
    size = span_width(label)
    for across, down in NUDGES:
        left = x + across
        row = y + down
        fits = canvas.area.holds(left, row) and left + size <= canvas.width
        with_margins = {(column, row) for column in range(left - 1, left + size + 1)}
        if fits and not with_margins & taken:
            taken.update((column, row) for column in range(left, left + size))
            canvas.line(left, row, label)
            return


LETTERS = Pane(
    "Letters",
    "Each letter's embedding, flattened onto its first two principal components. Letters that the model treats alike "
    "lie close together.",
    draw,
    questions=[ask],
    large=Picture(draw_large, [ask]),
)
