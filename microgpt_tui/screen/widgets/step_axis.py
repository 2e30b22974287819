"""The axis of steps that all charts of a run share."""

from __future__ import annotations

from dataclasses import dataclass

from ...charts.canvas import Canvas
from ...charts.plot import Plot
from ...data.tasks import has_table
from ...worker.commands import Seek
from ..core.context import ViewContext
from ..core.shortcuts import shortcut
from ..core.state import State


@dataclass(frozen=True)
class AxisState(State):
    is_logarithmic: bool | None = None  # None means logarithmic only for the task that groks.

    def for_other_data(self) -> AxisState:
        return self


def is_logarithmic(context: ViewContext) -> bool:
    chosen = context.state(AxisState).is_logarithmic
    return has_table(context.corpus.task) if chosen is None else chosen


def label(context: ViewContext) -> str:
    return "by step (log)" if is_logarithmic(context) else "by step"


def plot(canvas: Canvas, context: ViewContext, last_step: int) -> Plot:
    # The first steps of grokking show nothing, so they get little room.
    linear_until = last_step / 100 if has_table(context.corpus.task) else 1.0
    return Plot(canvas, last_step, is_logarithmic(context), linear_until, bold=context.is_zoomed)


def wind_on_press(plot: Plot) -> None:
    steps = plot.spaced_steps(plot.inside.width).tolist()
    plot.inside.on_press(lambda x, _: Seek(steps[x]), drags=True)


LOG_STEPS = shortcut(
    "x",
    "a logarithmic step axis, or a plain one",
    lambda context: AxisState(not is_logarithmic(context)),
    zoomed_brief="log axis",
)
