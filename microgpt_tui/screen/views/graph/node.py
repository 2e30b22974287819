"""The node shown: what it is, its value and its gradient."""

from .... import glyphs
from ....charts.canvas import Canvas, Span
from ....probes.nodes import Hop, Neighbourhood
from ...core.context import ViewContext
from ...core.view import Captions, Pane
from ...widgets import glossary
from ...widgets.word import spelled
from . import keys
from .state import GraphState, ask_neighbourhood

HOPS = {Hop.TO_INPUT: " › ", Hop.TO_CONSUMER: " ‹ ", Hop.JUMP: " … "}
START = f"{keys.FOLLOW.label} goes to the chosen input, and {keys.DESCEND.label} all the way down to a weight."
MEANINGS = {
    "mean": "the mean of the token losses",
    "answer's mean": "the mean of the answer's token losses",
    "one letter": "the loss of this letter alone",
    "switched off": "set to 0, so it passes no gradient",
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
    "erf": "the error function, from -1 to 1",
    "if side": "its input if the condition holds, else 0",
    "else side": "its input if the condition fails, else 0",
    "less than": "1 if its first input is the smaller, else 0",
    "at most": "1 unless its first input is the larger",
    "equals": "1 if its inputs are equal, else 0",
    "rank": "how many of its list come before it",
    "round": "the whole number nearest its input",
    "detach": "its input, but no gradient goes back",
    "random draw": "from 0 up to 1, new for each document and step",
    "is training": "1 in a training step, and 0 in evaluations and samples",
    "weight": "a weight",
    "constant": "a constant",
    "token": "a token of the document",
}


def draw(canvas: Canvas, context: ViewContext) -> Captions:
    palette = canvas.palette
    around = context.answer(ask_neighbourhood)
    node = around.node
    spacing = 2 if canvas.height > 8 else 1
    canvas = canvas.padded().part(y=1 if canvas.height > 7 else 0)
    x = canvas.put(0, 0, node.label, palette.key)
    if node.place:
        x = canvas.put(x, 0, f" in {node.place.function}", palette.text)
        x = canvas.put(x, 0, f" · {node.place.part}" if node.place.part else "", palette.text)
        code = glyphs.shorten(node.place.code, canvas.width - 10)
        canvas.line(0, 2 * spacing, (f"line {node.place.line}  ", palette.dim), (code, palette.text))
    elif node.operation == "weight":
        canvas.put(0, 2 * spacing, _purpose(node.name), palette.dim)
    canvas.put(x, 0, glyphs.shorten(f"  {MEANINGS[node.operation]}", canvas.width - x), palette.dim)
    x = canvas.line(0, spacing, ("value ", palette.dim), (f"{node.value:+z.6g}", palette.strong))
    x = canvas.line(x, spacing, ("   gradient ", palette.dim), (f"{node.grad:+z.6g}", palette.secondary))
    if node.position is not None:
        letters = around.letters
        place = f"reading {letters[node.position]}, before {letters[node.position + 1]}"
        canvas.put(x + 3, spacing, place, palette.dim)
    trail = around.recent[0].label + "".join(HOPS[hop] + to.label for hop, to in zip(around.hops, around.recent[1:]))
    canvas.put(
        0, 3 * spacing, glyphs.shorten(trail if around.hops else START, canvas.width, keep_end=True), palette.dim
    )
    legend = "trail: › to an input  ‹ to a consumer  … a jump", palette.dim
    return Captions([_document(canvas, context, around)], [[legend]] if around.hops else [])


def _purpose(weight: str) -> str:
    matrix = weight.partition("[")[0]
    meaning = glossary.meaning_of(matrix)
    return f"{matrix}: {meaning}" if meaning else ""


def _document(canvas: Canvas, context: ViewContext, around: Neighbourhood) -> list[Span]:
    if context.state(GraphState).on_word:
        return [*spelled(canvas, context, room=24), (" · this letter's loss", canvas.palette.dim)]
    details = ""
    if around.batch_size > 1:
        member = context.state(GraphState).member % around.batch_size
        details += f" ({member + 1} of {around.batch_size})"
    details += " · no update follows" if context.snapshot.done else f" · update {context.step} → {context.step + 1}"
    document = glyphs.shorten(glyphs.legible(around.document), 20)
    return [(document, canvas.palette.strong), (details, canvas.palette.dim)]


NODE = Pane(
    "Node",
    "One number in the computation of the next document's loss, or of one letter's in a typed word. "
    "It is named by its variable and line in the model's code. Its gradient says how the loss would change with it.",
    draw,
    questions=[ask_neighbourhood],
)
