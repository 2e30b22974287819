"""The runs' held-out curves, on an axis that spreads their ends apart."""

import numpy as np

from ....arrays import Floats, Ints
from ....charts.canvas import Canvas
from ....charts.loss_range import OFF_TOP, settled_range
from ....charts.plot import MARGIN, Named
from ....probes.facts import percent
from ....probes.story import curve
from ....training.history import History, Measure
from ....worker.status import RunSummary
from ...core.context import ViewContext
from ...core.questions import Absent
from ...core.view import Captions, Pane
from ...widgets import large, loss_chart, step_axis
from ...widgets.compared_runs import is_drawn, style_of
from .state import RunsState, all_runs, chosen_run

TRAINING_POINTS = 200


def draw(canvas: Canvas, context: ViewContext) -> Captions:
    palette = canvas.palette
    state = context.state(RunsState)
    has_tests = context.corpus.held_out.size > 0
    measure = Measure.ACCURACY if state.shows_accuracy and context.corpus.task and has_tests else Measure.LOSS
    chosen = chosen_run(context)
    runs = [each for each in all_runs(context) if is_drawn(context, each.run)]

    def curve_of(run: RunSummary, history: History) -> tuple[Ints, Floats]:
        return history.series(measure) if has_tests else _training(run, history)

    curves = {each.number: curve_of(each.run, context.history_of(each.run)) for each in runs}
    styles = {each.number: palette.key if each.run.id == context.run.id else style_of(canvas, each) for each in runs}
    if context.on_stage:
        latest = {each: _written(curves[each.number][1], measure) for each in runs}
        figures = {f"{each.number} {each.label}": (text, styles[each.number]) for each, text in latest.items()}
        canvas = canvas.part(y=large.figures(canvas, figures, left=MARGIN))
    if not any(len(steps) for steps, _ in curves.values()):
        raise Absent("No run on this data has taken a step yet.")
    plot = step_axis.plot(canvas, context, max(each.run.schedule.steps for each in runs))
    if measure is Measure.ACCURACY:
        plot.percent_axes()
    else:
        plot.axes(*settled_range([curve_of(each.run, each.run.history)] for each in runs))
    for number in sorted(curves, key=lambda number: number == chosen.number):  # the chosen one on top
        plot.curve(*curves[number], styles[number])
    for i, (number, (steps, values)) in enumerate(curves.items()):
        plot.label_curve(steps, values, str(number), styles[number], along=0.95 - 0.45 * i / len(curves))
    is_clipped = plot.mark_clipped(Named(f"run {number}", line, styles[number]) for number, line in curves.items())
    what = f"held-out {measure.value}" if has_tests else "training loss, smoothed"
    axis = step_axis.label(context)
    if context.on_stage:
        return Captions(bottom=loss_chart.with_clipping(canvas, [[(f"{what} · {axis}", palette.dim)]], is_clipped))
    return Captions([[(what, palette.dim)]], loss_chart.with_clipping(canvas, [[(axis, palette.dim)]], is_clipped))


def _written(values: Floats, measure: Measure) -> str:
    """The latest."""
    if not len(values):
        return "-"
    return percent(values[-1]) if measure is Measure.ACCURACY else f"{values[-1]:.2f}"[:6]


def _training(run: RunSummary, history: History) -> tuple[Ints, Floats]:
    return curve(history, np.linspace(1, run.schedule.steps, TRAINING_POINTS).astype(np.int64))


CURVES = Pane(
    "Curves",
    "The held-out loss of each run on this data, marked with its number. The axis covers only where the runs settle, "
    f"so that small differences show. {OFF_TOP} marks what is off the top.",
    draw,
    shortcuts=[step_axis.LOG_STEPS],
)
