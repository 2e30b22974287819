"""Every symbol, with its count."""

from math import ceil

from ... import glyphs
from ...charts import bars
from ...charts.canvas import Canvas, clamp
from ..scene import Scene
from .pane import Captions, Pane


def draw(canvas: Canvas, scene: Scene) -> Captions:
    corpus, controls, ink = scene.corpus, scene.controls, canvas.ink
    tokens, rare = [token for token in corpus.by_count if token != corpus.tokenizer.boundary], corpus.rare_symbols
    most = corpus.counts[tokens[0]]
    digits = len(f"{most:,}")
    columns = clamp(ceil(len(tokens) / canvas.height), 1, canvas.width // (digits + 9))
    rows, width = min(canvas.height, ceil(len(tokens) / columns)), canvas.width // columns
    pages = ceil(len(tokens) / (rows * columns))
    page = controls.vocabulary_page % pages
    for i, token in enumerate(tokens[page * rows * columns :][: rows * columns]):
        x, y, count = 1 + i // rows * width, i % rows, corpus.counts[token]
        canvas.put(x, y, corpus.tokenizer.label(token), ink.strong)
        x = canvas.put(x + 2, y, f"{count:>{digits},} ", ink.dim)
        if corpus.text.symbols[token] in rare:
            canvas.put(x, y, "rare", ink.bad)
        else:
            canvas.put(x, y, bars.bar(count / most, width - digits - 5), ink.accent)
    listed = " ".join(map(glyphs.visible, rare[:30]))
    tops = [[("rare: ", ink.dim), (glyphs.shorten(listed, room), ink.bad)] for room in (40, 8)] if rare else []
    paging = f" · ↑↓ page {page + 1} of {pages}" if pages > 1 else ""
    return Captions(tops, [[(f"how often each occurs{paging}", ink.dim)], [(f"counts{paging}", ink.dim)]])


VOCABULARY = Pane("Vocabulary", "Every symbol, the commonest first. A rare one is often a typo in the data.", draw)
