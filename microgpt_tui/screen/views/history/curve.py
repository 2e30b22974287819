"""The loss, with the milestones marked."""

from ....charts.canvas import Canvas
from ....probes.story import milestone_steps
from ...core.context import ViewContext
from ...core.view import Captions, Pane, Picture
from ...widgets import loss_chart, step_axis


def draw(canvas: Canvas, context: ViewContext) -> Captions:
    is_clipped = loss_chart.draw(canvas, context, milestone_steps(context.run.schedule.steps))
    return _captions(canvas, context, is_clipped)


def draw_large(canvas: Canvas, context: ViewContext) -> Captions:
    is_clipped = loss_chart.draw_large(canvas, context, milestone_steps(context.run.schedule.steps))
    return _captions(canvas, context, is_clipped)


def _captions(canvas: Canvas, context: ViewContext, is_clipped: bool) -> Captions:
    palette = canvas.palette
    line_sign, evaluation_sign = loss_chart.signs(context)
    marks = [
        ("●", palette.strong),
        (" milestones  ", palette.dim),
        (evaluation_sign, palette.secondary),
        (" held-out", palette.dim),
    ]
    whole = [
        (line_sign, palette.accent),
        (" train  ", palette.dim),
        *marks,
        (f" · {step_axis.label(context)}", palette.dim),
    ]
    legends = loss_chart.with_clipping(canvas, [whole, marks], is_clipped)
    return Captions(bottom=loss_chart.with_scope(canvas, context, legends))


CURVE = Pane("Curve", "The loss, with the milestones marked.", draw, large=Picture(draw_large))
