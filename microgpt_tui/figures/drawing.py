"""The five figures."""

from collections.abc import Sequence
from math import ceil

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from .. import glyphs
from ..charts import attention
from ..model.shape import Shape
from ..probes.parameters import Histogram
from ..probes.samples import SIGNS, Sample, marks_of
from ..probes.story import Milestone, Story, curve

BLUE = "#0b62a4"
ORANGE = "#c85a00"
GREY = "#666666"


def loss_curve(figure: Figure, told: Story, _: bool) -> None:
    figure.suptitle(f"The loss while training on {_data(told)}")
    _loss(figure.subplots(), told, label_milestones=True)


def generated_names(figure: Figure, told: Story, _: bool) -> None:
    figure.suptitle("What it writes, from the same random draws")
    axes = figure.subplots()
    rows = told.milestones
    axes.set(xlim=(0, 6.4), ylim=(max(7, len(rows)) + 0.5, -0.5))
    axes.set_axis_off()
    axes.text(0.55, 0, "step", ha="right", color=GREY)
    axes.text(0.75, 0, "loss", color=GREY)
    axes.text(1.4, 0, _key(told), color=GREY)
    for y, milestone in enumerate(rows, start=1):
        axes.axhline(y - 0.6, color="#dddddd", linewidth=1)
        axes.text(0.55, y, f"{milestone.step:,}", ha="right", weight="bold", size=18)
        axes.text(0.75, y, f"{milestone.loss:.2f}" if milestone.step else "", color=BLUE, size=18)
        for x, sample in enumerate(milestone.samples):
            axes.text(1.4 + x, y, _marked(sample, 11), size=16)


def param_distribution(figure: Figure, told: Story, _: bool) -> None:
    figure.suptitle("How the weights spread")
    shown = [told.start, *(milestone for milestone in told.milestones if milestone.step)]
    grid = figure.subplots(2, 4, sharex=True, sharey=True)
    for axes, milestone in zip(grid.flat, shown):
        _histogram(axes, milestone.histogram, told.start.histogram)
        axes.set_title(f"step {milestone.step:,}, std {milestone.histogram.spread:.2f}", size=14)
    for axes in grid.flat[len(shown) :]:
        axes.set_axis_off()
    for axes in grid[0][max(0, len(shown) - 4) :]:
        axes.tick_params(labelbottom=True)
    figure.supxlabel("value of a weight (the outline is step 0)", size=15)
    figure.supylabel("weights", size=15)


def attention_weights(figure: Figure, told: Story, absolute: bool) -> None:
    figure.suptitle(f"Attention on {_word(told)}: each row shows where that letter looks")
    _attention(figure, told.snapshot.setup.shape, told.early_middle_end, absolute)


def summary(figure: Figure, told: Story, absolute: bool) -> None:
    now = told.milestones[-1]
    figure.suptitle(f"{len(told.snapshot.setup.weights):,} weights after {now.step:,} steps on {_data(told)}")
    loss, spread, heads, names = figure.subfigures(2, 2, squeeze=False, width_ratios=(2.2, 1)).flat
    _loss(loss.subplots(), told, label_milestones=False)
    axes = spread.subplots()
    _histogram(axes, now.histogram, told.start.histogram)
    axes.set(xlabel="value of a weight", ylabel="weights")
    axes.legend([f"step {now.step:,}", "step 0"], loc="upper right", fontsize=10, handlelength=1)
    heads.suptitle(f"attention on {_word(told)}", size=15)
    _attention(heads, told.snapshot.setup.shape, [now], absolute)
    names.suptitle("samples", size=15)
    for y, sample in enumerate(now.samples):
        names.text(0.2, 0.76 - 0.135 * y, _marked(sample, 22), size=17)
    names.text(0.5, 0.06, _key(told), color=GREY, size=11, ha="center")


