"""The share of right answers over the run, on trained and on held-out cases."""

import math
from dataclasses import replace

from ....charts.canvas import Canvas, Span
from ....charts.plot import MARGIN, Plot
from ....probes.facts import percent
from ....training.commands import Seek
from ....training.history import Measure
from ...core.actions import Action
from ...core.context import ViewContext
from ...core.shortcuts import shortcut
from ...core.view import Captions, Pane
from ...widgets import compared_runs, evaluation, large, loss_chart
from .state import TaskState, has_table, tested_task


def _is_logarithmic(context: ViewContext) -> bool:
    chosen = context.state(TaskState).log_steps
    return has_table(context) if chosen is None else chosen


def _other_axis(context: ViewContext) -> Action:
    return replace(context.state(TaskState), log_steps=not _is_logarithmic(context))


def draw(canvas: Canvas, context: ViewContext) -> Captions:
    tested_task(context)
    palette = canvas.palette
    history = context.history
    compared = compared_runs.compared_runs(context)
    canvas = canvas.part(y=compared_runs.legend(canvas, context, compared))
    last_step = max(run.schedule.steps for run in [context.run, *(each.run for each in compared)])
    if context.is_zoomed and canvas.height >= 12:
        canvas = canvas.part(y=large.figures(canvas, _figures(canvas, context), left=MARGIN))
    plot = Plot(canvas, last_step, _is_logarithmic(context), linear_until=last_step / 100, bold=context.is_zoomed)
    plot.percent_axes()
    plot.upright(context.step, palette.faint)
    for other in compared:
        if other.run.id != context.run.id:
            steps, values = context.history_of(other.run).tests(Measure.ACCURACY)
            plot.curve(steps, values, compared_runs.style_of(canvas, other))
            plot.label_curve(steps, values, str(other.number), compared_runs.style_of(canvas, other))
    plot.curve(*history.tests(Measure.TRAINED_ACCURACY), palette.accent)
    plot.spaced_points(*history.tests(Measure.ACCURACY), palette.secondary, gap=2)
    if plot.bold and history.last_step > last_step / 20:
        plot.label_curve(*history.tests(Measure.TRAINED_ACCURACY), "trained", palette.accent, along=0.8)
        plot.label_curve(*history.tests(Measure.ACCURACY), "held-out", palette.secondary, along=0.8)
    column_steps = plot.spaced_steps(plot.inside.width).tolist()
    plot.inside.on_press(lambda x, _: Seek(column_steps[x]), drags=True)
    return Captions(_headlines(canvas, context), _legends(canvas, context))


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
    if math.isnan(now.trained_accuracy):  # a checkpoint of version 1 has none
        return [held_out]
    both = [("trained ", palette.dim), (f"{percent(now.trained_accuracy)} ", palette.accent), *held_out]
    if now.step == context.step:
        return [both, held_out]
    return [[*both, (f" at {now.step}", palette.dim)], both, held_out]


def _legends(canvas: Canvas, context: ViewContext) -> list[list[Span]]:
    palette = canvas.palette
    line_sign, test_sign = loss_chart.signs(context)
    trained = [(line_sign, palette.accent), (" trained  ", palette.dim)]
    held_out = [(test_sign, palette.secondary), (" held-out", palette.dim)]
    axis = " · by step (log)" if _is_logarithmic(context) else " · by step", palette.dim
    return [[*trained, *held_out, axis], [*trained, *held_out]]


LOG_STEPS = shortcut("x", "a logarithmic step axis, or a plain one", _other_axis, "axis", zoomed_brief="axis")
ACCURACY = Pane(
    "Accuracy",
    "The share of questions whose whole answer is right, when the likeliest letter is always taken. The line is for "
    "cases that the model is trained on, at most the first thousand, and the squares for those held out. While only "
    "the line is high, it knows its cases by heart. Click or drag to wind the run.",
    draw,
    questions=[evaluation.ask],
    shortcuts=[LOG_STEPS],
)
