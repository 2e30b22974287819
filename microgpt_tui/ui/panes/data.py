"""What the model is given to learn from."""

import numpy as np

from ... import glyphs
from ...charts import bars
from ...charts.canvas import Canvas
from ...data.corpus import Corpus
from ...training.snapshot import Snapshot
from ..prober import Question
from ..scene import Scene
from .pane import Captions, Pane


def _summary(snapshot: Snapshot) -> list[str]:
    return snapshot.origin.corpus.summary()


def draw_documents(canvas: Canvas, scene: Scene, facts: list[str]) -> Captions:
    corpus, ink = scene.corpus, canvas.ink
    canvas = canvas.part(1, 0, canvas.width - 2)
    y = 0
    for fact in facts if canvas.height > 14 else [" · ".join(facts)]:
        y = canvas.paragraph(y, fact)
    y += canvas.height - y > 2
    x = 0
    for text in dict.fromkeys([corpus.example, *corpus.text.lines[:60]]):
        if x and x + (len(text) + 2) * _token_width(corpus) > canvas.width:
            x, y = 0, y + 3
        if y + 2 <= canvas.height:
            _tokens(canvas.part(x, y), corpus, text)
        x += (len(text) + 2) * _token_width(corpus) + 4
    return Captions([[(glyphs.shorten(corpus.text.name, 24), ink.dim)]], [[("letters over their tokens", ink.dim)]])


def _token_width(corpus: Corpus) -> int:
    return max(2, len(str(corpus.tokenizer.boundary))) + 1


def _tokens(canvas: Canvas, corpus: Corpus, text: str) -> None:
    tokenizer = corpus.tokenizer
    width = _token_width(corpus)
    tokens = [tokenizer.boundary, *tokenizer.encode(text[: canvas.width]), tokenizer.boundary]
    room = (canvas.width + 1) // width
    for i, token in enumerate(tokens[:room]):
        cut = i == room - 1 < len(tokens) - 1
        canvas.put(i * width, 0, "…" if cut else tokenizer.label(token), canvas.ink.strong)
        canvas.put(i * width, 1, "" if cut else str(token), canvas.ink.accent)


def draw_lengths(canvas: Canvas, scene: Scene, _: list[str]) -> Captions:
    counts, ink = scene.corpus.length_counts, canvas.ink
    plot = canvas.part(1, 0, canvas.width - 2, canvas.height - 1)
    group = -(-len(counts) // max(1, plot.width))
    counts = np.add.reduceat(counts, np.arange(0, len(counts), group))
    width = max(1, min(8, plot.width // len(counts)))
    shares = np.repeat(counts / counts.max(), width)
    shares[width - 1 :: width] *= width < 2
    bars.columns(plot, shares, ink.accent)
    for i in range(0, len(counts), -(-(len(str(len(counts) * group)) + 1) // width)):
        canvas.put(1 + i * width, plot.height, str(i * group + 1), ink.dim)
    return Captions([[(f"tallest: {counts.max():,}", ink.dim)]], [[("documents by length", ink.dim)]])


def draw_vocabulary(canvas: Canvas, scene: Scene, _: list[str]) -> Captions:
    corpus, controls, ink = scene.corpus, scene.controls, canvas.ink
    counts, rare = corpus.counts[:-1], set(corpus.rare_symbols)
    order, digits = np.argsort(-counts, kind="stable"), len(f"{counts.max():,}")
    columns = max(1, min(canvas.width // (digits + 10), -(-len(order) // canvas.height)))
    rows, width = -(-len(order) // columns), canvas.width // columns
    first = controls.vocabulary_row = max(
        0, min(controls.vocabulary_row, -(-(len(order) - columns * canvas.height) // columns))
    )
    rows = min(rows, canvas.height)
    for i, token in enumerate(order[first * columns :][: rows * columns].tolist()):
        x, y, is_rare = 1 + i // rows * width, i % rows, corpus.text.symbols[token] in rare
        canvas.put(x, y, corpus.tokenizer.label(token), ink.strong)
        x = canvas.put(x + 2, y, f"{counts[token]:>{digits},} ", ink.dim)
        share = counts[token] / counts.max()
        canvas.put(x, y, "rare" if is_rare else bars.bar(share, width - digits - 5), ink.bad if is_rare else ink.accent)
    hint = "how often each occurs" + " · ↑↓ more" * (rows * columns < len(order))
    rares = [
        [("rare: ", ink.dim), (glyphs.shorten(" ".join(map(glyphs.visible, sorted(rare)[:30])), n), ink.bad)]
        for n in (40, 12)
    ]
    return Captions(rares if rare else (), [[(hint, ink.dim)]])


def ask(*_: object) -> list[Question]:
    return [Question(_summary, patience=float("inf"))]


DOCUMENTS = Pane(
    "Documents",
    "Each line of the data is a document. The model reads it as tokens: a number for each letter, and one more (·) "
    "for the start and the end.",
    draw_documents,
    ask,
)
LENGTHS = Pane("Lengths", "How many documents have each length.", draw_lengths, ask)
VOCABULARY = Pane(
    "Vocabulary", "Every symbol, the commonest first. A rare one is often a typo in the data.", draw_vocabulary, ask
)
