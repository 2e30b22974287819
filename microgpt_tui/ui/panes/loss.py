"""The Loss pane: the figures of the moment, over the chart of the run."""

import math

from ...charts import digits, dots
from ...charts.canvas import Canvas, Span
from ...charts.plot import MARGIN
from ...probes.facts import percent
from ...probes.reading import evaluation_at_step
from ...training.history import Evaluation
from ..prober import Question
from ..scene import Scene
from . import loss_chart
from .pane import Captions, Pane


def ask(scene: Scene, *_: int) -> list[Question]:
    """A paused step that lies between two tests gets one of its own."""
    if scene.status.playing or not scene.corpus.held_out.size:
        return []
    return [Question(evaluation_at_step, slow=True)]


def draw(canvas: Canvas, scene: Scene, own_evaluation: Evaluation | None = None) -> Captions:
    evaluation = scene.history.evaluation_at(scene.snapshot.step)
    if own_evaluation and own_evaluation.step == scene.snapshot.step:
        evaluation = own_evaluation
    figures = _figures(canvas, scene, evaluation)
    if scene.controls.zoom and canvas.height >= 12:
        canvas = canvas.part(y=_large_figures(canvas, figures))
    loss_chart.draw(canvas, scene)
    return Captions(_headlines(canvas, scene, figures, evaluation), _legends(canvas, scene))


def _headlines(
    canvas: Canvas, scene: Scene, figures: dict[str, Span], evaluation: Evaluation | None
) -> list[list[Span]]:
    spans: list[Span] = []
    for name, figure in figures.items():
        spans += [(f"  {name} " if spans else f"{name} ", canvas.palette.dim), figure]
    ways = [spans, spans[:2]] if spans else []
    if evaluation and evaluation.step != scene.snapshot.step:
        ways.insert(0, [*spans, (f" at {evaluation.step}", canvas.palette.dim)])
    return ways


def _legends(canvas: Canvas, scene: Scene) -> list[list[Span]]:
    palette = canvas.palette
    controls = scene.controls
    line = ("⠤⠒ ", canvas.palette.key)
    axis = " · by step (log)" if controls.log_steps else " · by step"
    axis += f" · smoothing ×{controls.smoothing:g}" if controls.zoom else ""
    if scene.corpus.held_out.size:
        legend = [
            line,
            ("train, smoothed  ", palette.dim),
            (dots.BLOBS[1], palette.secondary),
            (" held-out", palette.dim),
        ]
        return [[*legend, (axis, palette.dim)], legend]
    why = f"no held-out loss: {scene.corpus.why_none_held_out}"
    return [
        [line, (f"train{axis} · {why}", palette.dim)],
        [line, (f"train · {why}", palette.dim)],
        [(why, palette.dim)],
    ]


def _figures(canvas: Canvas, scene: Scene, evaluation: Evaluation | None) -> dict[str, Span]:
    step = scene.snapshot.step
    palette = canvas.palette
    figures = {}
    if evaluation and not math.isnan(evaluation.accuracy):
        figures["accuracy"] = percent(evaluation.accuracy), palette.good
    if step:
        figures["train"] = f"{scene.history.smoothed_at(step):.2f}", palette.accent
    if evaluation:
        figures["held-out"] = (
            f"{evaluation.loss:.2f}" if evaluation.loss < 1e4 else f"{evaluation.loss:.0e}",
            palette.secondary,
        )
    return figures


def _large_figures(canvas: Canvas, figures: dict[str, Span]) -> int:
    """Returns the rows taken."""
    scale = digits.scale_for(canvas)
    x = MARGIN
    for name, (number, style) in figures.items():
        x = digits.large(canvas, x, 0, number, style, scale)
        x = canvas.put(x + 1, digits.height(scale) - 1, name, canvas.palette.dim) + 2 * scale
    return digits.height(scale) + (canvas.height > 20)


LOSS = Pane(
    "Loss",
    "How surprised the model is by each next letter; lower is better. The squares are the loss on held-out "
    "documents, which it never trains on. The line is the training loss, smoothed and measured alike: for each letter, "
    "and without repeated documents. The dotted lines are what you would get by guessing, by counting letters, and by "
    "counting pairs of letters. Click or drag to wind the run. The "
    "sparkline at the top of the screen is the loss of each of the latest steps, unsmoothed.",
    draw,
    ask,
    hints=[("m", "smoothing"), ("x", "log axis")],
)
