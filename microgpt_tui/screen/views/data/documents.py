"""The facts about the data, and some of it as tokens."""

from collections.abc import Callable

from .... import glyphs
from ....charts.canvas import Canvas
from ....data.corpus import Corpus
from ....data.tokenizer import Tokenizer
from ...core.context import ViewContext
from ...core.view import Captions, Pane, Picture

MAX_EXAMPLES = 60
GAP = 4


def draw(canvas: Canvas, context: ViewContext) -> Captions:
    return _facts_and_tokens(canvas, context, _examples)


def draw_prose(canvas: Canvas, context: ViewContext) -> Captions:
    return _facts_and_tokens(canvas, context, _opening)


def _facts_and_tokens(canvas: Canvas, context: ViewContext, draw_tokens: Callable[[Canvas, Corpus], None]) -> Captions:
    corpus = context.corpus
    dim = canvas.palette.dim
    canvas = canvas.padded()
    facts = corpus.summary()
    if canvas.height <= 14:
        facts = [" · ".join(facts)]
    y = 0
    for fact in facts:
        y = canvas.paragraph(y, fact)
    if canvas.height - y > 2:
        y += 1
    draw_tokens(canvas.part(y=y), corpus)
    return Captions([[(glyphs.shorten(corpus.text.name, 24), dim)]], [[("letters over their tokens", dim)]])


def _token_width(corpus: Corpus) -> int:
    return max(2, len(str(corpus.tokenizer.boundary))) + 1


def _opening(canvas: Canvas, corpus: Corpus) -> None:
    width = _token_width(corpus)
    across = max(1, (canvas.width + 1) // width)
    for row in range((canvas.height + 1) // 3):
        _tokens(canvas.part(y=3 * row), corpus.tokenizer, corpus.tokens[row * across :][:across].tolist(), width)


def _examples(canvas: Canvas, corpus: Corpus) -> None:
    token_width = _token_width(corpus)
    x = 0
    y = 0
    for text in dict.fromkeys([corpus.example, *corpus.text.documents[:MAX_EXAMPLES]]):
        width = (len(text) + 2) * token_width
        if x and x + width > canvas.width:
            x = 0
            y += 3
        if y + 2 <= canvas.height:
            _tokens(canvas.part(x, y), corpus.tokenizer, corpus.tokenizer.enclosed(text).tolist(), token_width)
        x += width + GAP


def _tokens(canvas: Canvas, tokenizer: Tokenizer, tokens: list[int], width: int) -> None:
    room = (canvas.width + 1) // width
    if len(tokens) > room:
        tokens = tokens[: max(0, room - 1)]
        canvas.put(len(tokens) * width, 0, "…", canvas.palette.dim)
    for i, token in enumerate(tokens):
        canvas.put(i * width, 0, tokenizer.label(token), canvas.palette.strong)
        canvas.put(i * width, 1, str(token), canvas.palette.accent)


DOCUMENTS = Pane(
    "Documents",
    "Each line of the data is a document. The model reads it as tokens: a number for each letter, and one more (·) "
    "for the start and the end. Of prose, a document is a window that starts anywhere, and that last token is the "
    "line break (↵).",
    draw,
    prose=Picture(draw_prose),
)
