"""A pair of axes for curves over the steps of a run."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from rich.style import Style

from ..arrays import Floats, Ints
from . import dots
from .canvas import Canvas, Span, clamp
from .loss_range import OFF_TOP, Bounds, Curve, clipped_latest, clipped_peaks, stretches

MARGIN = 5  # The y axis and its labels get this many columns, unless they need more.
TICK_WIDTH = 16  # Each label of the x axis gets at least this many columns.
OUTER_DOT = 0.375  # A row's top and bottom dots lie this share of a row from its middle.
EPSILON = 1e-9  # This allows for rounding errors.
POINT_GAP = 3  # Points lie this many columns apart, so that a line shows between them.
FAR_OFF = 1e30  # This stands for a value that is infinite or NaN.
# This is what it costs a label to hide a character. Any other character is part of a curve, and costs 1.
COSTS = {"●": 20, "◆": 20, OFF_TOP: 20, " ": 0, "┊": 0} | dict.fromkeys(dots.LEVEL_AT_ROW, 0)


class Named(NamedTuple):
    """A curve, with the name and the style that it has in a chart."""

    name: str
    curve: Curve
    style: Style


class Scale(NamedTuple):
    """The scale of the y axis."""

    per_row: float
    rows_per_tick: int

    def top_row(self, high: float) -> int:
        """Return the first row at or above `high`, counted up from 0."""
        return math.ceil(high / self.per_row - EPSILON)

    def holds(self, low: float, high: float, rows: int) -> bool:
        bottom_row = self.top_row(high) - rows + 1
        return bottom_row <= low / self.per_row + EPSILON

    def decimals(self, high: float) -> int:
        """Count the decimals that it takes to tell the ticks apart."""
        per_tick = self.per_row * self.rows_per_tick
        needed = -math.floor(math.log10(per_tick) + EPSILON)
        least = 0 if high >= 100 else 1
        return max(least, needed)


def _finest_scale(low: float, high: float, rows: int) -> Scale:
    decade = _decade((high - low) / rows)
    scales = []
    for multiple in (2, 3, 4, 5, 10, 20, 30, 40, 50, 100):
        per_tick = multiple * decade
        for rows_per_tick in range(2, 3 + rows // 4):
            scales.append(Scale(per_tick / rows_per_tick, rows_per_tick))
    scales.sort()
    for scale in scales:
        if scale.holds(low, high, rows):
            return scale
    return scales[-1]


def _decade(value: float) -> float:
    """Return the power of ten at or below a value."""
    return 10.0 ** math.floor(math.log10(value))


def nice_step(least: float) -> float:
    decade = _decade(least)
    return next(step * decade for step in (1, 2, 5, 10, 20) if step * decade >= least)


def steady_range(low: float, high: float) -> Bounds:
    """Return bounds that hold these, and move only in whole steps."""
    step = nice_step(max(0.1, (high - low) / 12))
    bottom = math.floor((low - 0.08) / step) * step
    top = math.ceil((high + 0.02) / step) * step
    return Bounds(max(0.0, bottom), top)


class Plot:
    def __init__(
        self, canvas: Canvas, steps: int, logarithmic: bool = False, linear_until: float = 1.0, bold: bool = False
    ) -> None:
        """Set up the axes. A logarithmic axis is nearly linear below `linear_until`, so that it can start at 0."""
        self._unit = linear_until
        self._line = dots.bold_line if bold else dots.line
        self.bold = bold
        self.canvas = canvas
        self.steps = steps
        self.logarithmic = logarithmic
        self.low = 0.0
        self.high = 1.0
        self._set_margin(MARGIN)

    def _set_margin(self, margin: int) -> None:
        canvas = self.canvas
        self.margin = margin
        self.inside = canvas.part(x=margin, width=canvas.width - margin - 1, height=canvas.height - 1)

    def x(self, steps: Ints) -> Floats:
        if self.logarithmic:
            return np.asarray(np.log1p(steps / self._unit) / np.log1p(self.steps / self._unit))
        return steps / self.steps

    def y(self, values: Floats) -> Floats:
        return (np.fmin(values, self.high) - self.low) / (self.high - self.low)

    def place(self, step: int, value: float = 0.0) -> tuple[float, float]:
        x = self.x(np.array(step))
        y = self.y(np.array(value))
        return float(x), float(y)

    def column(self, step: int) -> int:
        column, _ = dots.cell(self.inside, *self.place(step))
        return column

    def spaced_steps(self, count: int) -> Ints:
        """Return steps that are evenly spaced along the axis, from the first to the last."""
        shares = np.linspace(0, 1, max(2, count))
        steps = shares * self.steps
        if self.logarithmic:
            steps = self._unit * np.expm1(shares * np.log1p(self.steps / self._unit))
        return steps.round().astype(np.int64)

    def axes(self, low: float, high: float, ticks: Iterable[int] = ()) -> None:
        """Draw axes that hold `low` and `high`, on a scale whose round numbers are a whole number of rows apart.

        Long labels make `inside` narrower, so call this before drawing there.
        """
        self._y_axis(low, high)
        self._x_axis(ticks or self._round_steps())

    def percent_axes(self) -> None:
        """Draw axes for shares from 0 to 1."""
        last_row = max(1, self.inside.height - 1)
        self.low = -OUTER_DOT / last_row
        self.high = 1 + OUTER_DOT / last_row
        parts = next(parts for parts in (5, 4, 2, 1) if last_row % parts == 0 and (parts == 1 or last_row > parts))
        self._draw_y_axis({last_row * (parts - i) // parts: f"{i / parts:.0%}" for i in range(parts + 1)})
        self._x_axis(self._round_steps())

    def _y_axis(self, low: float, high: float) -> None:
        rows = max(2, self.inside.height)
        scale = _finest_scale(low, high, rows)
        top_row = max(scale.top_row(high), rows - 1)  # The axis never goes below 0.
        bottom_row = top_row - rows + 1
        self.high = (top_row + OUTER_DOT) * scale.per_row
        self.low = (bottom_row - OUTER_DOT) * scale.per_row
        decimals = scale.decimals(high)
        labels = {}
        for y in range(self.inside.height):
            row = top_row - y
            if row % scale.rows_per_tick == 0:
                labels[y] = f"{row * scale.per_row:.{decimals}f}"
        self._draw_y_axis(labels)

    def _draw_y_axis(self, labels: dict[int, str]) -> None:
        palette = self.canvas.palette
        longest = max(map(len, labels.values()), default=0)
        self._set_margin(max(MARGIN, longest + 1))
        for y in range(self.inside.height):
            label = labels.get(y, "").rjust(self.margin - 1)
            axis = "┤" if y in labels else "│"
            self.canvas.line(0, y, (label, palette.dim), (axis, palette.faint))

    def _x_axis(self, ticks: Iterable[int]) -> None:
        """Draw the x axis, and label the last step and each of the `ticks` that still has room."""
        canvas = self.canvas
        y = self.inside.height
        canvas.put(self.margin - 1, y, "└" + "─" * self.inside.width, canvas.palette.faint)
        taken: list[range] = []
        for tick in (self.steps, *ticks):
            label = f" {tick} "
            centred = self.margin + self.column(tick) - len(label) // 2
            x = min(centred, canvas.width + 1 - len(label))
            digits = range(x + 1, x + len(label) - 1)  # Neighbours may share a space.
            if not any(_overlap(digits, other) for other in taken):
                end = canvas.put(x, y, label, canvas.palette.dim)
                taken.append(range(x, end))

    def _round_steps(self) -> list[int]:
        if self.logarithmic:
            powers = range(1, len(str(self.steps)))
            return [0, *(10**power for power in powers)]
        most_ticks = max(2, self.inside.width / TICK_WIDTH)
        interval = nice_step(max(1, self.steps / most_ticks))
        return list(range(0, self.steps, int(interval)))

    def curve(self, steps: Ints, values: Floats, style: Style) -> None:
        """Draw a line without what lies above the axis, which `mark_clipped` marks."""
        xs = self.x(steps)
        values = np.fmin(values, FAR_OFF)
        for inside in stretches(values <= self.high):
            with_neighbours = slice(max(0, inside.start - 1), inside.stop + 1)
            run_xs = xs[with_neighbours].copy()
            run = values[with_neighbours]
            for end, next_to_it in ((0, 1), (-1, -2)):
                if run[end] > self.high:  # Move this point to where the line leaves the axis.
                    run_xs[end] = np.interp(self.high, run[[next_to_it, end]], run_xs[[next_to_it, end]])
            self._line(self.inside, run_xs, self.y(run), style)

    def mark_clipped(self, curves: Iterable[Named]) -> bool:
        """Mark what is off the top, and write the latest values that are. Return whether anything is."""
        is_clipped = False
        written = []
        for name, curve, style in curves:
            for step in clipped_peaks(curve, self.high):
                self.inside.put(self.column(step), 0, OFF_TOP, style)
                is_clipped = True
            if latest := clipped_latest(curve, self.high):
                written.append((f" {name} {OFF_TOP} {latest} ", style))
        self._list_in_corner(written)
        return is_clipped

    def _list_in_corner(self, labels: list[Span]) -> None:
        """Write labels at the top right, below the row of the marks, in as few rows as hold them."""
        right = self.inside.width
        y = 1
        for label, style in reversed(labels):
            if len(label) > right and right < self.inside.width:
                right = self.inside.width
                y += 1
            right -= len(label)
            self.inside.put(right, y, label, style)

    def label_curve(self, steps: Ints, values: Floats, label: str, style: Style, along: float = 0.9) -> None:
        """Label a curve where it is in sight: by default short of its end, where curves tend to meet."""
        xs = self.x(steps)
        in_sight = xs[values <= self.high]
        if not len(in_sight):
            return
        x = along * xs[-1]
        if np.interp(x, xs, np.fmin(values, FAR_OFF)) > self.high:
            x = in_sight[np.abs(in_sight - x).argmin()]
        column, row = dots.cell(self.inside, x, float(np.interp(x, xs, self.y(values))))
        if len(label) > 2:
            self._label_beside(column, row, label, style)
        else:
            self.inside.put(column, row, label, style)

    def spaced_points(self, steps: Ints, values: Floats, style: Style, gap: int = POINT_GAP) -> None:
        """Draw points at least `gap` columns apart. A bold plot joins them instead, since single ones would be lost."""
        if self.bold:
            return self.curve(steps, values, style)
        free_from = 0
        for step, value in zip(steps.tolist(), values.tolist()):
            if value <= self.high and (column := self.column(step)) >= free_from:
                dots.blob(self.inside, *self.place(step, value), style)
                free_from = column + gap

    def mark(self, step: int, value: float, sign: str, style: Style) -> None:
        x, y = dots.cell(self.inside, *self.place(step, value))
        self.inside.put(x, y, sign if value <= self.high else OFF_TOP, style)

    def flag(self, step: int, value: float, sign: str, label: str, style: Style) -> None:
        """Draw a mark, with its label above or below it."""
        self.mark(step, value, sign, style)
        self._label_beside(*dots.cell(self.inside, *self.place(step, value)), label, style)

    def _label_beside(self, x: int, y: int, label: str, style: Style) -> None:
        left = clamp(x - len(label) // 2, 0, self.inside.width - len(label))

        def cost(row: int) -> int:
            return sum(COSTS.get(char, 1) for char in self.inside.row(row)[left : left + len(label)])

        if rows := [row for row in (y - 1, y + 1, y - 2, y + 2) if 0 <= row < self.inside.height]:
            self.inside.put(left, min(rows, key=cost), label, style)

    def upright(self, step: int, style: Style) -> None:
        x = self.column(step)
        for y in range(self.inside.height):
            self.inside.put(x, y, "┊", style)

    def levels(self, levels: dict[str, float]) -> dict[int, str]:
        """Draw dotted lines across. Return their labels by row for `label_levels`, merged where they share a row."""
        by_row: dict[int, dict[str, float]] = {}
        for name, value in levels.items():
            _, y = self.place(0, value)
            row = dots.level(self.inside, y, self.canvas.palette.faint)
            by_row.setdefault(row, {})[name] = value
        return {row: _level_label(group) for row, group in by_row.items()}

    def label_levels(self, labels: dict[int, str]) -> None:
        """Write each label at the right end of its line or, if that would hide a curve, beside it or further left."""
        for row, label in labels.items():
            beside = [y for y in (row + 1, row - 1) if y not in labels]
            rows = [y for y in (row, *beside) if 0 <= y < self.inside.height]
            if rows:
                x, y = self._clearest_place(rows, len(label))
                self.inside.put(x, y, label, self.inside.palette.dim)

    def _clearest_place(self, rows: list[int], width: int) -> tuple[int, int]:
        """Find where a label hides least. A tie goes to the place furthest right, and then to the first of `rows`."""
        costs = {y: [COSTS.get(char, 1) for char in self.inside.row(y)] for y in rows}
        columns = [*range(self.inside.width - width, 0, -4), 0]
        hidden = {(x, y): sum(costs[y][x : x + width]) for x in columns for y in rows}
        return min(hidden, key=lambda place: hidden[place])


def _overlap(one: range, other: range) -> bool:
    return one.start < other.stop and other.start < one.stop


def _level_label(levels: dict[str, float]) -> str:
    """Make one label for the levels that share a row. If there are several, each goes by its last word."""
    names = list(levels)
    if len(names) > 1:
        names = [name.split()[-1] for name in names]
    figures = dict.fromkeys(f"{value:.2f}" for value in levels.values())
    return f" {', '.join(names)} {'/'.join(figures)} "
