"""The whole story in one pane."""

from collections.abc import Callable
from functools import partial

from ....charts import attention, bars
from ....charts.canvas import Canvas
from ....model.recording.labels import NO_HEADS
from ....probes.parameters import Histogram
from ....probes.story import Milestone, Story
from ...core.context import ViewContext
from ...core.view import Captions, Pane, Picture, draw_absence
from ...widgets import head_grids, head_rows, heads, loss_chart, passages, samples
from .story import story_picture

DrawChart = Callable[[Canvas, ViewContext], object]
DrawWriting = Callable[[Canvas, ViewContext, Milestone], None]


def draw(
    canvas: Canvas,
    context: ViewContext,
    story: Story,
    draw_chart: DrawChart,
    draw_heads: heads.DrawHeads,
    draw_writing: DrawWriting,
) -> Captions:
    dim = canvas.palette.dim
    now = story.milestones[-1]
    upper, lower = canvas.area.cut_top(canvas.height // 2)
    left_width = canvas.width * 7 // 10
    curve, spread = upper.cut_left(left_width)
    grids, writing = lower.cut_left(left_width)
    draw_chart(canvas.part(*curve), context)
    _spread(canvas.part(*spread).padded(), story.start.histogram, now.histogram)
    if context.heads:
        draw_heads(canvas.part(*grids), context, now.forward)
    else:
        draw_absence(canvas.part(*grids), NO_HEADS)
    draw_writing(canvas.part(*writing).part(1, 1), context, now)
    top = loss_chart.with_scope(canvas, context, [[(f"at {now.step}", dim)]])
    if not context.heads:
        return Captions(top, [[("loss, weights and samples", dim)]])
    legend = attention.legend(canvas, heads.is_absolute(context))
    legends = [[*legend, (" · loss, weights, attention and samples", dim)], legend]
    return Captions(top, heads.with_unseen(canvas, context, legends))


def _spread(canvas: Canvas, start: Histogram, now: Histogram) -> None:
    palette = canvas.palette
    before = f"{start.std:.2f}", palette.secondary
    after = f"{now.std:.2f}", palette.accent
    canvas.line(0, 0, ("std ", palette.dim), before, (" → ", palette.dim), after)
    bars.histogram(canvas.part(y=1), now.counts, start.limit, outline=start.counts)


def _samples(canvas: Canvas, context: ViewContext, milestone: Milestone) -> None:
    samples.grid(canvas, context, milestone.samples)


def _passage(canvas: Canvas, _: ViewContext, milestone: Milestone) -> None:
    assert milestone.passage
    passages.draw(canvas, milestone.passage)


def _picture(draw_chart: DrawChart, draw_heads: heads.DrawHeads, draw_writing: DrawWriting) -> Picture:
    return story_picture(partial(draw, draw_chart=draw_chart, draw_heads=draw_heads, draw_writing=draw_writing))


SUMMARY = Pane(
    "Summary",
    "The loss, the weights then and now, attention and samples, together.",
    *_picture(loss_chart.draw, head_grids.draw, _samples),
    large=_picture(loss_chart.draw_large, head_grids.draw_large, _samples),
    prose=_picture(loss_chart.draw, head_rows.draw, _passage),
    large_prose=_picture(loss_chart.draw_large, head_rows.draw_large, _passage),
)
