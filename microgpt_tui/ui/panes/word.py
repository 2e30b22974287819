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
    variants = dict.fromkeys([frozenset(), scene.controls.off]) if scene.corpus.held_out.size else {}
    evaluations = [Question(held_out, (off,), patience=1.0, slow=True) for off in variants]
    return [Question(read, (scene.prefix, scene.controls.off)), *evaluations]


def draw(canvas: Canvas, scene: Scene, reading: Reading, *evaluations: tuple[float, float] | None) -> Captions:
    palette = canvas.palette
    size = len(reading.labels)
    room = canvas.width - LABELS
    position = min(scene.position, size - 1)
    width = clamp(room // size, 2, 10)
    letters = window(size, room // width, position)
    _letters(canvas.part(height=2), scene, reading, letters, position, width)
    top = 2
    if canvas.height > 7:
        top = 3
        canvas.put(1, 2, f"where {reading.labels[position]} looks", palette.dim)
    _heads(
        canvas.part(y=top, height=canvas.height - top - 1), scene, reading, range(letters.start, position + 1), width
    )
    canvas.line(1, canvas.height - 1, *_evaluations(canvas, scene, evaluations))
    legend = attention.legend(canvas, scene.absolute)
    surprise = (f" · surprise: 0 to {MOST_SURPRISE:g}", palette.dim)
    return Captions([[("x switches a head", palette.dim)]], [[*legend, surprise], legend])


def _letters(canvas: Canvas, scene: Scene, reading: Reading, letters: range, position: int, width: int) -> None:
    palette = canvas.palette
    surprises = heat.rounded(reading.losses)
    levels = heat.levels(surprises / MOST_SURPRISE, palette.heat)
    canvas.put(1, 1, f"surprise 0–{MOST_SURPRISE:g}", palette.dim)
    for i in letters:
        cell = canvas.part(LABELS + (i - letters.start) * width, 0, width)
        cell.centre(0, reading.labels[i], palette.chosen if i == position else palette.strong)
        cell.on_click(setattr, scene.controls, "letters_back", len(reading.labels) - 1 - i)
        if i:  # the boundary is no surprise
            heat.row(cell, 0, 1, [levels[i - 1]], palette.heat, width)
        if i and width > 3:
            cell.centre(1, heat.label(surprises[i - 1]), palette.heat[levels[i - 1]][1])


def _heads(canvas: Canvas, scene: Scene, reading: Reading, seen: range, width: int) -> None:
    """A row for each head: where the last of the letters `seen` looks."""
    palette = canvas.palette
    cursor = scene.controls.head % scene.n_heads
    tall = clamp(canvas.height // scene.n_heads, 1, 3)
    for y, index in enumerate(window(scene.n_heads, canvas.height // tall, cursor)):
        row = canvas.part(y=y * tall, height=tall)
        head = divmod(index, scene.shape.n_head)
        is_off = head in scene.controls.off
        name = (scene.shape.head_name(index), palette.chosen if index == cursor else palette.text)
        row.line(1, 0, name, (" off", palette.bad) if is_off else (" on", palette.dim))
        row.on_click(switch_head, scene, index)
        if not is_off:
            values = attention.cell_values(reading.attention[head], scene.absolute)
            levels = attention.cell_levels(values[seen.stop - 1, seen.start : seen.stop], scene.absolute, palette.heat)
            heat.row(row, LABELS, 0, levels.tolist(), palette.heat, width, tall)


def _evaluations(canvas: Canvas, scene: Scene, evaluations: tuple[tuple[float, float] | None, ...]) -> list[Span]:
    palette = canvas.palette
    if not evaluations:
        return [("no held-out documents to test on", palette.dim)]
    losses = [
        ("held-out ", palette.dim),
        (" → ".join(f"{evaluation[0]:.3f}" if evaluation else "…" for evaluation in evaluations), palette.secondary),
    ]
    rights = " → ".join(percent(evaluation[1]) if evaluation else "…" for evaluation in evaluations)
    return [("right ", palette.dim), (f"{rights}  ", palette.good), *losses] if scene.corpus.task else losses


WORD = Pane(
    "Word",
    "How surprised the model was by each letter of the prefix, and where each head looks from the chosen letter. "
    "Switch a head off to see what the held-out loss and the samples owe to it.",
    draw,
    ask,
)
