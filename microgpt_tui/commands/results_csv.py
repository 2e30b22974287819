"""An experiment's results as CSV, with a row for each run."""

import csv
import io
import math
from pathlib import Path

from .. import glyphs
from ..experiments.results import Results
from ..experiments.run_labels import in_force
from ..settings.settings import OPTIONS
from ..training.history import Evaluation

SETTINGS = [name for name in OPTIONS if name not in ("preset", "encoding", "whole_rows", "temperature")]
HEADER = ["settings", *SETTINGS, "parameters", "held_out_loss", "accuracy", "held_out_accuracy", "diverged_at"]
FORMULA_STARTS = tuple("=+-@")


def content(results: Results) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(HEADER)
    for row in results.rows:
        settings = in_force(row.plan.choices, row.plan.recording)
        for seed, outcome in row.outcomes.items():
            choices = settings | {"seed": seed, "data": row.plan.text.name, "model": row.plan.model.name}
            last = Evaluation(0, math.nan) if outcome.diverges_at else outcome.evaluations[-1]
            figures = [row.n_weights, last.loss, last.trained_accuracy, last.accuracy, outcome.diverges_at]
            writer.writerow(map(_cell, [row.label, *(choices[name] for name in SETTINGS), *figures]))
    return text.getvalue().encode(errors="replace")


def holds_nothing_else(path: Path) -> bool:
    """Tell whether a file is empty, or begins as the CSV of an experiment does."""
    start = ",".join(HEADER[:2]).encode()
    with path.open("rb") as file:
        return file.read(len(start)) in (b"", start)


def _cell(value: object) -> object:
    if isinstance(value, tuple):
        value = " ".join(value)
    if isinstance(value, str):
        text = glyphs.escape_controls(value)
        return f"'{text}" if text.lstrip().startswith(FORMULA_STARTS) else text  # A spreadsheet would run a formula.
    return "" if isinstance(value, float) and math.isnan(value) else value
