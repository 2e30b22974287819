import unicodedata
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from microgpt_tui import glyphs
from microgpt_tui.charts import ascii, bars, dots
from microgpt_tui.charts.canvas import Canvas, wrap
from microgpt_tui.charts.palette import palette_for
from microgpt_tui.charts.plot import Plot

pytestmark = pytest.mark.no_compiled_code

PALETTE = palette_for("dark", 256)
TEXT = st.text(st.one_of(st.sampled_from("aさ👍\u0301\x1b \u200d"), st.characters()), max_size=8)


def rows(canvas):
    return ["".join(row) for row in canvas.chars]


@given(st.lists(st.tuples(st.integers(-4, 12), TEXT), max_size=8))
def test_rows_keep_their_width_and_hold_no_control_character(writes):
    canvas = Canvas(12, 1, PALETTE)
    for x, text in writes:
        canvas.part(x=1, width=10).put(x, 0, text)
    [row] = rows(canvas)
    assert glyphs.width(row) == 12
    assert not any(unicodedata.category(char) == "Cc" for char in row)


def test_parts_report_to_their_whole_canvas_the_last_value_of_each_type():
    class Heads(NamedTuple):
        fitted: int

    class Rows(NamedTuple):
        fitted: int

    canvas = Canvas(12, 4, PALETTE)
    canvas.report(Heads(1))
    canvas.part(2, 1).report(Rows(3))
    canvas.box().padded().report(Heads(2))
    assert canvas.measurements == {Heads: Heads(2), Rows: Rows(3)}
    assert Canvas(12, 4, PALETTE).measurements == {}


@given(st.characters())
def test_every_symbol_can_be_seen(symbol):
    shown = glyphs.visible(symbol)
    assert glyphs.width(shown) in (1, 2)
    assert not shown.isspace()


def test_only_a_decoding_error_looks_like_one():
    shown = glyphs.visible("\u200c\u200d\u200b\ufffd")
    assert shown == "¦‿▫\ufffd"
    assert shown.translate(ascii.TABLE) == "|~??"


@given(st.text("aさ\u0301", max_size=8), st.integers(0, 9), st.booleans())
def test_shortened_text_fits(text, room, keep_end):
    assert glyphs.width(glyphs.shorten(text, room, keep_end)) <= room


@given(st.text("abさ ", max_size=60), st.integers(2, 20))
def test_wrapping_loses_nothing_and_fits(text, width):
    lines = wrap(text, width)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert max(map(glyphs.width, lines)) <= width


@given(low=st.floats(0, 5) | st.floats(0, 800), span=st.floats(0.1, 50), height=st.integers(5, 45))
@example(low=0.0, span=0.1, height=42)  # 0.005
@example(low=9.8, span=0.5, height=30)  # 10.05
@example(low=60.0, span=39.9, height=12)  # 100.0
@example(low=700.0, span=0.1, height=42)  # 700.005
def test_a_value_lands_on_the_row_that_its_label_names(low, span, height):
    canvas = Canvas(40, height, PALETTE)
    plot = Plot(canvas, 100)
    plot.axes(low, low + span)
    plot.upright(0, PALETTE.text)
    *plot_rows, x_axis = rows(canvas)
    axis = plot_rows[0].index("┊") - 1
    assert all(row[axis] in "┤│" for row in plot_rows)
    assert x_axis.startswith(" " * axis)
    assert x_axis[axis + 1] == "0"
    labels = {y: float(row[:axis]) for y, row in enumerate(plot_rows) if row[axis] == "┤"}
    assert labels
    assert plot.low <= low
    assert low + span <= plot.high
    for y, value in labels.items():
        _, row = dots.cell(plot.inside, *plot.place(0, value))
        assert row == y


def test_columns_are_as_tall_as_their_shares():
    canvas = Canvas(4, 2, PALETTE)
    bars.columns(canvas, np.array([0, 0.001, 0.75, 1]), PALETTE.text)
    assert rows(canvas) == ["  ▄█", " ▁██"]
