"""An experiment's results as text, for the command and the screen alike."""

import statistics
from typing import NamedTuple

from .. import glyphs
from ..experiments.results import Results, Row
from ..experiments.significance import CONFIDENCE, MIN_SEEDS
from ..training.history import Measure

GAP = "  "
DIFFERENCE = "difference"
NAMES = {Measure.LOSS: "held-out loss", Measure.ACCURACY: "accuracy"}


class Column(NamedTuple):
    title: str
    cells: list[str]
    is_text: bool = False  # Text is aligned to the left.
    rank: int = 0  # Where room is short, the column of the highest rank is dropped first.

    @property
    def width(self) -> int:
        return max(map(glyphs.width, [self.title, *self.cells]))

    def padded(self, cell: str) -> str:
        spaces = " " * (self.width - glyphs.width(cell))
        return cell + spaces if self.is_text else spaces + cell


def lines_of(columns: list[Column]) -> list[str]:
    """Return the line of titles, and then a line for each row."""
    padded = [[column.padded(cell) for cell in [column.title, *column.cells]] for column in columns]
    return [GAP.join(cells).rstrip() for cells in zip(*padded)]


def width_of(columns: list[Column]) -> int:
    return sum(column.width + len(GAP) for column in columns) - len(GAP)


def stacked(columns: list[Column], width: int) -> list[str]:
    """Lay out one table or, where that would be too wide, two that both begin with the first column."""
    if width_of(columns) <= width:
        return lines_of(columns)
    label, *rest = columns
    cuts = [i for i in range(1, len(rest)) if rest[i].title != DIFFERENCE]  # A difference stays beside its figure.
    cut = min(cuts, key=lambda i: max(width_of(rest[:i]), width_of(rest[i:])), default=1)
    return [*lines_of([label, *rest[:cut]]), "", *lines_of([label, *rest[cut:]])]


def fitted(columns: list[Column], width: int) -> list[Column]:
    """Fit a table to a width: drop the columns that matter least, and then shorten the first column of text."""
    columns = columns.copy()
    while width_of(columns) > width and (least := max(columns, key=lambda column: column.rank)).rank:
        columns.remove(least)
    i, text = next((i, column) for i, column in enumerate(columns) if column.is_text)
    room = max(len(text.title), text.width + width - width_of(columns))
    columns[i] = text._replace(cells=[glyphs.shorten(cell, room) for cell in text.cells])
    return columns


def columns_of(results: Results) -> list[Column]:
    rows = results.rows
    measures = [Measure.LOSS, Measure.ACCURACY] if results.is_task else [Measure.LOSS]
    columns = [
        Column("settings", [row.label for row in rows], is_text=True),
        Column("parameters", [f"{row.n_weights:,}" for row in rows], rank=2),
    ]
    if any(len(row.finals(Measure.LOSS)) < len(results.seeds) for row in rows):
        columns.append(Column("runs", [_runs(row) for row in rows], is_text=True))
    for measure in measures:
        is_judged = measure is results.judged_by
        columns.append(Column(NAMES[measure], [spread(row, measure) for row in rows], rank=0 if is_judged else 1))
        if len(rows) > 1:
            differences = [_difference(results, row, measure) for row in rows]
            columns.append(Column(DIFFERENCE, differences, rank=0 if is_judged else 3))
    if len(rows) > 1:
        columns.append(Column("verdict", [_verdict(results, row) for row in rows], is_text=True))
    columns.append(Column("on parent's data", [_on_parent(row) for row in rows], rank=1))
    return [column for column in columns if any(column.cells)]


def notes_of(results: Results) -> list[str]:
    """Explain what the table holds, and nothing that it lacks."""
    notes = [f"Mean ± standard deviation {scope_of(results)}." if results.has_deviations else single_runs(results)]
    if results.scores_answers:
        notes.append("In every row, the loss covers only the answers.")
    if len(results.rows) > 1 and len(results.seeds) < MIN_SEEDS:
        notes.append(f"Differences and verdicts need at least {MIN_SEEDS} seeds.")
    if results.has_intervals:
        corrected = f", corrected for {len(results.rows) - 1} comparisons" if len(results.rows) > 2 else ""
        notes.append(f"Differences are from the first row, seed by seed, with a {CONFIDENCE:.0%} interval{corrected}.")
        notes.append(f"The verdict is on the {NAMES[results.judged_by]}: unclear if its interval includes 0.")
    if any(row.n_diverged for row in results.rows):
        notes.append("Diverged runs are not in the means, so their rows cannot be judged, nor any against them.")
    return notes


def scope_of(results: Results) -> str:
    seeds = results.seeds
    return f"over {len(seeds)} seeds, {seeds[0]} to {seeds[-1]}, on the same {results.held_out_amount}"


def single_runs(results: Results) -> str:
    """Describe results in which no row has a standard deviation."""
    seed = f" with seed {results.seeds[0]}" if len(results.seeds) == 1 else ""
    return f"Each result is of one run{seed}, on the same {results.held_out_amount}."


def _runs(row: Row) -> str:
    if row.n_diverged:
        return f"{row.n_diverged} of {len(row.outcomes)} diverged"
    return str(len(row.outcomes))


def figure(value: float, measure: Measure, sign: str = "") -> str:
    if measure is Measure.ACCURACY:
        return f"{value:{sign}z.1%}"
    return f"{value:{sign}z.3f}" if abs(value) < 1e4 else f"{value:{sign}.1e}"


def spread(row: Row, measure: Measure) -> str:
    return _spread(list(row.finals(measure).values()), measure)


def _on_parent(row: Row) -> str:
    losses = [outcome.parent_loss for outcome in row.outcomes.values() if not outcome.diverges_at]
    return _spread([loss for loss in losses if loss is not None], Measure.LOSS)


def _spread(values: list[float], measure: Measure) -> str:
    if not values:
        return ""
    mean = figure(statistics.fmean(values), measure)
    return mean if len(values) == 1 else f"{mean} ± {figure(statistics.stdev(values), measure)}"


def _difference(results: Results, row: Row, measure: Measure) -> str:
    interval = results.difference(row, measure)
    if interval is None:
        return ""
    middle, low, high = (figure(value, measure, sign="+") for value in interval)
    return f"{middle} [{low}, {high}]"


def _verdict(results: Results, row: Row) -> str:
    first = results.rows[0]
    if row is first:
        return ""
    if verdict := results.verdict(row):
        return verdict.value
    return "none: diverged" if row.n_diverged or first.n_diverged else f"none: under {MIN_SEEDS} seeds"
