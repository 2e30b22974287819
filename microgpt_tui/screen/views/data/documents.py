"""The facts about the data, and some of it as tokens."""

from .... import glyphs
from ....charts.canvas import Canvas
from ....data.corpus import Corpus
from ....data.tokenizer import Tokenizer
from ...core.context import ViewContext
from ...core.view import Captions, Pane

MAX_EXAMPLES = 60
GAP = 4


def draw(canvas: Canvas, context: ViewContext) -> Captions:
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
    _examples(canvas.part(y=y), corpus)
    return Captions([[(glyphs.shorten(corpus.text.name, 24), dim)]], [[("letters over their tokens", dim)]])


def _examples(canvas: Canvas, corpus: Corpus) -> None:
    token_width = max(2, len(str(corpus.tokenizer.boundary))) + 1
    x = 0
    y = 0
    for text in dict.fromkeys([corpus.example, *corpus.text.lines[:MAX_EXAMPLES]]):
        width = (len(text) + 2) * token_width
        if x and x + width > canvas.width:
            x = 0
            y += 3
        if y + 2 <= canvas.height:
            _tokens(canvas.part(x, y), corpus.tokenizer, text, token_width)
        x += width + GAP


def _tokens(canvas: Canvas, tokenizer: Tokenizer, text: str, width: int) -> None:
    tokens = [tokenizer.boundary, *tokenizer.encode(text[: canvas.width]), tokenizer.boundary]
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
    "for the start and the end.",
    draw,
)
