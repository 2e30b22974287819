"""The runs repeated on more seeds, as the table that `compare` prints."""

from ....charts import results_table
from ....charts.canvas import Canvas, Span, wrap
from ....settings.settings import DEFAULT_SEEDS
from ....worker.status import ExperimentStatus
from ...core.context import ViewContext
from ...core.view import Captions, Pane, draw_absence
from .keys import MORE_SEEDS

INVITATION = f"One seed proves little. {MORE_SEEDS.label} repeats these runs on {DEFAULT_SEEDS} seeds."


def height_for(context: ViewContext, width: int) -> int:
    """Return the height that the pane needs, with its border."""
    experiment = context.status.experiment
    if experiment is None or experiment.results is None:
        return 3
    return len(experiment.results.rows) + len(_notes(context, experiment, width - 4)) + 3


def draw(canvas: Canvas, context: ViewContext) -> Captions:
    palette = canvas.palette
    canvas = canvas.padded()
    experiment = context.status.experiment
    if experiment is None:
        draw_absence(canvas, INVITATION)
        return Captions()
    if experiment.error:
        canvas.paragraph(0, experiment.error, palette.bad)
        return Captions()
    if experiment.results is None:
        draw_absence(canvas, "starting…")
        return Captions()
    columns = results_table.fitted(results_table.columns_of(experiment.results), canvas.width)
    titles, *lines = results_table.lines_of(columns)
    canvas.put(0, 0, titles, palette.dim)
    for y, line in enumerate(lines, start=1):
        canvas.put(0, y, line, palette.text)
    for y, line in enumerate(_notes(context, experiment, canvas.width), start=len(lines) + 1):
        canvas.put(0, y, line, palette.dim)
    return Captions([_progress(canvas, experiment)])


def _notes(context: ViewContext, experiment: ExperimentStatus, width: int) -> list[str]:
    notes = results_table.notes_of(experiment.results) if experiment.results else []
    if any(run.id not in experiment.run_ids for run in context.status.runs):
        notes.append("Runs that are hidden, newer, or have other data, context or holdout are left out.")
    return wrap(" ".join(notes), width)


def _progress(canvas: Canvas, experiment: ExperimentStatus) -> list[Span]:
    palette = canvas.palette
    results = experiment.results
    assert results
    if experiment.is_complete:
        return [(f"{results.n_runs:,} runs · {MORE_SEEDS.label} doubles the seeds", palette.dim)]
    count = f"{results.n_finished:,} of {results.n_runs:,} runs"
    return [(count if experiment.is_running else f"stopped after {count}", palette.secondary)]


SEEDS = Pane(
    "Seeds",
    "Each run again from the start, with its forks, on several seeds and one held-out set: the table that "
    "microgpt-tui compare prints. A difference counts only if its interval leaves out 0.",
    draw,
)
