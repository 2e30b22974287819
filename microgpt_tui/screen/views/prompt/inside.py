"""One token's way through the model."""

from math import ceil

from .... import glyphs
from ....arrays import Floats
from ....charts import heat
from ....charts.canvas import Canvas, clamp
from ....data.tokenizer import Tokenizer
from ....model.labels import LOGITS, layer_of
from ....probes.forward import activations
from ...core.context import ViewContext
from ...core.questions import Question, question
from ...core.view import Captions, Pane
from .keys import LAYERS
from .state import PromptState, chosen_head, heads_off, prefix_of

SCALE_COLUMNS = 7
MAX_LINES = 4  # for one vector


def ask(context: ViewContext) -> Question[dict[str, Floats]]:
    prefix = prefix_of(context)
    return question(activations, prefix.typed, prefix.position, heads_off(context))


def draw(canvas: Canvas, context: ViewContext) -> Captions:
    palette = canvas.palette
    vectors = context.answer(ask)
    n_vectors = len(vectors)
    label_width = min(max(map(glyphs.width, vectors)) + 2, canvas.width // 2)
    if n_vectors >= canvas.height:
        layers = ("", _chosen_layer(context, vectors))
        vectors = {label: vector for label, vector in vectors.items() if layer_of(label) in layers}
    _vectors(canvas, context.corpus.tokenizer, vectors, label_width)

    prefix = prefix_of(context)
    letters = [glyphs.BOUNDARY, *map(glyphs.visible, prefix.letters)]
    top = [("the way of ", palette.dim), (letters[prefix.position], palette.key)]
    legend = heat.legend(canvas, "-", palette.signed, "+")
    hint = f" · {LAYERS.label} other layers" if len(vectors) < n_vectors else " · each row on its own scale"
    return Captions([top], [[*legend, (hint, palette.dim)], legend])


def _chosen_layer(context: ViewContext, vectors: dict[str, Floats]) -> str:
    """That of the chosen head. Without heads, the same keys go through the layers."""
    if head := chosen_head(context):
        return head.layer
    layers = list(dict.fromkeys(filter(None, map(layer_of, vectors)))) or [""]
    return layers[context.state(PromptState).head % len(layers)]


def _vectors(canvas: Canvas, tokenizer: Tokenizer, vectors: dict[str, Floats], left: int) -> None:
    palette = canvas.palette
    room = max(1, canvas.width - left - SCALE_COLUMNS)
    lines = _lines(vectors, room, canvas.height - 1)
    n_lines = sum(lines.values())
    height = clamp((canvas.height - len(vectors)) // n_lines, 1, 3)
    gap = 1 if canvas.height >= height * n_lines + len(vectors) else 0
    y = 0
    for label, vector in vectors.items():
        limit = heat.round_limit(vector)
        width = clamp(room // len(vector), 1, 8)
        levels = heat.levels(heat.signed_shares(vector, limit), palette.signed).tolist()
        canvas.put(1, y, glyphs.shorten(label, left - 2), palette.text)
        canvas.right(y, (f"±{limit:g}" if vector.any() else "all 0", palette.dim))
        for line in range(lines[label]):
            heat.row(canvas, left, y, levels[line * room : (line + 1) * room], palette.signed, width, height)
            y += height
        if lines[label] * room < len(vector):
            canvas.put(left + room, y - 1, "…", palette.dim)
        letters_fit = len(vector) <= room and (width > 1 or tokenizer.symbols.isascii())
        if label == LOGITS and letters_fit:
            for token in range(len(vector)):
                canvas.put(left + token * width, y, tokenizer.label(token), palette.dim)
        y += gap


def _lines(vectors: dict[str, Floats], room: int, height: int) -> dict[str, int]:
    """One for each vector, and more for the long ones while there are any to spare."""
    lines = {}
    spare = height - len(vectors)
    for label, vector in vectors.items():
        lines[label] = clamp(ceil(len(vector) / room), 1, min(MAX_LINES, 1 + spare))
        spare -= lines[label] - 1
    return lines


INSIDE = Pane(
    "Inside",
    "The chosen letter's way through the model: each vector, under the model's label for it.",
    draw,
    questions=[ask],
)
