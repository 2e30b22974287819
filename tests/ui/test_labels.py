"""What is written on the screen agrees with what is drawn there."""

import re
from itertools import pairwise

import numpy as np
import pytest

from microgpt_tui.charts import attention
from microgpt_tui.charts.canvas import Canvas
from microgpt_tui.charts.palette import palette_for
from microgpt_tui.model.recording.sight import Grid
from microgpt_tui.probes.forward import ForwardPass
from microgpt_tui.probes.nodes import neighbourhood
from microgpt_tui.screen.core.context import Size
from microgpt_tui.screen.views.prompt import word
from tests.support import plan_of

from .driving import dashboard

PALETTE = palette_for("dark", 256)  # with fewer colours, levels differ by character and not by style


def in_colour(user):
    return user.app.presenter.draw(Size(*user.app.size), PALETTE)


def chosen(user, pattern):
    """The text of that pattern which is highlighted."""
    canvas = user.app.canvas_widget.canvas
    for chars, styles in zip(canvas.chars, canvas.styles):
        for match in re.finditer(pattern, "".join(chars)):
            if styles[match.start()] == canvas.palette.chosen:
                return match[0]
    return None


def numbered_cells(canvas):
    """(number, unit, level) for each number that is written on a colour of the heat ramp."""
    levels = {style: level for level, (_, style) in enumerate(canvas.palette.heat)}
    cells = []
    for chars, styles in zip(canvas.chars, canvas.styles):
        for match in re.finditer(r"(\d+(?:\.\d)?)([%×]?)", "".join(chars)):
            if (style := styles[match.start()]) in levels:
                cells.append((float(match[1]), match[2], levels[style]))
    return cells


def assert_colours_follow_numbers(cells):
    assert len({level for _, _, level in cells}) > 1
    for (number, _, level), (next_number, _, next_level) in pairwise(sorted(cells)):
        if number == next_number:
            assert level == next_level, f"{number} has two colours"
        assert level <= next_level, f"{next_number} is lower on the ramp than {number}"


def one_head(weights, absolute, cell_width):
    size = len(weights)
    canvas = Canvas(size * cell_width + 4, size + 2, PALETTE)
    fit = attention.Fit(cell_width, cell_height=1, across=1, down=1, rows=size, columns=size)
    attention.grids(
        canvas, fit, [("head", Grid(weights, np.tri(size, dtype=bool)))], ["a"] * size, absolute, numbers=True
    )
    return canvas


@pytest.mark.parametrize("absolute", [False, True])
@pytest.mark.parametrize("cell_width", [4, 5, 12])
def test_rounding_never_gives_one_number_two_colours(absolute, cell_width):
    scores = np.tril(np.random.default_rng(0).lognormal(sigma=1.5, size=(60, 60)))
    weights = scores / scores.sum(axis=1, keepdims=True)
    cells = numbered_cells(one_head(weights, absolute, cell_width))
    assert len(cells) == np.count_nonzero(weights)
    assert_colours_follow_numbers(cells)


@pytest.mark.parametrize(
    ("absolute", "first", "last"),
    [
        (False, (1, "×", 4), [(4, "×", 8), (2, "×", 6), (1, "×", 4), (0.5, "×", 2), (0.2, "×", 0)]),
        (True, (100, "%", 8), [(50, "%", 4), (25, "%", 2), (12, "%", 1), (6, "%", 0), (3, "%", 0)]),
    ],
)
def test_cells_lie_where_the_legend_puts_their_numbers(absolute, first, last):
    weights = np.tri(8) / np.arange(1, 9)[:, None]
    weights[7] = [0.5, 0.25, 0.124, 0.062, 0.03, 0.034, 0, 0]
    canvas = one_head(weights, absolute, cell_width=6)
    cells = numbered_cells(canvas)
    assert cells[0] == first
    assert cells[-8:-3] == last
    legend = "".join(text for text, _ in attention.legend(canvas, absolute))
    assert legend.split()[:2] == (["0%", "100%"] if absolute else ["1/4×", "4×"])


@pytest.mark.parametrize(
    ("view", "keys"),
    [("live", "2o"), ("live", "2"), ("history", "4"), ("history", "5")],
    ids=["one head", "all", "heads", "summary"],
)
async def test_a_cell_s_number_and_colour_agree_on_both_scales(view, keys):
    async with dashboard(size=(200, 50)) as user:
        await user.go_to(1000)
        await user.open(view, *keys)
        for unit, legend in [("×", "4× an even share"), ("%", "100%")]:
            cells = numbered_cells(in_colour(user))
            assert_colours_follow_numbers(cells)
            assert {cell[1] for cell in cells} == {unit}
            assert legend in user.text.splitlines()[-2]
            await user.press("a")


async def test_a_layer_has_one_number_in_every_view():
    async with dashboard(plan_of(n_layer=2), size=(120, 32)) as user:
        assert "L0 H1" in user.text
        await user.open("prompt")
        for layer in (0, 1):
            assert chosen(user, r"L\d H\d") == f"L{layer} H1"
            await user.press("]")
        await user.open("model", "1")
        rows = re.findall(r"attention +layer(\d).*?L(\d) H1", user.text, re.DOTALL)
        assert rows == [("0", "0"), ("1", "1")]


async def test_the_heads_of_a_single_layer_count_from_one():
    async with dashboard() as user:
        assert re.findall(r"head (\d)", user.text) == ["1", "2", "3", "4"]


def test_a_surprise_s_number_and_colour_agree():
    losses = np.linspace(0, 12, 400)
    reading = ForwardPass("", ["a"] * len(losses), losses, np.empty(0), np.empty(0, bool))
    canvas = Canvas(word.LABELS + 5 * len(losses), 2, PALETTE)
    word._letters(canvas, reading, range(len(losses)), position=0, width=5)
    assert_colours_follow_numbers(numbered_cells(canvas))
    assert "surprise 0–6" in "".join(canvas.row(1))


def test_the_graph_counts_heads_as_the_labels_do(trained):
    snapshot = trained.newest
    node = int(snapshot.setup.recording.tape.graph.names["layer0.head0.attention"][1][0])
    assert neighbourhood(snapshot, 0, (node,)).node.place.part == "head 1"
