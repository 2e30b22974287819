"""All that the figures of a list and the figures of prose draw differently."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from .. import glyphs
from ..data.list_corpus import as_list
from ..model.recording.labels import Head
from ..probes.samples import SIGNS, Sample, marks_of
from ..probes.story import Milestone, Story
from . import attention_plot, passage_plot

ROW_WIDTH = 11  # A sample has this many cells in the table of milestones.
PAGE_WIDTH = 22  # It has this many in the summary.


class Kind(NamedTuple):
    """The words and the plots that suit a story's kind of data."""

    quoted_word: str  # Attention is shown on this word.
    attention_title: str
    plot_attention: Callable[[Figure | SubFigure, Sequence[Head], Sequence[Milestone], bool, attention_plot.Room], None]
    plot_row: Callable[[Axes, float, float, Milestone], None]  # This draws what the model wrote as a row of a table.
    plot_page: Callable[[SubFigure, Milestone], None]  # This draws the same in a corner of the summary.
    key: str  # This explains the marks on what the model wrote.
    small_key_size: int


def kind_of(story: Story) -> Kind:
    return _prose_kind(story) if story.snapshot.setup.corpus.is_prose else _list_kind(story)


def _list_kind(story: Story) -> Kind:
    word = _quoted_word(story, 24)
    corpus = as_list(story.snapshot.setup.corpus)
    needed = corpus.usual_width if corpus.answer_only else 0  # With less room, a given question gives way.
    return Kind(
        quoted_word=word,
        attention_title=f"Attention on {word}: each row shows where that letter looks",
        plot_attention=attention_plot.plot_grids,
        plot_row=partial(_samples_row, keep_end=needed > ROW_WIDTH),
        plot_page=partial(_samples_page, keep_end=needed > PAGE_WIDTH),
        key="    ".join(f"{SIGNS[mark]} {mark.value}" for mark in marks_of(corpus)),
        small_key_size=11,
    )


def _prose_kind(story: Story) -> Kind:
    return Kind(
        quoted_word=_quoted_word(story, 40),
        attention_title="Attention: each row shows where one head looks from the last letter",
        plot_attention=attention_plot.plot_rows,
        plot_row=_passage_row,
        plot_page=_passage_page,
        key=passage_plot.KEY,
        small_key_size=9,
    )


def _quoted_word(story: Story, width: int) -> str:
    return f"“{glyphs.shorten(glyphs.legible(story.start.forward.word), width)}”"


def _samples_row(axes: Axes, x: float, y: float, milestone: Milestone, keep_end: bool) -> None:
    for column, sample in enumerate(milestone.samples):
        axes.text(x + column, y, _marked(sample, ROW_WIDTH, keep_end), size=16)


def _samples_page(figure: SubFigure, milestone: Milestone, keep_end: bool) -> None:
    for row, sample in enumerate(milestone.samples):
        figure.text(0.2, 0.76 - 0.135 * row, _marked(sample, PAGE_WIDTH, keep_end), size=17)


def _marked(sample: Sample, width: int, keep_end: bool) -> str:
    return f"{SIGNS[sample.mark]} {glyphs.shorten(sample.label, width, keep_end)}"


def _passage_row(axes: Axes, x: float, y: float, milestone: Milestone) -> None:
    assert milestone.passage, "every milestone of prose has a passage"
    passage_plot.plot_passage(axes, x, y - 0.19, milestone.passage, width=84, n_rows=2, size=13, flow=True)


def _passage_page(figure: SubFigure, milestone: Milestone) -> None:
    assert milestone.passage, "every milestone of prose has a passage"
    page = figure.add_axes((0.04, 0.12, 0.94, 0.72))
    page.set_axis_off()
    passage_plot.plot_passage(page, 0, 0.93, milestone.passage, width=36, n_rows=10, size=12)
