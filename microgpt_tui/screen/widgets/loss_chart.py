"""The curve of a whole run, against the baselines and other runs. Its cost does not grow with the run."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...charts import bars, dots
from ...charts.canvas import Canvas, Span
from ...charts.loss_range import OFF_TOP, whole_range
from ...charts.plot import Named, steady_range
from ...probes.story import curve
from ...training.history import Evaluation, History, Measure
from ..core.actions import update
from ..core.context import ViewContext
from ..core.shortcuts import shortcut
from ..core.state import State, following
from . import compared_runs, step_axis
from .focus import in_focus

BEST = "◆"
CURVES = {"loss": "train", "held_out": "held-out"}  # by the fact that a caption would quote
PARENT = "parent's data"
SMOOTHINGS = (1.0, 2.0, 4.0, 0.0, 0.25)


@dataclass(frozen=True)
class ChartState(State):
    smoothing: float = SMOOTHINGS[0]

    def for_other_data(self) -> ChartState:
        return self


SMOOTHING = shortcut(
    "m",
    "more or less smoothing of the loss",
    update(ChartState, lambda now: replace(now, smoothing=following(now.smoothing, SMOOTHINGS))),
    zoomed_brief="smoothing",
)


class _Contents(NamedTuple):
    """The things that a chart holds beside its axes and the other runs."""

    curves: Collection[str]
    baselines: dict[str, float]
    scaled_to: History
    dotted_steps: Sequence[int]  # where the training curve gets a dot
    wants_accuracy_row: bool


def draw(canvas: Canvas, context: ViewContext, milestones: Sequence[int] = ()) -> bool:
    """Draw the chart, and return whether any of it is off the top."""
    contents = _Contents(
        curves=[*CURVES.values(), PARENT],
        baselines=context.corpus.baselines,
        scaled_to=context.history,
        dotted_steps=(*milestones, context.step),
        wants_accuracy_row=bool(context.corpus.task and context.history.evaluations),
    )
    return _draw(canvas, context, milestones, contents)


def draw_large(canvas: Canvas, context: ViewContext, milestones: Sequence[int] = ()) -> bool:
    """Draw only the curves and baselines that the caption quotes, and return whether any is off the top."""
    baselines = context.corpus.baselines
    quoted = in_focus(context, {name.replace(" ", "_"): name for name in baselines})
    contents = _Contents(
        curves=in_focus(context, CURVES | {"parent_loss": PARENT}).values(),
        baselines={name: baselines[name] for name in quoted.values()},
        scaled_to=context.run.history,  # A tour has trained its runs ahead, so the scale can hold still.
        dotted_steps=(),
        wants_accuracy_row=False,
    )
    return _draw(canvas, context, milestones, contents)


def _draw(canvas: Canvas, context: ViewContext, milestones: Sequence[int], contents: _Contents) -> bool:
    palette = canvas.palette
    history = context.history
    step = context.step
    smoothing = context.state(ChartState).smoothing
    runs = [] if milestones else compared_runs.compared_runs(context)
    canvas = canvas.part(y=compared_runs.legend(canvas, context, runs))
    has_accuracy_row = contents.wants_accuracy_row and canvas.height > 6
    last_step = max(run.schedule.steps for run in [context.run, *(each.run for each in runs)])
    plot = step_axis.plot(canvas.part(y=1) if has_accuracy_row else canvas, context, last_step)

    sampled = np.append(plot.spaced_steps(2 * plot.inside.width), [1, step])
    steps, losses = curve(history, sampled, smoothing)
    others = {
        each: curve(context.history_of(each.run), sampled, smoothing) for each in runs if each.run.id != context.run.id
    }
    shown = contents.curves
    whole = contents.scaled_to
    own = [whole.series(Measure.LOSS), *([curve(whole, sampled, smoothing)] if "train" in shown else [])]
    shows_parent = PARENT in shown and bool(whole.parent_losses)
    if shows_parent:
        own.append(whole.parent_series())
    bounds = whole_range([own, *([each] for each in others.values())], contents.baselines.values())
    plot.axes(*steady_range(*bounds), milestones)

    for milestone in milestones:
        plot.upright(milestone, palette.faint)
    if step < history.last_step:
        plot.upright(step, palette.key)
    labels = plot.levels(contents.baselines)
    for each, (xs, ys) in others.items():
        plot.curve(xs, ys, compared_runs.style_of(canvas, each))
    if shows_parent:
        plot.curve(*history.parent_series(), palette.text)
    if "train" in shown:
        plot.curve(steps[steps >= step], losses[steps >= step], palette.dim)
        plot.curve(steps[steps <= step], losses[steps <= step], palette.key)
    if "held-out" in shown:
        plot.spaced_points(*history.series(Measure.LOSS), palette.secondary)
    if plot.bold and "train" in shown and "held-out" in shown and history.last_step > last_step / 5:
        plot.label_curve(steps, losses, "train", palette.key, along=0.6)
        plot.label_curve(*history.series(Measure.LOSS), "held-out", palette.secondary, along=0.8)
    for each, (xs, ys) in others.items():
        plot.label_curve(xs, ys, str(each.number), compared_runs.style_of(canvas, each))
    if shows_parent:
        plot.label_curve(*history.parent_series(), PARENT, palette.text, along=0.5)
    for at in contents.dotted_steps:
        if 0 < at <= step:
            plot.mark(at, history.smoothed_at(at, smoothing), "●", palette.strong if milestones else palette.key)
    drawn = [Named(f"run {each.number}", line, compared_runs.style_of(canvas, each)) for each, line in others.items()]
    if "train" in shown:
        drawn.append(Named("train", (steps, losses), palette.key))
    if "held-out" in shown:
        drawn.append(Named("held-out", history.series(Measure.LOSS), palette.secondary))
    if shows_parent:
        drawn.append(Named(PARENT, history.parent_series(), palette.text))
    is_clipped = plot.mark_clipped(drawn)
    if best := marked_best(context):  # The mark comes first, so that the labels keep clear of it.
        plot.mark(best.step, best.loss, BEST, palette.good)
    plot.label_levels(labels)
    if best:
        plot.flag(best.step, best.loss, BEST, "best", palette.good)
    if is_clipped:  # The labels keep clear of the marks where they can, and otherwise give way.
        plot.mark_clipped(drawn)

    if has_accuracy_row:
        column_steps = plot.spaced_steps(plot.inside.width).tolist()
        canvas.line(0, 0, ("right".ljust(plot.margin), palette.dim), (_accuracy(history, column_steps), palette.good))
    step_axis.wind_on_press(plot)
    return is_clipped


def with_clipping(canvas: Canvas, legends: list[list[Span]], is_clipped: bool) -> list[list[Span]]:
    """Return the ways to write a legend, of which the first also explain the mark of what is off the top."""
    if not is_clipped:
        return legends
    return [*([*legend, (f"  {OFF_TOP} off the top", canvas.palette.dim)] for legend in legends), *legends]


def with_scope(canvas: Canvas, context: ViewContext, legends: list[list[Span]]) -> list[list[Span]]:
    """Return the ways to write a legend, all of which say so if the loss covers only the answers."""
    if not context.corpus.answer_only:
        return legends
    dim = canvas.palette.dim
    return [*([("answers only · ", dim), *legend] for legend in legends), [("answers only", dim)]]


def signs(context: ViewContext) -> tuple[str, str]:
    """Return a legend's signs for a line and for the evaluations."""
    return ("▄▄", "▄▄") if context.is_zoomed else ("⠤⠒", dots.BLOBS[1])


def marked_best(context: ViewContext) -> Evaluation | None:
    """Return the best evaluation if it needs a mark. It needs none while the latest one reads the same."""
    best = context.history.best
    if best is None or context.on_tour:
        return None
    latest = context.history.evaluations[-1]
    is_better = best.accuracy > latest.accuracy or round(best.comparable_loss, 2) < round(latest.comparable_loss, 2)
    return best if is_better else None


def _accuracy(history: History, steps: list[int]) -> str:
    evaluations = [history.evaluation_at(step) for step in steps if step <= history.last_step]
    return bars.sparkline(np.array([evaluation.accuracy if evaluation else 0 for evaluation in evaluations]))
