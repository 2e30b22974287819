"""The runs' held-out curves, on an axis that spreads their ends apart."""

import numpy as np
from rich.style import Style

from ....arrays import Floats, Ints
from ....charts.canvas import Canvas
from ....charts.loss_range import OFF_TOP, settled_range
from ....charts.plot import MARGIN, Named
from ....data.corpus import counted
from ....probes.facts import percent
from ....probes.story import curve
from ....training.history import History, Measure
from ....worker.status import RunSummary
from ...core.context import ViewContext
from ...core.questions import Absent
from ...core.view import Captions, Pane, Picture
from ...widgets import large, loss_chart, step_axis
from ...widgets.compared_runs import Numbered, is_drawn, is_on_other_tokens, style_of
from .keys import MEASURE
from .state import RunsState, all_runs, chosen_run

TRAINING_POINTS = 200


def draw(canvas: Canvas, context: ViewContext) -> Captions:
    dim = canvas.palette.dim
    is_clipped = _chart(canvas, context)
    legend = [(step_axis.label(context), dim)]
    legends = [*([*legend, (f" · {note}", dim)] for note in _left_out(context)), legend]
    return Captions([[(_title(context), dim)]], loss_chart.with_clipping(canvas, legends, is_clipped))


def _left_out(context: ViewContext) -> list[str]:
    """Return the ways to say that runs are missing because they are scored on other tokens, if any are."""
    runs = [run for run in context.status.runs if is_on_other_tokens(context, run, _measure(context))]
    if not runs:
        return []
    note = f"without {counted(len(runs), 'run')} scored on other tokens"
    share_accuracy = all(run.is_scored_like(context.run, Measure.ACCURACY) for run in runs)
    return [f"{note}; {MEASURE.label} compares accuracy", note] if share_accuracy else [note]


def draw_large(canvas: Canvas, context: ViewContext) -> Captions:
    """Draw each run's latest figure in large digits, above the chart."""
    figures = {}
    for each in _drawn_runs(context):
        _, values = _curve(context, each.run, context.history_of(each.run))
        figures[f"{each.number} {each.label}"] = _latest(values, _measure(context)), _style(canvas, context, each)
    is_clipped = _chart(canvas.part(y=large.figures(canvas, figures, left=MARGIN)), context)
    legend = [(f"{_title(context)} · {step_axis.label(context)}", canvas.palette.dim)]
    return Captions(bottom=loss_chart.with_clipping(canvas, [legend], is_clipped))


def _chart(canvas: Canvas, context: ViewContext) -> bool:
    """Draw the curves, and return whether any is off the top."""
    chosen = chosen_run(context)
    runs = _drawn_runs(context)
    curves = {each.number: _curve(context, each.run, context.history_of(each.run)) for each in runs}
    styles = {each.number: _style(canvas, context, each) for each in runs}
    if not any(len(steps) for steps, _ in curves.values()):
        raise Absent("No run on this data has taken a step yet.")
    plot = step_axis.plot(canvas, context, max(each.run.schedule.steps for each in runs))
    if _measure(context) is Measure.ACCURACY:
        plot.percent_axes()
    else:
        plot.axes(*settled_range([_curve(context, each.run, each.run.history)] for each in runs))
    for number in sorted(curves, key=lambda number: number == chosen.number):  # The chosen run is drawn on top.
        plot.curve(*curves[number], styles[number])
    for i, (number, (steps, values)) in enumerate(curves.items()):
        plot.label_curve(steps, values, str(number), styles[number], along=0.95 - 0.45 * i / len(curves))
    return plot.mark_clipped(Named(f"run {number}", line, styles[number]) for number, line in curves.items())


def _drawn_runs(context: ViewContext) -> list[Numbered]:
    return [each for each in all_runs(context) if is_drawn(context, each.run, _measure(context))]


def _style(canvas: Canvas, context: ViewContext, each: Numbered) -> Style:
    return canvas.palette.key if each.run.id == context.run.id else style_of(canvas, each)


def _measure(context: ViewContext) -> Measure:
    has_accuracy = context.corpus.task and context.corpus.held_out.size
    return Measure.ACCURACY if has_accuracy and context.state(RunsState).shows_accuracy else Measure.LOSS


def _title(context: ViewContext) -> str:
    if _measure(context) is Measure.ACCURACY:
        return "held-out accuracy"
    loss = context.corpus.loss_name
    return f"held-out {loss}" if context.corpus.held_out.size else f"training {loss}, smoothed"


def _curve(context: ViewContext, run: RunSummary, history: History) -> tuple[Ints, Floats]:
    """Return the run's evaluations or, if nothing is held out, its smoothed training loss."""
    if context.corpus.held_out.size:
        return history.series(_measure(context))
    return curve(history, np.linspace(1, run.schedule.steps, TRAINING_POINTS).astype(np.int64))


def _latest(values: Floats, measure: Measure) -> str:
    if not len(values):
        return "-"
    return percent(values[-1]) if measure is Measure.ACCURACY else f"{values[-1]:.2f}"[:6]


CURVES = Pane(
    "Curves",
    "The held-out loss of each run on this data, marked with its number. The axis covers only where the runs settle, "
    f"so that small differences show. {OFF_TOP} marks what is off the top.",
    draw,
    shortcuts=[step_axis.LOG_STEPS],
    large=Picture(draw_large),
)
