"""The figures of one run."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .. import glyphs
from ..probes.embeddings import vowels_of
from ..probes.parameters import Histogram
from ..probes.samples import SIGNS, Sample, marks_of
from ..probes.story import Story
from ..training.snapshot import Snapshot
from . import passage_plot
from .accuracy_plot import plot_accuracy
from .attention_plot import SUMMARY_ROOM, plot_attention
from .colours import BLUE, GREY, ORANGE, RULE
from .letter_plot import plot_letters
from .loss_plot import plot_loss


def loss_curve(figure: Figure, story: Story, _: bool) -> None:
    figure.suptitle(f"The loss while training on {_data(story)}")
    plot_loss(figure.subplots(), story, label_milestones=True)


def generated_names(figure: Figure, story: Story, _: bool) -> None:
    figure.suptitle("What it writes, from the same random draws")
    axes = figure.subplots()
    rows = story.milestones
    axes.set(xlim=(0, 6.4), ylim=(max(7, len(rows)) + 0.5, -0.5))
    axes.set_axis_off()
    axes.text(0.55, 0, "step", ha="right", color=GREY)
    axes.text(0.75, 0, "loss", color=GREY)
    axes.text(1.4, 0, _key(story), color=GREY)
    for y, milestone in enumerate(rows, start=1):
        axes.axhline(y - 0.6, color=RULE, linewidth=1)
        axes.text(0.55, y, f"{milestone.step:,}", ha="right", weight="bold", size=18)
        axes.text(0.75, y, f"{milestone.loss:.2f}" if milestone.step else "", color=BLUE, size=18)
        if milestone.passage:
            passage_plot.plot_passage(axes, 1.4, y - 0.19, milestone.passage, width=84, n_rows=2, size=13, flow=True)
        for x, sample in enumerate(milestone.samples):
            axes.text(1.4 + x, y, _marked(sample, 11), size=16)


def param_distribution(figure: Figure, story: Story, _: bool) -> None:
    figure.suptitle("How the weights spread from the outline of step 0")
    shown = [story.start, *(milestone for milestone in story.milestones if milestone.step)]
    grid = figure.subplots(2, 4, sharex=True, sharey=True)
    for axes, milestone in zip(grid.flat, shown):
        _histogram(axes, milestone.histogram, story.start.histogram)
        axes.set_title(f"step {milestone.step:,}, std {milestone.histogram.std:.2f}", size=14)
    for axes in grid.flat[len(shown) :]:
        axes.set_axis_off()
    for axes in grid.flat[max(0, len(shown) - 4) : len(shown)]:  # These are the lowest of each column.
        axes.tick_params(labelbottom=True)
        axes.set_xlabel("value of a weight")
    figure.supylabel("weights", size=15)


def attention_weights(figure: Figure, story: Story, absolute: bool) -> None:
    has_heads = bool(story.snapshot.setup.recording.heads)
    title = f"Attention on {_word(story)}: each row shows where that letter looks"
    if story.start.passage:
        title = "Attention: each row shows where one head looks from the last letter"
    figure.suptitle(title if has_heads else "Attention")
    plot_attention(figure, story.snapshot.setup.recording.heads, story.early_middle_end, absolute)


def summary(figure: Figure, story: Story, absolute: bool) -> None:
    now = story.milestones[-1]
    figure.suptitle(f"{story.snapshot.setup.layout.size:,} weights after {now.step:,} steps on {_data(story)}")
    loss, spread, heads, names = figure.subfigures(2, 2, squeeze=False, width_ratios=(2.2, 1)).flat
    plot_loss(loss.subplots(), story, label_milestones=False)
    axes = spread.subplots()
    _histogram(axes, now.histogram, story.start.histogram)
    axes.set(xlabel="value of a weight", ylabel="weights")
    axes.legend([f"step {now.step:,}", "step 0"], loc="upper right", fontsize=10, handlelength=1)
    heads.suptitle(f"attention on {_word(story)}", size=15)
    plot_attention(heads, story.snapshot.setup.recording.heads, [now], absolute, room=SUMMARY_ROOM)
    names.suptitle("samples", size=15)
    if now.passage:
        page = names.add_axes((0.04, 0.12, 0.94, 0.72))
        page.set_axis_off()
        passage_plot.plot_passage(page, 0, 0.93, now.passage, width=36, n_rows=10, size=12)
    for y, sample in enumerate(now.samples):
        names.text(0.2, 0.76 - 0.135 * y, _marked(sample, 22), size=17)
    names.text(0.5, 0.06, _key(story), color=GREY, size=9 if now.passage else 11, ha="center")


def letter_map(figure: Figure, story: Story, _: bool) -> None:
    vowels = "; vowels are circled" if vowels_of(story.snapshot.setup.corpus) else ""
    figure.suptitle(f"Letters that it treats alike lie close together{vowels}")
    plot_letters(figure, Snapshot.initial(story.snapshot.setup), story.snapshot)


def accuracy(figure: Figure, story: Story, _: bool) -> None:
    figure.suptitle(f"The accuracy while training on {_data(story)}")
    plot_accuracy(figure.subplots(), story)


def _histogram(axes: Axes, now: Histogram, start: Histogram) -> None:
    edges = np.linspace(-now.limit, now.limit, len(now.counts) + 1)
    axes.stairs(now.counts, edges, fill=True, color=BLUE)
    axes.stairs(start.counts, edges, color=ORANGE, linewidth=1.5)


def _marked(sample: Sample, width: int) -> str:
    return f"{SIGNS[sample.mark]} {glyphs.shorten(sample.label, width)}"


def _key(story: Story) -> str:
    if story.snapshot.setup.corpus.is_prose:
        return passage_plot.KEY
    return "    ".join(f"{SIGNS[mark]} {mark.value}" for mark in marks_of(story.snapshot.setup.corpus))


def _data(story: Story) -> str:
    setup = story.snapshot.setup
    data = glyphs.shorten(glyphs.escape_controls(setup.corpus.text.name), 30)
    if setup.model.is_original:
        return data
    return f"{data} ({glyphs.shorten(glyphs.escape_controls(setup.model.title), 20)})"


def _word(story: Story) -> str:
    return f"“{glyphs.shorten(glyphs.legible(story.start.forward.word), 40 if story.start.passage else 24)}”"


Drawing = Callable[[Figure, Story, bool], None]
TASK_FIGURES: dict[str, Drawing] = {"07_accuracy": accuracy}
FIGURES: dict[str, Drawing] = {
    "01_loss_curve": loss_curve,
    "02_generated_names": generated_names,
    "03_param_distribution": param_distribution,
    "04_attention_weights": attention_weights,
    "05_summary": summary,
    "06_letter_map": letter_map,
}
