"""One token's way through the model."""

from math import ceil

from ... import glyphs
from ...arrays import Floats
from ...charts import heat
from ...charts.canvas import Canvas, clamp
from ...probes.reading import activations
from ..prober import Question
from ..scene import Scene
from .pane import Captions, Pane

SCALE_COLUMNS = 7
MOST_LINES = 4  # for one vector


def ask(scene: Scene, *_: int) -> list[Question]:
    return [Question(activations, (scene.prefix, scene.position, scene.controls.off))]


def draw(canvas: Canvas, scene: Scene, vectors: dict[str, Floats]) -> Captions:
    palette = canvas.palette
    lead = max(map(len, vectors)) + 2
    one_layer = len(vectors) >= canvas.height
    room = max(1, canvas.width - lead - SCALE_COLUMNS)
    if one_layer:
        layer = f"layer{scene.controls.head % scene.n_heads // scene.shape.n_head}."
        vectors = {name: row for name, row in vectors.items() if "." not in name or name.startswith(layer)}
    lines = _lines(vectors, room, canvas.height - 1)
    needed = sum(lines.values())
    tall = clamp((canvas.height - len(vectors)) // needed, 1, 3)
    gap = int(canvas.height >= tall * needed + len(vectors))
    y = 0
    for name, row in vectors.items():
        limit = heat.round_limit(row)
        width = clamp(room // len(row), 1, 8)
        cells = heat.levels(heat.signed_shares(row, limit), palette.signed).tolist()
        canvas.put(1, y, name, palette.text)
        canvas.right(y, (f"±{limit:g}" if row.any() else "all 0", palette.dim))
        for line in range(lines[name]):
            heat.row(canvas, lead, y, cells[line * room : (line + 1) * room], palette.signed, width, tall)
            y += tall
        if lines[name] * room < len(row):
            canvas.put(lead + room, y - 1, "…", palette.dim)
        if name == "logits" and len(row) <= room and (width > 1 or scene.corpus.text.symbols.isascii()):
            for token in range(len(row)):
                canvas.put(lead + token * width, y, scene.corpus.tokenizer.label(token), palette.dim)
        y += gap
    letters = [glyphs.BOUNDARY, *map(glyphs.visible, scene.letters)]
    legend = heat.legend(canvas, "-", palette.signed, "+")
    hint = " · [ ] other layers" if one_layer and scene.shape.n_layer > 1 else " · each row on its own scale"
    top = [("the way of ", palette.dim), (letters[scene.position], palette.key)]
    return Captions([top], [[*legend, (hint, palette.dim)], legend])


def _lines(vectors: dict[str, Floats], room: int, height: int) -> dict[str, int]:
    """One for each vector, and more for the long ones while there are any to spare."""
    lines = {}
    spare = height - len(vectors)
    for name, row in vectors.items():
        lines[name] = clamp(ceil(len(row) / room), 1, min(MOST_LINES, 1 + spare))
        spare -= lines[name] - 1
    return lines


INSIDE = Pane("Inside", "The chosen letter's way through the model: each vector, under its name in gpt.py.", draw, ask)
