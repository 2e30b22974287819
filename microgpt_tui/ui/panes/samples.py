"""What the model writes, and the temperature control."""

from collections.abc import Sequence
from math import ceil

from ... import glyphs
from ...charts import bars, digits
from ...charts.canvas import Canvas, Span
from ...probes.samples import SIGNS, Mark, Sample, Samples, marks_of, shown_samples
from ...training.setup import FINAL_SAMPLES
from ..controls import MAX_TEMPERATURE
from ..prober import Question
from ..scene import Scene
from .pane import Captions, Pane

SHORTER = [{}, {Mark.TRAINED: "trained", Mark.IN_DATA: "in data"}, {Mark.TRAINED: "seen", Mark.IN_DATA: "data"}]
MOST = 100


def ask(scene: Scene, width: int, height: int) -> list[Question]:
    controls = scene.controls
    room = max(1, width // column_width(scene)) * max(1, height - 2)
    count = min(room, FINAL_SAMPLES if height < 22 or scene.on_tour else max(FINAL_SAMPLES, min(MOST, room // 3)))
    return [Question(shown_samples, (controls.temperature, count, controls.redraws, controls.comparing), patience=1.0)]


def draw(canvas: Canvas, scene: Scene, samples: Samples) -> Captions:
    palette = canvas.palette
    controls = scene.controls
    top = 0
    pad = int(canvas.width > 30)
    canvas = canvas.part(pad, 0, canvas.width - 2 * pad)
    if controls.zoom and canvas.height >= 12:
        scale = digits.scale_for(canvas)
        x = digits.large(canvas, 0, 0, f"{controls.temperature:.2f}", palette.accent, scale)
        _control(canvas.part(x + 3, digits.height(scale) - 3), scene)
        top = digits.height(scale) + 1
    else:
        _control(canvas, scene)
        top = 2 + (canvas.height > 13)
    shown = grid(canvas.part(y=top), scene, samples.items)
    notes = [f"as of step {samples.step}", f"at {samples.step}"] * (samples.step != scene.snapshot.step)
    notes += [f"{shown} of {len(samples.items)}"] * (shown < len(samples.items) and scene.snapshot.done)
    return Captions([[(note, palette.dim)] for note in notes], legends(canvas, scene))


def _control(canvas: Canvas, scene: Scene) -> None:
    palette = canvas.palette
    controls = scene.controls
    canvas.line(0, 0, ("temperature ", palette.text), (f"{controls.temperature:.2f}", palette.key))
    canvas.right(0, ("greedy" if controls.temperature == 0 else "+ -", palette.dim))
    bars.axis(canvas.part(y=1), "0", "", f"{MAX_TEMPERATURE:g}")
    track = canvas.part(2, 1, canvas.width - 4, 1)
    bars.slider(track, controls.temperature / MAX_TEMPERATURE, lambda x: controls.set_temperature(x * MAX_TEMPERATURE))


def column_width(scene: Scene) -> int:
    """It follows from the data, not from the samples, so that the columns hold still."""
    return max(8, scene.corpus.usual_width) + 3


def grid(canvas: Canvas, scene: Scene, items: Sequence[Sample]) -> int:
    """Down the columns, as airy as there is room for. Returns how many fit."""
    most = max(1, (canvas.width + 1) // column_width(scene))
    spacing = 2 if most * ((canvas.height + 1) // 2) >= len(items) else 1
    rows = max(1, (canvas.height + spacing - 1) // spacing)
    columns = min(most, max(ceil(len(items) / rows), canvas.width // (column_width(scene) + 8), 1))
    rows = min(rows, ceil(len(items) / columns))
    width = (canvas.width + 1) // columns
    for i, sample in enumerate(items[: rows * columns]):
        canvas.line(i // rows * width, i % rows * spacing, *marked(canvas, sample, width - 1))
    return min(len(items), rows * columns)


def marked(canvas: Canvas, sample: Sample, width: int) -> list[Span]:
    text = glyphs.shorten(sample.label, width - 2)
    return [_sign(canvas, sample.mark), (" " + text, canvas.palette.text if sample.text else canvas.palette.faint)]


def _sign(canvas: Canvas, mark: Mark) -> Span:
    palette = canvas.palette
    return SIGNS[mark], {Mark.NEW: palette.good, Mark.RIGHT: palette.good, Mark.WRONG: palette.bad}.get(
        mark, palette.secondary
    )


def legends(canvas: Canvas, scene: Scene) -> list[list[Span]]:
    ways = []
    for gap, words in [("  ", SHORTER[0]), *((" ", words) for words in SHORTER)]:
        spans: list[Span] = []
        for mark in marks_of(scene.corpus):
            spans += [
                (gap, canvas.palette.dim),
                _sign(canvas, mark),
                (f" {words.get(mark, mark.value)}", canvas.palette.dim),
            ]
        ways.append(spans[1:])
    return ways


SAMPLES = Pane(
    "Samples",
    "What the model writes now: ● a document it has been trained on, ○ one that is in the data but not trained on "
    "yet, + a new one. Each slot keeps its random draws, so it changes only as the model or the temperature does. "
    "Temperature 0 always takes the likeliest letter; higher is bolder.",
    draw,
    ask,
    hints=[("r", "redraw")],
)
