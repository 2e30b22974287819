"""The Loss pane: the figures of the moment, over the chart of the run."""

import math

from ...charts import digits, dots
from ...charts.canvas import Canvas, Span
from ...charts.plot import MARGIN
from ...probes.facts import percent
from ...probes.reading import evaluation
from ...training.history import Exam
from ..prober import Question
from ..scene import Scene
from . import loss_chart
from .pane import Captions, Pane


def ask(scene: Scene, *_: int) -> list[Question]:
    """A paused step that lies between two tests gets one of its own."""
    if scene.status.playing or not scene.corpus.held.size:
        return []
    return [Question(evaluation, slow=True)]


def draw(canvas: Canvas, scene: Scene, own_exam: Exam | None = None) -> Captions:
    exam = scene.history.exam_at(scene.snapshot.step)
    if own_exam and own_exam.step == scene.snapshot.step:
        exam = own_exam
    figures = _figures(canvas, scene, exam)
    if scene.controls.zoom and canvas.height >= 12:
        canvas = canvas.part(y=_large_figures(canvas, figures))
    loss_chart.draw(canvas, scene)
    return Captions(_headlines(canvas, scene, figures, exam), _legends(canvas, scene))


def _headlines(canvas: Canvas, scene: Scene, figures: dict[str, Span], exam: Exam | None) -> list[list[Span]]:
    spans: list[Span] = []
    for name, figure in figures.items():
        spans += [(f"  {name} " if spans else f"{name} ", canvas.ink.dim), figure]
    ways = [spans, spans[:2]] if spans else []
    if exam and exam.step != scene.snapshot.step:
        ways.insert(0, [*spans, (f" at {exam.step}", canvas.ink.dim)])
    return ways


def _legends(canvas: Canvas, scene: Scene) -> list[list[Span]]:
    ink, controls, line = canvas.ink, scene.controls, ("⠤⠒ ", canvas.ink.key)
    axis = " · by step (log)" if controls.log_steps else " · by step"
    axis += f" · smoothing ×{controls.smoothing:g}" if controls.zoom else ""
    if scene.corpus.held.size:
        legend = [line, ("train, smoothed  ", ink.dim), (dots.BLOBS[1], ink.held), (" held-out", ink.dim)]
        return [[*legend, (axis, ink.dim)], legend]
    why = f"no held-out loss: {scene.corpus.why_none_held}"
    return [[line, (f"train{axis} · {why}", ink.dim)], [line, (f"train · {why}", ink.dim)], [(why, ink.dim)]]


def _figures(canvas: Canvas, scene: Scene, exam: Exam | None) -> dict[str, Span]:
    step, ink, figures = scene.snapshot.step, canvas.ink, {}
    if exam and not math.isnan(exam.accuracy):
        figures["accuracy"] = percent(exam.accuracy), ink.good
    if step:
        figures["train"] = f"{scene.history.smoothed_at(step):.2f}", ink.accent
    if exam:
        figures["held-out"] = f"{exam.loss:.2f}" if exam.loss < 1e4 else f"{exam.loss:.0e}", ink.held
    return figures


def _large_figures(canvas: Canvas, figures: dict[str, Span]) -> int:
    """Returns the rows taken."""
    scale, x = digits.scale_for(canvas), MARGIN
    for name, (number, style) in figures.items():
        x = digits.large(canvas, x, 0, number, style, scale)
        x = canvas.put(x + 1, digits.height(scale) - 1, name, canvas.ink.dim) + 2 * scale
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
