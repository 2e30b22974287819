"""The share of right answers over the run, on trained and on held-out cases."""

import math

from ....charts.canvas import Canvas, Span
from ....charts.plot import MARGIN, Plot
from ....probes.facts import percent
from ....training.history import History, Measure
from ...core.context import ViewContext
from ...core.view import Captions, Pane
from ...widgets import compared_runs, evaluation, large, loss_chart, step_axis
from .state import evaluated_task

LABELLED_GAP = 0.2


def draw(canvas: Canvas, context: ViewContext) -> Captions:
    evaluated_task(context)
    palette = canvas.palette
    history = context.history
    compared = compared_runs.compared_runs(context, Measure.ACCURACY)
    canvas = canvas.part(y=compared_runs.legend(canvas, context, compared))
    last_step = max(run.schedule.steps for run in [context.run, *(each.run for each in compared)])
    if context.is_zoomed and canvas.height >= 12:
        canvas = canvas.part(y=large.figures(canvas, _figures(canvas, context), left=MARGIN))
    plot = step_axis.plot(canvas, context, last_step)
    plot.percent_axes()
    plot.upright(context.step, palette.faint)
    for other in compared:
        if other.run.id != context.run.id:
            steps, values = context.history_of(other.run).series(Measure.ACCURACY)
            plot.curve(steps, values, compared_runs.style_of(canvas, other))
            plot.label_curve(steps, values, str(other.number), compared_runs.style_of(canvas, other))
    plot.curve(*history.series(Measure.TRAINED_ACCURACY), palette.accent)
    plot.spaced_points(*history.series(Measure.ACCURACY), palette.secondary, gap=2)
    if plot.bold and history.last_step > last_step / 20:
        _label_curves(plot, history)
    step_axis.wind_on_press(plot)
    return Captions(_headlines(canvas, context), _legends(canvas, context))


def _label_curves(plot: Plot, history: History) -> None:
    """Label the two curves where they are furthest apart, if they ever part."""
    palette = plot.canvas.palette
    widest = max(history.evaluations, key=lambda each: each.trained_accuracy - each.accuracy)
    if not widest.trained_accuracy - widest.accuracy > LABELLED_GAP:
        return
    along = plot.place(widest.step)[0] / plot.place(history.last_step)[0]
    plot.label_curve(*history.series(Measure.TRAINED_ACCURACY), "trained", palette.accent, along)
    plot.label_curve(*history.series(Measure.ACCURACY), "held-out", palette.secondary, along)


def _figures(canvas: Canvas, context: ViewContext) -> dict[str, Span]:
    now = evaluation.shown(context)
    if now is None:
        return {}
    palette = canvas.palette
    trained = percent(now.trained_accuracy), palette.accent
    return {"trained": trained, "held-out": (percent(now.accuracy), palette.secondary)}


def _headlines(canvas: Canvas, context: ViewContext) -> list[list[Span]]:
    palette = canvas.palette
    now = evaluation.shown(context)
    if now is None:
        return []
    held_out = [("held-out ", palette.dim), (percent(now.accuracy), palette.secondary)]
    if math.isnan(now.trained_accuracy):  # A checkpoint of format 1 has no such accuracy.
        return [held_out]
    both = [("trained ", palette.dim), (f"{percent(now.trained_accuracy)} ", palette.accent), *held_out]
    if now.step == context.step:
        return [both, held_out]
    return [[*both, (f" at {now.step}", palette.dim)], both, held_out]


def _legends(canvas: Canvas, context: ViewContext) -> list[list[Span]]:
    palette = canvas.palette
    line_sign, evaluation_sign = loss_chart.signs(context)
    trained = [(line_sign, palette.accent), (" trained  ", palette.dim)]
    held_out = [(evaluation_sign, palette.secondary), (" held-out", palette.dim)]
    axis = f" · {step_axis.label(context)}", palette.dim
    return [[*trained, *held_out, axis], [*trained, *held_out]]


ACCURACY = Pane(
    "Accuracy",
    "The share of questions whose whole answer is right, when the likeliest letter is always taken. The line is for "
    "cases that the model is trained on, at most the first thousand, and the squares for those held out. While only "
    "the line is high, it knows its cases by heart. Click or drag to wind the run.",
    draw,
    questions=[evaluation.ask],
    shortcuts=[step_axis.LOG_STEPS],
)
