"""Every chart of the loss keeps each run's latest value in sight, and marks what it leaves off the top."""

import numpy as np
import pytest
from matplotlib.figure import Figure

from microgpt_tui.charts import dots
from microgpt_tui.charts.canvas import Canvas
from microgpt_tui.charts.loss_range import settled_range, whole_range
from microgpt_tui.charts.palette import palette_for
from microgpt_tui.charts.plot import Named, Plot, steady_range
from microgpt_tui.figures.clipping import mark_clipped

pytestmark = pytest.mark.no_compiled_code

PALETTE = palette_for("dark", 256)
STEPS = np.arange(0, 1001, 20)
CALM = 2.4 + 0.9 * np.exp(-STEPS / 50)
RANGES = {"whole": lambda runs: steady_range(*whole_range(runs, [3.3, 2.47])), "settled": settled_range}


def random_curves(seed):
    """Return curves from one start, which may spike, recover slowly, stop early, or run off for good."""
    rng = np.random.default_rng(seed)
    curves = []
    for _ in range(rng.integers(1, 6)):
        end = rng.uniform(0.1, 3.2)
        values = end + (3.3 - end) * np.exp(-STEPS / rng.uniform(20, 400))
        for _ in range(rng.integers(3)):
            since = STEPS - rng.choice(STEPS[1:])
            values += (since >= 0) * 10 ** rng.uniform(-1, 3) * np.exp(-np.abs(since) / 10 ** rng.uniform(1, 3))
        length = rng.choice([len(STEPS), rng.integers(1, len(STEPS))])
        if length > 1 and rng.random() < 0.1:
            values[length - 1] = rng.choice([1e12, np.inf, np.nan])
        curves.append((STEPS[:length], values[:length]))
    return curves


def written(value):
    return f"▲ {value:.2f}" if value < 1e4 else f"▲ {value:.0e}"


@pytest.mark.parametrize("kind", RANGES)
@pytest.mark.parametrize("size", [(38, 8), (118, 30)])
def test_on_the_screen_each_latest_value_is_in_sight_and_what_is_clipped_is_marked(kind, size):
    n_written = 0
    for seed in range(200):
        curves = random_curves(seed)
        plot = Plot(Canvas(*size, PALETTE), 1000)
        plot.axes(*RANGES[kind]([[curve] for curve in curves]))
        for curve in curves:
            plot.curve(*curve, PALETTE.key)
        is_clipped = plot.mark_clipped(Named(f"run {i}", curve, PALETTE.key) for i, curve in enumerate(curves))
        rows = ["".join(plot.inside.row(y)) for y in range(plot.inside.height)]
        assert is_clipped == ("▲" in rows[0]) == any(not values.max() <= plot.high for _, values in curves), seed
        for i, (steps, values) in enumerate(curves):
            assert plot.low <= np.nanmin(values), seed
            if values[-1] <= plot.high:
                x, y = dots.cell(plot.inside, *plot.place(steps[-1], values[-1]))
                assert rows[y][x] != " " or "run" in rows[y], seed
            else:
                assert not values[-1] <= 2 * 3.3, seed  # only a run that is far worse than guessing leaves the axis
                assert f"run {i} {written(values[-1])}" in "\n".join(rows), seed
                n_written += 1
            if not values.max() <= plot.high:
                assert rows[0][plot.column(steps[values.argmax()])] == "▲", seed
        if len(curves) > 1 and any(values[-1] <= 3.3 for _, values in curves):
            assert plot.high < 20, seed
    assert n_written > 20


@pytest.mark.parametrize("kind", RANGES)
def test_in_a_figure_each_latest_value_is_in_sight_and_what_is_clipped_is_marked(kind):
    axes = Figure().subplots()
    for seed in range(40):
        curves = random_curves(seed)
        low, high = RANGES[kind]([[curve] for curve in curves])
        axes.clear()
        axes.set(xlim=(0, 1000), ylim=(low, high))
        mark_clipped(axes, [(curve, "C0") for curve in curves])
        marked = {step for line in axes.lines for step in line.get_xdata()}
        for steps, values in curves:
            assert low <= values[-1] <= high or written(values[-1]) in [text.get_text() for text in axes.texts], seed
            assert values.max() <= high or steps[values.argmax()] in marked, seed


def test_one_spike_does_not_flatten_the_axis():
    runs = [[(STEPS, CALM)], [(STEPS, np.where(STEPS == 500, 300, CALM + 0.03))]]
    low, high = settled_range(runs)
    assert 2.3 < low <= 2.4 and 2.43 < high < 2.55
    assert whole_range(runs) == pytest.approx((2.4, 3.33))


def test_a_run_alone_is_on_the_axis_however_high_it_ends():
    low, high = whole_range([[(STEPS, CALM), (STEPS, np.linspace(3.3, 60, len(STEPS)))]])
    assert (low, high) == pytest.approx((2.4, 60))


def test_a_run_alone_that_is_mostly_high_is_not_mostly_hidden():
    values = np.where((STEPS > 0) & (STEPS < 800), 40, CALM)
    assert whole_range([[(STEPS, values)]]).high == 40
    assert whole_range([[(STEPS, values)], [(STEPS, CALM)]]).high < 4
