"""The loss of a run on a pair of axes, with its baselines and milestones."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.text import Annotation

from ..charts.loss_range import whole_range
from ..probes.story import Milestone, Story, curve
from ..training.history import Measure
from .clipping import mark_clipped
from .colours import BLUE, GREY, INK, ORANGE, PAPER, other_run_style

CURVE_POINTS = 1000
POINTS_PER_INCH = 72
LABEL_SIZE = (100, 16)  # about the width and height of a milestone's label, in points


def plot_loss(axes: Axes, story: Story, label_milestones: bool) -> None:
    snapshot = story.snapshot
    history = snapshot.history.until(snapshot.step)
    last_step = story.last_step
    passed = [milestone for milestone in story.milestones if milestone.step]
    milestone_steps = [milestone.step for milestone in passed]

    sampled = np.linspace(1, last_step, CURVE_POINTS).astype(int)
    others = []
    for other in story.others:
        colour, dashes = other_run_style(other.number)
        line = curve(other.history, sampled)
        axes.plot(*line, color=colour, linestyle=dashes, linewidth=1.3, label=other.title)
        others.append((line, colour))
    trained = curve(history, np.append(sampled, milestone_steps))
    axes.plot(*trained, color=BLUE, linewidth=2.2, label=story.titled("train, smoothed"))
    held_out = history.series(Measure.LOSS)
    if history.evaluations:
        axes.plot(*held_out, "s--", color=ORANGE, markersize=3.5, linewidth=1.2, label="held-out")
    on_parent = history.parent_series()
    if history.parent_losses:
        axes.plot(*on_parent, "-.", color=INK, linewidth=1.5, label="parent's data")
    baselines = snapshot.setup.corpus.baselines
    low, high = whole_range([[trained, held_out, on_parent], *([line] for line, _ in others)], baselines.values())
    margin = 0.05 * (high - low)
    axes.set(xlim=(-0.015 * last_step, 1.015 * last_step), xlabel="step")
    axes.set(ylim=(low - margin, high + margin), ylabel=snapshot.setup.corpus.loss_name)
    mark_clipped(axes, [*others, (trained, BLUE), (held_out, ORANGE), (on_parent, INK)])
    _baselines(axes, baselines)
    near_top = float(np.interp(0.8, [0, 1], axes.get_ylim()))
    axes.plot(milestone_steps, [milestone.loss for milestone in passed], "o", color=INK, label="milestones")
    if label_milestones:
        for milestone in passed:
            _label(axes, milestone, is_late=milestone.step > 0.9 * last_step, is_high=milestone.loss > near_top)
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4 if history.parent_losses else 3, fontsize=12)


def _baselines(axes: Axes, baselines: dict[str, float]) -> None:
    """Draw the baselines and label them. Labels that would overlap become one."""
    for value in baselines.values():
        axes.axhline(value, color=GREY, linestyle=":", linewidth=1.2)
    label_height = 0.07 * np.ptp(axes.get_ylim())
    labels: list[tuple[float, str]] = []
    for name, value in sorted(baselines.items(), key=lambda baseline: -baseline[1]):
        label = f"{name} {value:.2f}"
        if labels and labels[-1][0] - value < label_height:
            _, above = labels.pop()
            label = f"{above}\n{label}"
        labels.append((value, label))
    for value, label in labels:
        axes.text(1.01, value, label, transform=axes.get_yaxis_transform(), va="center", color=GREY, size=12)


def _label(axes: Axes, milestone: Milestone, is_late: bool, is_high: bool) -> None:
    _, top = axes.get_ylim()
    if milestone.loss > top:  # It is listed at the top, clear of the legend above.
        offset = (-24 if is_late else 24, -22 - 18 * sum(text.xy[1] == top for text in _annotations(axes)))
    elif is_late:
        offset = (-14, 44)
    elif is_high:
        offset = (24, 14)
    else:
        offset = (24, 44)
    if milestone.loss <= top and not is_late:
        offset = _above_earlier_labels(axes, (milestone.step, milestone.loss), offset)
    axes.annotate(
        f"step {milestone.step:,}: {milestone.loss:.2f}",
        xy=(milestone.step, min(milestone.loss, top)),
        annotation_clip=False,
        xytext=offset,
        textcoords="offset points",
        size=13,
        ha="right" if is_late else "left",
        bbox={"facecolor": PAPER, "alpha": 0.8, "linewidth": 0, "pad": 1},
        arrowprops={"arrowstyle": "-", "color": GREY, "relpos": (1.0 if is_late else 0.0, 0)},
    )


def _above_earlier_labels(axes: Axes, point: tuple[float, float], offset: tuple[int, int]) -> tuple[int, int]:
    """Raise a label until it covers no other. On a flat curve, as in fine-tuning, early milestones lie side by side."""

    def place(xy: Any, by: Any) -> Any:
        return axes.transData.transform(xy) * POINTS_PER_INCH / axes.figure.dpi + by

    taken = [place(label.xy, label.xyann) for label in _annotations(axes)]
    while any((np.abs(place(point, offset) - other) < LABEL_SIZE).all() for other in taken):
        offset = offset[0], offset[1] + 4
    return offset


def _annotations(axes: Axes) -> list[Annotation]:
    return [text for text in axes.texts if isinstance(text, Annotation)]
