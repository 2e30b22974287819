"""Mark what a chart of the loss leaves off its top."""

from collections.abc import Iterable

from matplotlib.axes import Axes

from ..charts.loss_range import OFF_TOP, Curve, clipped_latest, clipped_peaks
from .colours import PAPER

LINE_POINTS = 15


def mark_clipped(axes: Axes, curves: Iterable[tuple[Curve, str]]) -> None:
    """Mark each curve in its colour, and write its latest value if that is off the top. Set the limits first."""
    _, high = axes.get_ylim()
    n_written = 0
    for curve, colour in curves:
        if peaks := clipped_peaks(curve, high):
            axes.plot(peaks, [high] * len(peaks), "^", color=colour, markersize=9, clip_on=False, zorder=4)
        if latest := clipped_latest(curve, high):
            n_written += 1
            steps, _ = curve
            is_late = steps[-1] > axes.get_xlim()[1] / 2
            axes.annotate(
                f"{OFF_TOP} {latest}",
                xy=(steps[-1], high),
                xytext=(0, -5 - LINE_POINTS * n_written),
                textcoords="offset points",
                color=colour,
                size=12,
                ha="right" if is_late else "left",
                bbox={"facecolor": PAPER, "alpha": 0.8, "linewidth": 0, "pad": 1},
                annotation_clip=False,
            ).set_in_layout(False)
