"""The prefix finished at several temperatures, side by side."""

from ...charts.canvas import Canvas, clamp
from ...probes.samples import Samples, at_temperatures
from ..prober import Question
from ..scene import Scene
from . import samples
from .pane import Captions, Pane

TEMPERATURES = (0.0, 2.0, 1.0, 0.5, 1.5, 0.25, 0.75)  # as many as there is room for, beside the chosen one
NAMES = {0.0: " greedy", 2.0: " wild"}
SECONDS = 0.01  # of sampling for one answer, so that a large model gets fewer rows and not a slower key


def ask(scene: Scene, width: int, height: int) -> list[Question]:
    controls = scene.controls
    setup = scene.snapshot.setup
    columns = clamp(width // max(13, samples.column_width(scene)), 2, len(TEMPERATURES))
    temperatures = sorted(list(dict.fromkeys([controls.temperature, *TEMPERATURES]))[:columns])
    tokens = min(len(scene.corpus.train.tokens) / scene.corpus.train.size, scene.shape.block_size)  # in a sample
    affordable = int(SECONDS / (setup.seconds_per_token * tokens * columns))
    rows = clamp(height - 1, 1, clamp(affordable, 4, 20))
    arguments = temperatures, controls.sampling_options, rows, controls.redraws, scene.context, controls.off
    return [Question(at_temperatures, arguments, patience=1.0)]


def draw(canvas: Canvas, scene: Scene, columns: dict[float, Samples]) -> Captions:
    palette = canvas.palette
    width = (canvas.width - 1) // len(columns)
    for i, (temperature, written) in enumerate(columns.items()):
        column = canvas.part(1 + i * width, 0, width)
        chosen = temperature == scene.controls.temperature
        column.put(0, 0, f"{temperature:.2f}{NAMES.get(temperature, '')}", palette.chosen if chosen else palette.dim)
        spacing = 2 if canvas.height > 2 * len(written.items) else 1
        for y, sample in enumerate(written.items, start=1):
            column.line(0, y * spacing, *samples.marked(canvas, sample, width - 1))
        column.on_click(scene.controls.set_temperature, temperature)
    return Captions([[("each row: the same draws, from cold to hot", palette.dim)]], samples.legends(canvas, scene))


COMPLETIONS = Pane(
    "Completions",
    "The prefix up to the chosen letter, finished with the same draws at several temperatures.",
    draw,
    ask,
)