def _loss(axes: Axes, told: Story, label_milestones: bool) -> None:
    snapshot = told.snapshot
    history = snapshot.history.until(snapshot.step)
    steps = snapshot.schedule.steps
    xs, ys = curve(history, np.append(np.linspace(1, steps, 1000).astype(int), [m.step for m in told.milestones]))
    axes.plot(xs, ys, color=BLUE, linewidth=2.2, label="train, smoothed")
    if history.evaluations:
        held = (
            [evaluation.step for evaluation in history.evaluations],
            [evaluation.loss for evaluation in history.evaluations],
        )
        axes.plot(*held, "s--", color=ORANGE, markersize=3.5, linewidth=1.2, label="held-out")
    baselines = snapshot.setup.corpus.baselines
    axes.set(xlim=(-0.015 * steps, 1.015 * steps), xlabel="step", ylabel="loss")
    for value in baselines.values():
        axes.axhline(value, color=GREY, linestyle=":", linewidth=1.2)
    labels = list[tuple[float, str]]()
    gap = 0.07 * np.ptp(axes.get_ylim())
    for name, value in sorted(baselines.items(), key=lambda baseline: -baseline[1]):
        if labels and labels[-1][0] - value < gap:
            labels[-1] = value, f"{labels[-1][1]}\n{name} {value:.2f}"
        else:
            labels.append((value, f"{name} {value:.2f}"))
    for value, label in labels:
        axes.text(1.01, value, label, transform=axes.get_yaxis_transform(), va="center", color=GREY, size=12)
    top = np.interp(0.8, [0, 1], axes.get_ylim())
    passed = [milestone for milestone in told.milestones if milestone.step]
    axes.plot([m.step for m in passed], [m.loss for m in passed], "o", color="black", label="milestones")
    for milestone in passed if label_milestones else []:
        at = (milestone.step, milestone.loss)
        late = milestone.step > 0.9 * steps
        offset = (-14, 44) if late else (24, 14 if milestone.loss > top else 44)
        axes.annotate(
            f"step {milestone.step:,}: {milestone.loss:.2f}", at, offset,
            textcoords="offset points", size=13, ha="right" if late else "left",
            bbox={"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 1},
            arrowprops={"arrowstyle": "-", "color": GREY, "relpos": (float(late), 0)},
        )  # fmt: skip
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, fontsize=12)


def _histogram(axes: Axes, now: Histogram, start: Histogram) -> None:
    edges = np.linspace(-now.limit, now.limit, len(now.counts) + 1)
    axes.stairs(now.counts, edges, fill=True, color=BLUE)
    axes.stairs(start.counts, edges, color=ORANGE, linewidth=1.5)


def _attention(figure: Figure | SubFigure, shape: Shape, milestones: Sequence[Milestone], absolute: bool) -> None:
    """A band for each milestone. Its heads are tiles of one image, since many axes are slow to lay out."""
    labels = milestones[0].reading.labels
    (layers, heads, size, _) = milestones[0].reading.attention.shape
    count = layers * heads
    down = min(range(1, count + 1), key=lambda rows: max(ceil(count / rows) / 2.3, rows * len(milestones)))
    across = ceil(count / down)
    pitch = size + max(1, round(size * (0.2 if down == 1 else 0.35)))
    bands = figure.subplots(len(milestones), 1, squeeze=False)[:, 0]
    lettered = across * pitch <= 70 and down * pitch * len(milestones) <= 45
    small = count > 8
    for axes, milestone in zip(bands, milestones):
        tiles = np.full((down * pitch, across * pitch), np.nan)
        shares = np.where(np.tri(size), attention.shares(milestone.reading.attention, absolute), np.nan)
        for i, (layer, head) in enumerate(np.ndindex(layers, heads)):
            y = i // across * pitch
            x = i % across * pitch
            tiles[y : y + size, x : x + size] = shares[layer, head]
            name = shape.head_name(i)
            axes.text(x + size - 0.5, y - 0.5, name, ha="right", va="top", size=6 if small else 11, color=GREY)
        image = axes.imshow(tiles[: size - pitch, : size - pitch], vmin=0, vmax=1, cmap="viridis", interpolation="none")
        for axis, tiled in ((axes.xaxis, across), (axes.yaxis, down)):
            places = [tile * pitch + i for tile in range(tiled * lettered) for i in range(size)]
            axis.set_ticks(places, labels * tiled * lettered, size=8 if small or size > 8 else 12)
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        axes.set_ylabel(f"step {milestone.step:,}", size=14)
    bar = figure.colorbar(image, ax=list(bands), shrink=0.7)
    bar.set_ticks([0, 0.5, 1], labels=["0%", "50%", "100%"] if absolute else ["¼×", "even", "4×"], size=12)


def _marked(sample: Sample, width: int) -> str:
    return f"{SIGNS[sample.mark]} {glyphs.shorten(sample.label, width)}"


def _key(told: Story) -> str:
    return "    ".join(f"{SIGNS[mark]} {mark.value}" for mark in marks_of(told.snapshot.setup.corpus))


def _data(told: Story) -> str:
    return glyphs.shorten(glyphs.escape_controls(told.snapshot.setup.corpus.text.name), 30)


def _word(told: Story) -> str:
    return f"“{glyphs.shorten(glyphs.visible(told.start.reading.word), 24)}”"


FIGURES = {
    "01_loss_curve": loss_curve,
    "02_generated_names": generated_names,
    "03_param_distribution": param_distribution,
    "04_attention_weights": attention_weights,
    "05_summary": summary,
}
