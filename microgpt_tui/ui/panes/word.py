"""The typed prefix: the surprise at each letter, and the heads that read it."""

from ...charts import attention, heat
from ...charts.canvas import Canvas, Span, clamp, window
from ...probes.facts import percent
from ...probes.reading import Reading, held_out, read
from ..prober import Question
from ..scene import Scene
from .pane import Captions, Pane

MOST_SURPRISE = 6.0
LABELS = 13  # columns, left of the letters


def switch_head(scene: Scene, index: int) -> None:
    scene.controls.head = index
    scene.controls.off ^= {divmod(index % scene.n_heads, scene.shape.n_head)}


def ask(scene: Scene, *_: int) -> list[Question]:
    """The reading, then the held-out figures with all heads on and, if any is off, as they are."""
    variants = dict.fromkeys([frozenset(), scene.controls.off]) if scene.corpus.held.size else {}
    exams = [Question(held_out, (off,), patience=1.0, slow=True) for off in variants]
    return [Question(read, (scene.prefix, scene.controls.off)), *exams]


def draw(canvas: Canvas, scene: Scene, reading: Reading, *exams: tuple[float, float] | None) -> Captions:
    ink, size, room = canvas.ink, len(reading.labels), canvas.width - LABELS
    position, width = min(scene.position, size - 1), clamp(room // size, 2, 10)
    letters = window(size, room // width, position)
    _letters(canvas.part(height=2), scene, reading, letters, position, width)
    top = 2
    if canvas.height > 7:
        top = 3
        canvas.put(1, 2, f"where {reading.labels[position]} looks", ink.dim)
    _heads(
        canvas.part(y=top, height=canvas.height - top - 1), scene, reading, range(letters.start, position + 1), width
    )
    canvas.line(1, canvas.height - 1, *_exams(canvas, scene, exams))
    legend, surprise = attention.legend(canvas, scene.absolute), (f" · surprise: 0 to {MOST_SURPRISE:g}", ink.dim)
    return Captions([[("x switches a head", ink.dim)]], [[*legend, surprise], legend])


def _letters(canvas: Canvas, scene: Scene, reading: Reading, letters: range, position: int, width: int) -> None:
    ink = canvas.ink
    surprises = heat.rounded(reading.losses)
    levels = heat.levels(surprises / MOST_SURPRISE, ink.heat)
    canvas.put(1, 1, f"surprise 0–{MOST_SURPRISE:g}", ink.dim)
    for i in letters:
        cell = canvas.part(LABELS + (i - letters.start) * width, 0, width)
        cell.centre(0, reading.labels[i], ink.chosen if i == position else ink.strong)
        cell.on_click(setattr, scene.controls, "letters_back", len(reading.labels) - 1 - i)
        if i:  # the boundary is no surprise
            heat.row(cell, 0, 1, [levels[i - 1]], ink.heat, width)
        if i and width > 3:
            cell.centre(1, heat.label(surprises[i - 1]), ink.heat[levels[i - 1]][1])


def _heads(canvas: Canvas, scene: Scene, reading: Reading, seen: range, width: int) -> None:
    """A row for each head: where the last of the letters `seen` looks."""
    ink, cursor, tall = canvas.ink, scene.controls.head % scene.n_heads, clamp(canvas.height // scene.n_heads, 1, 3)
    for y, index in enumerate(window(scene.n_heads, canvas.height // tall, cursor)):
        row, head = canvas.part(y=y * tall, height=tall), divmod(index, scene.shape.n_head)
        is_off, name = (
            head in scene.controls.off,
            (scene.shape.head_name(index), ink.chosen if index == cursor else ink.text),
        )
        row.line(1, 0, name, (" off", ink.bad) if is_off else (" on", ink.dim))
        row.on_click(switch_head, scene, index)
        if not is_off:
            values = attention.cell_values(reading.attention[head], scene.absolute)
            levels = attention.cell_levels(values[seen.stop - 1, seen.start : seen.stop], scene.absolute, ink.heat)
            heat.row(row, LABELS, 0, levels.tolist(), ink.heat, width, tall)


def _exams(canvas: Canvas, scene: Scene, exams: tuple[tuple[float, float] | None, ...]) -> list[Span]:
    ink = canvas.ink
    if not exams:
        return [("no held-out documents to test on", ink.dim)]
    losses = [("held-out ", ink.dim), (" → ".join(f"{exam[0]:.3f}" if exam else "…" for exam in exams), ink.held)]
    rights = " → ".join(percent(exam[1]) if exam else "…" for exam in exams)
    return [("right ", ink.dim), (f"{rights}  ", ink.good), *losses] if scene.corpus.task else losses


WORD = Pane(
    "Word",
    "How surprised the model was by each letter of the prefix, and where each head looks from the chosen letter. "
    "Switch a head off to see what the held-out loss and the samples owe to it.",
    draw,
    ask,
)
