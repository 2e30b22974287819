"""The whole story in one pane."""

from ....charts import attention, bars
from ....charts.canvas import Canvas
from ....model.recording.labels import NO_HEADS
from ....probes.parameters import Histogram
from ....probes.story import Story
from ...core.context import ViewContext
from ...core.view import Captions, draw_absence
from ...widgets import heads, loss_chart, passages, samples
from .story import story_pane


def draw(canvas: Canvas, context: ViewContext, story: Story) -> Captions:
    dim = canvas.palette.dim
    now = story.milestones[-1]
    upper, lower = canvas.area.cut_top(canvas.height // 2)
    left_width = canvas.width * 7 // 10
    curve, spread = upper.cut_left(left_width)
    grids, writing = lower.cut_left(left_width)
    loss_chart.draw(canvas.part(*curve), context)
    _spread(canvas.part(*spread).padded(), story.start.histogram, now.histogram)
    if context.heads:
        heads.draw(canvas.part(*grids), context, now.forward)
    else:
        draw_absence(canvas.part(*grids), NO_HEADS)
    if now.passage:
        passages.draw(canvas.part(*writing).part(1, 1), now.passage)
    else:
        samples.grid(canvas.part(*writing).part(1, 1), context, now.samples)
    top = [[(f"at {now.step}", dim)]]
    if not context.heads:
        return Captions(top, [[("loss, weights and samples", dim)]])
    legend = attention.legend(canvas, heads.is_absolute(context))
    return Captions(top, [[*legend, (" · loss, weights, attention and samples", dim)], legend])


def _spread(canvas: Canvas, start: Histogram, now: Histogram) -> None:
    palette = canvas.palette
    before = f"{start.std:.2f}", palette.secondary
    after = f"{now.std:.2f}", palette.accent
    canvas.line(0, 0, ("std ", palette.dim), before, (" → ", palette.dim), after)
    bars.histogram(canvas.part(y=1), now.counts, start.limit, outline=start.counts)


SUMMARY = story_pane("Summary", "The loss, the weights then and now, attention and samples, together.", draw)
