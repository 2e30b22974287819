"""The other runs on the same data, which charts draw beside the one shown."""

from dataclasses import dataclass
from typing import NamedTuple, Self

from rich.style import Style

from ...charts.canvas import Canvas, span_width
from ...experiments.run_labels import differences
from ...training.history import Measure
from ...worker.status import RunId, RunSummary
from ..core.context import ViewContext
from ..core.state import State

FEW_RUNS = 3  # With more runs than this, the one shown is listed first, since not all may fit.
GAP = 3


@dataclass(frozen=True)
class HiddenRuns(State):
    ids: frozenset[RunId] = frozenset()

    def for_other_data(self) -> Self:
        return self


class Numbered(NamedTuple):
    number: int  # the run's place among all the user's runs, from 1
    run: RunSummary
    label: str  # what sets it apart


def is_hidden(context: ViewContext, run: RunSummary) -> bool:
    """Tell whether the user has hidden a run. The run that is shown never counts as hidden."""
    return run.id in context.state(HiddenRuns).ids and run.id != context.run.id


def is_on_other_tokens(context: ViewContext, run: RunSummary, measure: Measure) -> bool:
    """Tell whether a run has the data of the one shown, but a measure of it covers other tokens."""
    return _has_same_data(context, run) and not run.is_scored_like(context.run, measure)


def is_drawn(context: ViewContext, run: RunSummary, measure: Measure) -> bool:
    """Tell whether a run belongs on a chart of this measure, beside the one shown."""
    return _has_same_data(context, run) and run.is_scored_like(context.run, measure) and not is_hidden(context, run)


def _has_same_data(context: ViewContext, run: RunSummary) -> bool:
    return run.setup.corpus.text.sha256 == context.corpus.text.sha256


def numbered(runs: dict[int, RunSummary]) -> list[Numbered]:
    labels = differences([run.plan for run in runs.values()], [run.setup.recording for run in runs.values()])
    return [Numbered(number, run, label) for (number, run), label in zip(runs.items(), labels)]


def compared_runs(context: ViewContext, measure: Measure = Measure.LOSS) -> list[Numbered]:
    """Return the runs to draw together, with the one shown among them, or none if there is nothing to compare."""
    runs = {number: run for number, run in enumerate(context.status.runs, start=1) if is_drawn(context, run, measure)}
    is_among = any(run.id == context.run.id for run in runs.values())
    return numbered(runs) if len(runs) > 1 and is_among else []


def style_of(canvas: Canvas, each: Numbered) -> Style:
    return canvas.palette.others[(each.number - 1) % len(canvas.palette.others)]


def legend(canvas: Canvas, context: ViewContext, runs: list[Numbered]) -> int:
    """Draw the names of the runs, and return the rows taken."""
    if not runs:
        return 0
    if len(runs) > FEW_RUNS:
        runs = sorted(runs, key=lambda each: each.run.id != context.run.id)
    x = 1
    y = 0
    for each in runs:
        if each.run.id == context.run.id:
            entry = f"● {each.label}", canvas.palette.key
        else:
            entry = f"{each.number} {each.label}", style_of(canvas, each)
        if x > 1 and x + span_width(entry) > canvas.width:
            if y + 1 >= canvas.height // 3:
                break
            x = 1
            y += 1
        x = canvas.line(x, y, entry) + GAP
    return y + 1
