"""Where each letter of a word looks."""

from ... import glyphs
from ...charts import attention
from ...charts.canvas import Canvas, Span
from ...probes.reading import Reading, read, read_training_document
from ..prober import Question
from ..scene import Scene
from .pane import Captions, Pane


def ask(scene: Scene, *_: int) -> list[Question]:
    return [Question(read_training_document, patience=0.5) if scene.following else Question(read, (scene.word,))]


def heads(canvas: Canvas, scene: Scene, reading: Reading) -> list[str]:
    """Draw the chosen page of heads. Returns the keys that bring more into sight."""
    controls = scene.controls
    total = scene.n_heads
    per_layer = scene.shape.n_head
    size = len(reading.labels)
    wanted = (1,) if controls.one_head else (total, per_layer, *range(per_layer // 2, 1, -1))
    fit = attention.fit(canvas.width, canvas.height, reading.labels, *wanted)
    room = 1 if controls.one_head else fit.across * fit.down
    if per_layer < room < total:
        room -= room % per_layer
        fit = attention.fit(canvas.width, canvas.height, reading.labels, room)
    first = controls.first_head % total // room * room
    shown = range(first, min(total, first + room))
    controls.heads_in_sight = room
    controls.scroll = min(controls.scroll[0], size - fit.rows), min(controls.scroll[1], size - fit.columns)
    titled = [(scene.shape.head_name(i), reading.attention[divmod(i, per_layer)]) for i in shown]
    attention.grids(canvas, fit, titled, reading.labels, scene.absolute, controls.scroll, numbers=bool(controls.zoom))
    page = f"{first + 1}–{shown.stop}" if len(shown) > 1 else str(shown.stop)
    more = [f"[ ] {page} of {total} heads"] * (room < total)
    return more + ["↑↓ more rows"] * (fit.rows < size) + ["h l more columns"] * (fit.columns < size)


def draw(canvas: Canvas, scene: Scene, reading: Reading) -> Captions:
    return captions(canvas, scene, heads(canvas, scene, reading))


def captions(canvas: Canvas, scene: Scene, more: list[str]) -> Captions:
    palette = canvas.palette
    legend = attention.legend(canvas, scene.absolute)
    hints = [(f" · {hint}", palette.dim) for hint in more]
    explained = (" · each row: where that letter looks", palette.dim)
    short = [(f" · {' '.join(hint[:3].strip() for hint in more)} more", palette.dim)] * bool(more)
    return Captions(_word(canvas, scene), [[*legend, explained, *hints], legend + hints, legend + short, legend])


def _word(canvas: Canvas, scene: Scene) -> list[list[Span]]:
    palette = canvas.palette
    if scene.following:
        return [[("following the training data", palette.dim)], [("following", palette.dim)]]
    shown = glyphs.shorten(glyphs.visible(scene.word), max(12, canvas.width - 34)), palette.strong
    return [[shown, (f" ({problem})", palette.bad)] for problem in unreadable(scene, scene.word)] + [[shown]]


def unreadable(scene: Scene, word: str) -> list[str]:
    """Why some of it is left out, at length and in short. Empty if none is."""
    if unknown := glyphs.shorten(glyphs.visible(scene.corpus.tokenizer.unknown(word)), 6):
        return [f"{unknown} is not in the data, so the model skips it", f"no {unknown} in the data"]
    if len(word) >= scene.shape.block_size:
        return [f"only the first {scene.shape.block_size - 1} fit the context", "too long"]
    return []


ATTENTION = Pane(
    "Attention",
    "Each head lets a letter look back at itself and the letters before it (· starts a word). A row shows where that "
    "letter looks, and the legend how strongly, compared with looking at all of them evenly: 2× is twice an even "
    "share. The key a switches to plain shares, in percent. On names the heads matter little; "
    "try --data reverse to see them work.",
    draw,
    ask,
    hints=[("a", "scale"), ("o", "one head")],
)
