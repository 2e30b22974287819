"""The map of the letters' embeddings."""

import itertools

import numpy as np

from ... import glyphs
from ...charts.canvas import Canvas
from ...probes.embeddings import LetterMap, letter_map
from ..prober import Question
from ..scene import Scene
from .pane import Captions, Pane

MOST = 150
VOWELS = "aeiouy"
WIDENING = 1.25  # the axes grow in steps of this factor
NUDGES = sorted(itertools.product(range(-6, 7), range(-3, 4)), key=lambda by: abs(by[0]) + 2.1 * abs(by[1]))
"""Where a letter may go when its place is taken, the nearest first. A cell is about twice as tall as wide."""


def draw(canvas: Canvas, scene: Scene, answer: LetterMap) -> Captions:
    palette = canvas.palette
    tokenizer = scene.corpus.tokenizer
    tokens = scene.corpus.by_count[: min(MOST, canvas.width * canvas.height // 14)]
    points = np.nan_to_num(answer.points[tokens])
    limits = WIDENING ** np.ceil(np.emath.logn(WIDENING, np.abs(points).max(axis=0, initial=1e-3)))
    middle_x = (canvas.width - 2) / 2
    middle_y = (canvas.height - 1) / 2
    canvas.put(0, round(middle_y), "─" * canvas.width, palette.faint)
    for y in range(canvas.height):
        canvas.put(round(middle_x), y, "┼" if y == round(middle_y) else "│", palette.faint)
    taken: set[tuple[int, int]] = set()
    for token, (x, y) in zip(tokens, (points / limits).tolist()):
        _place(canvas, taken, round(middle_x * (1 + x)), round(middle_y * (1 - y)), tokenizer.label(token))
    scale = f"±{limits[0]:.2g} by ±{limits[1]:.2g}"
    if len(tokens) < tokenizer.size:
        scale = f"the commonest {len(tokens)}"
    share = f"{answer.explained:.0%} of wte's variance", palette.dim
    vowels = [("a", palette.chosen), (" vowels · ", palette.dim)] if "a" in tokenizer.symbols else []
    bottoms = [[*vowels, ("principal components: ", palette.dim), share], [*vowels, share], [share]]
    return Captions([[(scale, palette.dim)]], bottoms)


def _place(canvas: Canvas, taken: set[tuple[int, int]], x: int, y: int, label: str) -> None:
    size = glyphs.width(label)
    for left, row in ((x + across, y + down) for across, down in NUDGES):
        with_margins = {(column, row) for column in range(left - 1, left + size + 1)}
        if canvas.area.holds(left, row) and left + size <= canvas.width and not with_margins & taken:
            taken.update((column, row) for column in range(left, left + size))
            canvas.put(left, row, label, canvas.palette.chosen if label in VOWELS else canvas.palette.strong)
            return


LETTERS = Pane(
    "Letters",
    "Each letter's embedding, flattened onto its first two principal components. Letters that the model treats alike "
    "lie close together.",
    draw,
    lambda *_: [Question(letter_map)],
)
