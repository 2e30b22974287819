"""The histogram of all weights."""

from ....charts import bars
from ....charts.canvas import Canvas, clamp
from ....probes.parameters import Histogram, histograms
from ...core.context import ViewContext
from ...core.questions import Question, question
from ...core.view import Captions, Pane, Picture
from ...widgets import large

MAX_BINS = 80


def ask(context: ViewContext) -> Question[tuple[Histogram, Histogram]]:
    return question(histograms, bins=clamp(context.pane_size.width, 1, MAX_BINS))


def draw(canvas: Canvas, context: ViewContext) -> Captions:
    palette = canvas.palette
    now, start = context.answer(ask)
    bars.histogram(canvas, now.counts, now.limit, outline=start.counts)

    figure = f"{now.std:.2f}", palette.accent
    top = [[("std ", palette.dim), figure], [figure]]
    if now.beyond:
        top.insert(0, [*top[0], (f" · {now.beyond:,} beyond the axis", palette.dim)])
    outline_sign = "⠔⠢", palette.secondary
    outline = [outline_sign, (f" at the start: std {start.std:.2f}", palette.dim)]
    legend = [("█", palette.accent), (" weights by value  ", palette.dim), *outline]
    short = [outline_sign, (f" start, std {start.std:.2f}", palette.dim)]
    return Captions(top, [legend, outline, short])


def draw_large(canvas: Canvas, context: ViewContext) -> Captions:
    """Draw the standard deviation in large digits, above the histogram."""
    now, _ = context.answer(ask)
    canvas = canvas.padded()
    height = large.figures(canvas, {"spread": (f"{now.std:.2f}", canvas.palette.accent)})
    return draw(canvas.part(y=height - 1), context)


PARAMETERS = Pane(
    "Parameters",
    "How many of the model's weights have each value. They start as small random numbers (the outline) and spread "
    "out as it learns; std is their standard deviation. The outermost bars also count what lies beyond the axis.",
    draw,
    questions=[ask],
    large=Picture(draw_large, [ask]),
)
