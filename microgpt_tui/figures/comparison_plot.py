"""An experiment's mean curves, with a band of one standard deviation."""

import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from .. import glyphs
from ..charts.loss_range import Curve, settled_range, whole_range
from ..charts.results_table import NAMES, scope_of, single_runs, spread
from ..experiments.results import Results, Row
from ..training.history import Measure
from .clipping import mark_clipped
from .colours import GREY, line_style

LOSS_LABEL = "held-out loss (nats per token)"
ANSWER_LOSS_LABEL = "held-out loss on the answers (nats per token)"
NOTE_WIDTH = 140
MAX_LABEL = 60


def draw_comparison(figure: Figure, results: Results) -> None:
    data = glyphs.shorten(glyphs.escape_controls(results.rows[0].plan.text.name), 30)
    figure.suptitle(f"Runs compared on {data}")
    whole, second = figure.subplots(1, 2)
    means = _curves(whole, results, Measure.LOSS)
    runs = [[mean] for mean, _ in means]
    low, high = whole_range(runs)
    whole.set(ylabel=ANSWER_LOSS_LABEL if results.scores_answers else LOSS_LABEL, ylim=(0.97 * low, 1.03 * high))
    mark_clipped(whole, means)
    _curves(second, results, results.judged_by)
    if results.is_task:
        second.set(ylabel="held-out accuracy", ylim=(-0.02, 1.02))
        second.yaxis.set_major_formatter(PercentFormatter(1))
    else:
        low, high = settled_range(runs)
        second.set(ylabel="the same, where the runs settle", ylim=(low - 0.1 * (high - low), high))
        mark_clipped(second, means)
    second.legend(
        title=f"final {NAMES[results.judged_by]}",
        loc="upper left",
        bbox_to_anchor=(1.01, 1),
        fontsize=12 if len(results.rows) <= 12 else 7,
        ncols=1 + len(results.rows) // 40,
        alignment="left",
    )
    note = single_runs(results)
    if results.has_deviations:
        note = f"Means with a band of one standard deviation {scope_of(results)}."
    if any(row.n_diverged for row in results.rows):
        note += " Diverged runs are left out."
    figure.supxlabel(textwrap.fill(note, NOTE_WIDTH), size=12, color=GREY)


def _curves(axes: Axes, results: Results, measure: Measure) -> list[tuple[Curve, str]]:
    """Draw the mean curves, and return each with its colour."""
    means = []
    for i, row in enumerate(results.rows):
        steps, values = row.curves(measure)
        mean = values.mean(axis=0) if len(values) else values
        colour, dashes = line_style(i)
        axes.plot(steps, mean, color=colour, linestyle=dashes, linewidth=2, label=_label(results, row))
        if len(values) > 1:
            deviation = values.std(axis=0, ddof=1)
            most = None if measure is Measure.LOSS else 1
            low, high = np.clip([mean - deviation, mean + deviation], 0, most)
            axes.fill_between(steps, low, high, color=colour, alpha=0.18, linewidth=0)
        means.append(((steps, mean), colour))
    axes.set(xlabel="step", xlim=(0, None))
    return means


def _label(results: Results, row: Row) -> str:
    # matplotlib leaves a label that starts with _ out of the legend.
    label = f"{glyphs.shorten(row.label, MAX_LABEL)}: {spread(row, results.judged_by)}".lstrip("_")
    if row.n_diverged:
        return f"{label.rstrip()} ({row.n_diverged} diverged)"
    return label if len(row.outcomes) == len(results.seeds) else f"{label} ({len(row.outcomes)} finished)"
