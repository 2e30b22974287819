"""The node shown: what it is, its value and its gradient."""

from .... import glyphs
from ....charts.canvas import Canvas, Span
from ....probes.nodes import Neighbourhood
from ...core.context import ViewContext
from ...core.view import Captions, Pane
from .state import GraphState, ask_neighbourhood

MEANINGS = {
    "mean": "the mean of the token losses",
    "add": "a sum of two",
    "multiply": "a product of two",
    "power": "its first input to the power of its second",
    "exp": "e to the power of its input",
    "log": "the logarithm of its input",
    "relu": "its input, or 0 if that is negative",
    "sqrt": "the square root of its input",
    "absolute": "its input without its sign",
    "tanh": "its input squeezed to between -1 and 1",
    "sigmoid": "its input squeezed to between 0 and 1",
    "sin": "the sine of its input",
    "cos": "the cosine of its input",
    "total": "a sum of many",
    "dot": "a dot product",
    "largest": "the largest of its inputs",
    "pick": "the input that a token picks",
    "log_sum_exp": "log of the sum of exp of its inputs",
    "weight": "a weight",
    "constant": "a constant",
    "token": "a token of the document",
}


def draw(canvas: Canvas, context: ViewContext) -> Captions:
    palette = canvas.palette
    around = context.answer(ask_neighbourhood)
    node = around.node
    spacing = 2 if canvas.height > 6 else 1
    canvas = canvas.padded().part(y=1 if canvas.height > 5 else 0)
    canvas.line(0, 0, (node.label, palette.key), (f"  {MEANINGS[node.operation]}", palette.dim))
    x = canvas.line(0, spacing, ("value ", palette.dim), (f"{node.value:+.6g}", palette.strong))
    x = canvas.line(x, spacing, ("   gradient ", palette.dim), (f"{node.grad:+.6g}", palette.secondary))
    if node.position is not None:
        letters = [glyphs.BOUNDARY, *map(glyphs.visible, around.document[: node.position + 1]), glyphs.BOUNDARY]
        place = f"reading {letters[node.position]}, before {letters[node.position + 1]}"
        canvas.put(x + 3, spacing, place, palette.dim)
    trail = " › ".join(passed.label for passed in around.trail)
    canvas.put(0, 2 * spacing, glyphs.shorten(trail, canvas.width, keep_end=True), palette.dim)
    return Captions([_document(canvas, context, around)])


def _document(canvas: Canvas, context: ViewContext, around: Neighbourhood) -> list[Span]:
    details = ""
    if around.batch_size > 1:
        member = context.state(GraphState).member % around.batch_size
        details += f" ({member + 1} of {around.batch_size})"
    details += " · no update follows" if context.snapshot.done else f" · update {context.step} → {context.step + 1}"
    document = glyphs.shorten(glyphs.visible(around.document), 20)
    return [(document, canvas.palette.strong), (details, canvas.palette.dim)]


NODE = Pane(
    "Node",
    "One number in the computation of the next document's loss. Its gradient says how the loss would change with it.",
    draw,
    questions=[ask_neighbourhood],
)
