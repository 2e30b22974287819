"""Samples with their marks, and the temperature and draws that all samples share."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil

from ... import glyphs
from ...charts.canvas import Canvas, Span
from ...data.list_corpus import as_list
from ...probes.samples import SIGNS, Mark, Sample, marks_of
from ..core.actions import Handler, update
from ..core.context import ViewContext
from ..core.shortcuts import Binding, pair, shortcut
from ..core.state import State

MAX_TEMPERATURE = 2.0
TEMPERATURE_STEP = 0.05
SHORT_NAMES = {Mark.TRAINED: "trained", Mark.IN_DATA: "in data", Mark.RIGHT_TRAINED: "trained", Mark.RIGHT: "unseen"}
SHORTEST_NAMES = {Mark.TRAINED: "seen", Mark.IN_DATA: "data", Mark.RIGHT_TRAINED: "seen", Mark.RIGHT: "unseen"}


@dataclass(frozen=True)
class SamplingState(State):
    temperature: float = 0.0
    redraws: int = 0
    comparing: bool = False  # whether the user has switched between runs

    def for_other_data(self) -> SamplingState:
        return self

    def at_temperature(self, temperature: float) -> SamplingState:
        on_the_scale = round(temperature / TEMPERATURE_STEP) * TEMPERATURE_STEP
        return replace(self, temperature=round(min(MAX_TEMPERATURE, max(0, on_the_scale)), 2))


def set_temperature(temperature: float) -> Handler:
    return update(SamplingState, lambda now: now.at_temperature(temperature))


def _change_temperature(by: float) -> Handler:
    return update(SamplingState, lambda now: now.at_temperature(now.temperature + by))


TEMPERATURE = pair(
    "+-",
    Binding("+ =", "hotter samples", _change_temperature(TEMPERATURE_STEP)),
    Binding("- _", "cooler samples", _change_temperature(-TEMPERATURE_STEP)),
    brief="temp",
)
REDRAW = shortcut(
    "r",
    "new random draws for the samples",
    update(SamplingState, lambda now: replace(now, redraws=now.redraws + 1)),
    zoomed_brief="redraw",
)


def column_width(context: ViewContext) -> int:
    """Return the width of a column of samples. It follows from the data alone, so that the columns hold still."""
    return max(8, as_list(context.corpus).usual_width) + 3


def would_cut_answers(context: ViewContext, width: int) -> bool:
    """Tell whether a column is too narrow for given questions and their answers, so that questions must give way."""
    return context.corpus.answer_only and width < column_width(context)


def grid(canvas: Canvas, context: ViewContext, samples: Sequence[Sample]) -> int:
    """Draw samples down the columns, as far apart as there is room for, and return how many fit."""
    max_columns = max(1, (canvas.width + 1) // column_width(context))
    spacing = 2 if max_columns * ceil(canvas.height / 2) >= len(samples) else 1
    max_rows = max(1, ceil(canvas.height / spacing))
    airy_columns = canvas.width // (column_width(context) + 8)
    columns = min(max_columns, max(ceil(len(samples) / max_rows), airy_columns, 1))
    rows = min(max_rows, ceil(len(samples) / columns))
    width = (canvas.width + 1) // columns
    keep_end = would_cut_answers(context, width)
    shown = samples[: rows * columns]
    for i, sample in enumerate(shown):
        column, row = divmod(i, rows)
        canvas.line(column * width, row * spacing, *marked(canvas, sample, width - 1, keep_end))
    return len(shown)


def marked(canvas: Canvas, sample: Sample, width: int, keep_end: bool = False) -> list[Span]:
    text = glyphs.shorten(sample.label, width - 2, keep_end)
    style = canvas.palette.text if sample.text else canvas.palette.faint
    return [sign(canvas, sample.mark), (" " + text, style)]


def legends(canvas: Canvas, context: ViewContext) -> list[list[Span]]:
    """Return the ways to write the legend of the marks, from the longest to the shortest."""
    marks = marks_of(context.corpus)
    return [
        _legend(canvas, marks, gap="  ", names={}),
        _legend(canvas, marks, gap=" ", names={}),
        _legend(canvas, marks, gap=" ", names=SHORT_NAMES),
        _legend(canvas, marks, gap=" ", names=SHORTEST_NAMES),
        _legend(canvas, marks[:3], gap=" ", names=SHORTEST_NAMES | {Mark.RIGHT: "new"}),
    ]


def _legend(canvas: Canvas, marks: list[Mark], gap: str, names: dict[Mark, str]) -> list[Span]:
    dim = canvas.palette.dim
    spans: list[Span] = []
    for mark in marks:
        spans += [(gap, dim), sign(canvas, mark), (f" {names.get(mark, mark.value)}", dim)]
    return spans[1:]


def sign(canvas: Canvas, mark: Mark) -> Span:
    palette = canvas.palette
    styles = {Mark.NEW: palette.good, Mark.RIGHT: palette.good, Mark.WRONG: palette.bad}
    return SIGNS[mark], styles.get(mark, palette.secondary)
