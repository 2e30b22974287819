"""The figures of one run."""

import textwrap
from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from .. import glyphs
from ..data.list_corpus import as_list
from ..model.recording.labels import NO_HEADS
from ..probes.embeddings import vowels_of
from ..probes.parameters import Histogram
from ..probes.story import Milestone, Story
from ..training.snapshot import Snapshot
from .accuracy_plot import plot_accuracy
from .attention_plot import SLIDE_ROOM, SUMMARY_ROOM, Room
from .colours import BLUE, GREY, ORANGE, RULE
from .kinds import kind_of
from .letter_plot import plot_letters
from .loss_plot import plot_loss


def loss_curve(figure: Figure, story: Story, _: bool) -> None:
    figure.suptitle(f"The {story.snapshot.setup.corpus.loss_name} while training on {_data(story)}")
    plot_loss(figure.subplots(), story, label_milestones=True)


def generated_names(figure: Figure, story: Story, _: bool) -> None:
    corpus = story.snapshot.setup.corpus
    subject = f"Its answers to {as_list(corpus).questions.title}" if corpus.answer_only else "What it writes"
    figure.suptitle(f"{subject}, from the same random draws")
    axes = figure.subplots()
    kind = kind_of(story)
    rows = story.milestones
    axes.set(xlim=(0, 6.4), ylim=(max(7, len(rows)) + 0.5, -0.5))
    axes.set_axis_off()
    axes.text(0.55, 0, "step", ha="right", color=GREY)
    axes.text(0.75, 0, "loss", color=GREY)
    axes.text(1.4, 0, kind.key, color=GREY)
    for y, milestone in enumerate(rows, start=1):
        axes.axhline(y - 0.6, color=RULE, linewidth=1)
        axes.text(0.55, y, f"{milestone.step:,}", ha="right", weight="bold", size=18)
        axes.text(0.75, y, f"{milestone.loss:.2f}" if milestone.step else "", color=BLUE, size=18)
        kind.plot_row(axes, 1.4, y, milestone)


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
    figure.suptitle(kind_of(story).attention_title if has_heads else "Attention")
    _attention(figure, story, story.early_middle_end, absolute, SLIDE_ROOM)


def summary(figure: Figure, story: Story, absolute: bool) -> None:
    kind = kind_of(story)
    now = story.milestones[-1]
    figure.suptitle(f"{story.snapshot.setup.layout.size:,} weights after {now.step:,} steps on {_data(story)}")
    loss, spread, heads, names = figure.subfigures(2, 2, squeeze=False, width_ratios=(2.2, 1)).flat
    plot_loss(loss.subplots(), story, label_milestones=False)
    axes = spread.subplots()
    _histogram(axes, now.histogram, story.start.histogram)
    axes.set(xlabel="value of a weight", ylabel="weights")
    axes.legend([f"step {now.step:,}", "step 0"], loc="upper right", fontsize=10, handlelength=1)
    heads.suptitle(f"attention on {kind.quoted_word}", size=15)
    _attention(heads, story, [now], absolute, SUMMARY_ROOM)
    names.suptitle("samples", size=15)
    kind.plot_page(names, now)
    names.text(0.5, 0.06, kind.key, color=GREY, size=kind.small_key_size, ha="center")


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


def _attention(
    figure: Figure | SubFigure, story: Story, milestones: Sequence[Milestone], absolute: bool, room: Room
) -> None:
    if heads := story.snapshot.setup.recording.heads:
        kind_of(story).plot_attention(figure, heads, milestones, absolute, room)
    else:
        figure.text(0.5, 0.5, textwrap.fill(NO_HEADS, 60), ha="center", va="center", color=GREY)


def _data(story: Story) -> str:
    setup = story.snapshot.setup
    data = glyphs.shorten(glyphs.escape_controls(setup.corpus.text.name), 30)
    if setup.model.is_original:
        return data
    if setup.model.is_script:
        return glyphs.shorten(glyphs.escape_controls(setup.model.title), 30)
    return f"{data} ({glyphs.shorten(glyphs.escape_controls(setup.model.title), 20)})"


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
