"""The histogram of all weights."""

from ...charts import bars
from ...charts.canvas import Canvas
from ...probes.parameters import Histogram, histograms
from ..prober import Question
from ..scene import Scene
from .pane import Captions, Pane


def ask(_: Scene, width: int, _height: int) -> list[Question]:
    return [Question(histograms, (max(1, min(width, 80)),))]


def draw(canvas: Canvas, _: Scene, answer: tuple[Histogram, Histogram]) -> Captions:
    (now, start) = answer
    palette = canvas.palette
    bars.histogram(canvas, now.counts, now.limit, start.counts)
    spread = [("std ", palette.dim), (f"{now.spread:.2f}", palette.accent)]
    beyond = [(f" · {now.beyond:,} beyond the axis", palette.dim)] * bool(now.beyond)
    outline = [("⠔⠢", palette.secondary), (f" at the start: std {start.spread:.2f}", palette.dim)]
    legend = [("█", palette.accent), (" weights by value  ", palette.dim), *outline]
    short = [outline[0], (f" start, std {start.spread:.2f}", palette.dim)]
    return Captions([spread + beyond, spread, spread[1:]], [legend, outline, short])


PARAMETERS = Pane(
    "Parameters",
    "How many of the model's weights have each value. They start as small random numbers (the outline) and spread "
    "out as it learns; std is their standard deviation. The outermost bars also count what lies beyond the axis.",
    draw,
    ask,
)
