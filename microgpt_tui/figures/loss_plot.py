"""The loss of a run on a pair of axes, with its baselines and milestones."""

import numpy as np
from matplotlib.axes import Axes

from ..probes.story import Milestone, Story, curve
from .colours import BLUE, GREY, INK, ORANGE, PAPER, other_run_style

CURVE_POINTS = 1000


def plot_loss(axes: Axes, story: Story, label_milestones: bool) -> None:
    snapshot = story.snapshot
    history = snapshot.history.until(snapshot.step)
    last_step = story.last_step
    passed = [milestone for milestone in story.milestones if milestone.step]
    milestone_steps = [milestone.step for milestone in passed]

    sampled = np.linspace(1, last_step, CURVE_POINTS).astype(int)
    for other in story.others:
        colour, dashes = other_run_style(other.number)
        axes.plot(*curve(other.history, sampled), color=colour, linestyle=dashes, linewidth=1.3, label=other.title)
    steps, losses = curve(history, np.append(sampled, milestone_steps))
    axes.plot(steps, losses, color=BLUE, linewidth=2.2, label=story.titled("train, smoothed"))
    if history.evaluations:
        tested_steps = [evaluation.step for evaluation in history.evaluations]
        held_out = [evaluation.loss for evaluation in history.evaluations]
        axes.plot(tested_steps, held_out, "s--", color=ORANGE, markersize=3.5, linewidth=1.2, label="held-out")
    axes.set(xlim=(-0.015 * last_step, 1.015 * last_step), xlabel="step", ylabel="loss")
    _baselines(axes, snapshot.setup.corpus.baselines)
    near_top = float(np.interp(0.8, [0, 1], axes.get_ylim()))
    axes.plot(milestone_steps, [milestone.loss for milestone in passed], "o", color=INK, label="milestones")
    if label_milestones:
        for milestone in passed:
            _label(axes, milestone, is_late=milestone.step > 0.9 * last_step, is_high=milestone.loss > near_top)
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, fontsize=12)


def _baselines(axes: Axes, baselines: dict[str, float]) -> None:
    """Labels that would overlap become one."""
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
    if is_late:
        offset = (-14, 44)
    elif is_high:
        offset = (24, 14)
    else:
        offset = (24, 44)
    axes.annotate(
        f"step {milestone.step:,}: {milestone.loss:.2f}",
        xy=(milestone.step, milestone.loss),
        xytext=offset,
        textcoords="offset points",
        size=13,
        ha="right" if is_late else "left",
        bbox={"facecolor": PAPER, "alpha": 0.8, "linewidth": 0, "pad": 1},
        arrowprops={"arrowstyle": "-", "color": GREY, "relpos": (1.0 if is_late else 0.0, 0)},
    )
