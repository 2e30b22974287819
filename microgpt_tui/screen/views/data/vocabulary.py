"""Every symbol, with its count."""

from dataclasses import dataclass
from math import ceil

from .... import glyphs
from ....charts import bars
from ....charts.canvas import Canvas, Span, clamp
from ...core.actions import Handler, update
from ...core.context import ViewContext
from ...core.shortcuts import Binding, pair
from ...core.state import State
from ...core.view import Captions, Pane

MAX_RARE_LISTED = 30


@dataclass(frozen=True)
class VocabularyState(State):
    page: int = 0  # taken modulo the number of pages


def _turn_page(by: int) -> Handler:
    return update(VocabularyState, lambda now: VocabularyState(now.page + by))


PAGES = pair(
    "↑↓",
    Binding("up k", "commoner symbols", _turn_page(-1)),
    Binding("down j", "rarer symbols", _turn_page(1)),
    brief="symbols",
)


def draw(canvas: Canvas, context: ViewContext) -> Captions:
    corpus = context.corpus
    palette = canvas.palette
    tokens = corpus.letters_by_count
    most = corpus.counts[tokens[0]]
    digits = len(f"{most:,}")
    longest_note = max(len("rare"), *(len(glyphs.code_if_hidden(symbol)) for symbol in corpus.tokenizer.alphabet))
    columns = clamp(ceil(len(tokens) / canvas.height), 1, canvas.width // (digits + longest_note + 5))
    rows = min(canvas.height, ceil(len(tokens) / columns))
    width = canvas.width // columns
    page_size = rows * columns
    n_pages = ceil(len(tokens) / page_size)
    page = context.state(VocabularyState).page % n_pages
    for i, token in enumerate(tokens[page * page_size : (page + 1) * page_size]):
        column, y = divmod(i, rows)
        left = 1 + column * width
        count = corpus.counts[token]
        canvas.put(left, y, corpus.tokenizer.label(token), palette.strong)
        x = canvas.put(left + 2, y, f"{count:>{digits},} ", palette.dim)
        symbol = corpus.tokenizer.alphabet[token]
        if code := glyphs.code_if_hidden(symbol):
            canvas.put(x, y, code, palette.bad if symbol in corpus.rare_symbols else palette.text)
        elif symbol in corpus.rare_symbols:
            canvas.put(x, y, "rare", palette.bad)
        else:
            canvas.put(x, y, bars.bar(count / most, width - digits - 5), palette.accent)
    paging = f" · {PAGES.label} page {page + 1} of {n_pages}" if n_pages > 1 else ""
    bottom = [[(f"how often each occurs{paging}", palette.dim)], [(f"counts{paging}", palette.dim)]]
    return Captions(_rare(canvas, corpus.rare_symbols), bottom)


def _rare(canvas: Canvas, symbols: str) -> list[list[Span]]:
    if not symbols:
        return []
    listed = " ".join(map(glyphs.visible, symbols[:MAX_RARE_LISTED]))
    return [[("rare: ", canvas.palette.dim), (glyphs.shorten(listed, room), canvas.palette.bad)] for room in (40, 8)]


VOCABULARY = Pane("Vocabulary", "Every symbol, the commonest first. A rare one is often a typo in the data.", draw)
