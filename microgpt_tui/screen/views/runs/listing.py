"""A row for each run: what sets it apart, and its held-out figures."""

from collections.abc import Callable

from ....charts.canvas import Canvas, window
from ....charts.results_table import Column, figure, fitted, lines_of
from ....training.history import Measure
from ....worker.status import RunSummary
from ...core.context import ViewContext
from ...core.view import Captions, Pane, on_click
from ...widgets.compared_runs import Numbered, is_hidden, is_on_other_tokens, style_of
from . import keys
from .state import all_runs, chosen_run

OTHER_CASES = "*"


def draw(canvas: Canvas, context: ViewContext) -> Captions:
    palette = canvas.palette
    runs = all_runs(context)
    chosen = chosen_run(context)
    titles, *lines = lines_of(fitted(_columns(context, runs), canvas.width - 3))
    canvas.put(2, 0, titles, palette.dim)
    shown = window(len(runs), canvas.height - 1, chosen.number - 1)
    for y, index in enumerate(shown, start=1):
        each = runs[index]
        if each.run.id == context.run.id:
            style = palette.key
        else:
            style = palette.faint if is_hidden(context, each.run) else style_of(canvas, each)
        canvas.put(2, y, lines[index], style)
        if each.number == chosen.number:
            canvas.put(0, y, "▸", palette.key)
        on_click(canvas.part(y=y, height=1), keys.choose(each.run.id))
    top = f"{shown.start + 1}–{shown.stop} of {len(runs)}" if len(shown) < len(runs) else "on held-out documents"
    bottom = "● the run shown"
    if not all(each.run.has_cases_of(context.run) for each in runs):
        bottom += f"  {OTHER_CASES} evaluated on other documents than that run"
    return Captions([[(top, palette.dim)]], [[(bottom, palette.dim)]])


def _columns(context: ViewContext, runs: list[Numbered]) -> list[Column]:
    def column(title: str, cell: Callable[[RunSummary], str], rank: int = 0) -> Column:
        return Column(title, [cell(each.run) for each in runs], rank=rank)

    columns = [
        Column("", [("● " if each.run.id == context.run.id else "") + str(each.number) for each in runs]),
        Column("settings", [_label(context, each) for each in runs], is_text=True),
        column("parameters", lambda run: f"{run.setup.layout.size:,}", rank=3),
        column("step", _progress),
        column("final loss", lambda run: _final(context, run, Measure.LOSS)),
    ]
    if any(each.run.setup.corpus.task for each in runs):
        columns.append(column("accuracy", lambda run: _final(context, run, Measure.ACCURACY)))
    return [*columns, column("best", _best, rank=1)]


def _label(context: ViewContext, each: Numbered) -> str:
    return f"hidden: {each.label}" if is_hidden(context, each.run) else each.label


def _progress(run: RunSummary) -> str:
    if run.diverges_at:
        return f"diverged at {run.diverges_at}"
    reached = run.history.last_step
    return str(reached) if reached == run.schedule.steps else f"{reached}/{run.schedule.steps}"


def _final(context: ViewContext, run: RunSummary, measure: Measure) -> str:
    """Return a run's final figure or, while it trains, the latest so far."""
    _, values = run.history.series(measure)
    if run.diverges_at or not len(values):
        return "–"
    if is_on_other_tokens(context, run, measure):
        return "other tokens"
    return ("" if run.has_cases_of(context.run) else OTHER_CASES) + figure(values[-1], measure)


def _best(run: RunSummary) -> str:
    best = run.history.best
    if best is None:
        return "–"
    is_task = run.setup.corpus.task is not None
    written = figure(best.accuracy, Measure.ACCURACY) if is_task else figure(best.comparable_loss, Measure.LOSS)
    return f"{written} at {best.step}"


LISTING = Pane(
    "Runs",
    "Every run, with the settings in which it differs from the others. Its final figures are those of its latest "
    "evaluation, and its best figure is that of the evaluation which b goes to. A seed also chooses the held-out "
    "documents, unless --split-seed fixes them, and that alone can move the loss by more than most edits do.",
    draw,
)
