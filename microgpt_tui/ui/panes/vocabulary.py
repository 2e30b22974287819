"""Every symbol, with its count."""

from math import ceil

from ... import glyphs
from ...charts import bars
from ...charts.canvas import Canvas, clamp
from ..scene import Scene
from .pane import Captions, Pane


def draw(canvas: Canvas, scene: Scene) -> Captions:
    corpus = scene.corpus
    controls = scene.controls
    palette = canvas.palette
    tokens = [token for token in corpus.by_count if token != corpus.tokenizer.boundary]
    rare = corpus.rare_symbols
    most = corpus.counts[tokens[0]]
    digits = len(f"{most:,}")
    columns = clamp(ceil(len(tokens) / canvas.height), 1, canvas.width // (digits + 9))
    rows = min(canvas.height, ceil(len(tokens) / columns))
    width = canvas.width // columns
    pages = ceil(len(tokens) / (rows * columns))
    page = controls.vocabulary_page % pages
    for i, token in enumerate(tokens[page * rows * columns :][: rows * columns]):
        x = 1 + i // rows * width
        y = i % rows
        count = corpus.counts[token]
        canvas.put(x, y, corpus.tokenizer.label(token), palette.strong)
        x = canvas.put(x + 2, y, f"{count:>{digits},} ", palette.dim)
        if corpus.text.symbols[token] in rare:
            canvas.put(x, y, "rare", palette.bad)
        else:
            canvas.put(x, y, bars.bar(count / most, width - digits - 5), palette.accent)
    listed = " ".join(map(glyphs.visible, rare[:30]))
    tops = [[("rare: ", palette.dim), (glyphs.shorten(listed, room), palette.bad)] for room in (40, 8)] if rare else []
    paging = f" · ↑↓ page {page + 1} of {pages}" if pages > 1 else ""
    return Captions(tops, [[(f"how often each occurs{paging}", palette.dim)], [(f"counts{paging}", palette.dim)]])


VOCABULARY = Pane("Vocabulary", "Every symbol, the commonest first. A rare one is often a typo in the data.", draw)
