"""A pair of axes for curves over the steps of a run."""

import math
from collections.abc import Iterable

import numpy as np
from rich.style import Style

from ..arrays import Floats, Ints
from . import dots
from .canvas import Canvas

MARGIN = 5
MARK_WORTH = 20  # cells of curve that a label may rather hide
SLACK = 1e-9  # for rounding
HIGHEST = 800.0  # a diverging run can score anything


def nice_step(least: float) -> float:
    decade = 10.0 ** math.floor(math.log10(least))
    return next(step * decade for step in (1, 2, 5, 10, 20) if step * decade >= least)


def steady_range(values: Iterable[float]) -> tuple[float, float]:
    """Bounds that hold the values, and move only in whole steps."""
    finite = [min(value, HIGHEST) for value in values if math.isfinite(value)]
    low, high = min(finite), max(finite)
    step = nice_step(max(0.1, (high - low) / 12))
    return max(0.0, math.floor((low - 0.08) / step) * step), math.ceil((high + 0.02) / step) * step


class Plot:
    def __init__(self, canvas: Canvas, steps: int, logarithmic: bool = False) -> None:
        self.canvas, self.steps, self.logarithmic = canvas, steps, logarithmic
        self.inside = canvas.part(MARGIN, 0, canvas.width - MARGIN - 1, canvas.height - 1)
        self.low, self.high = 0.0, 1.0

    def x(self, steps: Ints) -> Floats:
        return np.log1p(steps) / np.log1p(self.steps) if self.logarithmic else steps / self.steps

    def y(self, values: Floats) -> Floats:
        return (np.fmin(values, self.high) - self.low) / (self.high - self.low)

    def place(self, step: int, value: float = 0.0) -> tuple[float, float]:
        return float(self.x(np.array(step))), float(self.y(np.array(value)))

    def column(self, step: int) -> int:
        return dots.cell(self.inside, *self.place(step))[0]

    def spaced_steps(self, count: int) -> Ints:
        """Evenly spaced along the axis, from the first to the last."""
        shares = np.linspace(0, 1, max(2, count))
        steps = np.expm1(shares * np.log1p(self.steps)) if self.logarithmic else shares * self.steps
        return steps.round().astype(np.int64)

    def axes(self, low: float, high: float, ticks: Iterable[int] = ()) -> None:
        """Takes in `low` and `high`, on a scale whose round numbers are a whole number of rows apart."""
        canvas, inside, ink = self.canvas, self.inside, self.canvas.ink
        rows = max(2, inside.height)
        decade = 10.0 ** math.floor(math.log10((high - low) / rows))
        gaps = [gap * decade for gap in (2, 3, 4, 5, 10, 20, 30, 40, 50, 100)]
        scales = [(gap / apart, apart) for gap in gaps for apart in range(2, 3 + rows // 4)]
        holding = (scale for scale in scales if math.ceil(high / scale[0] - SLACK) - rows + 1 <= low / scale[0] + SLACK)
        unit, apart = min(holding, default=max(scales))
        top = max(math.ceil(high / unit - SLACK), rows - 1)  # in units, as is each row below it
        self.high, self.low = (top + 0.375) * unit, (top - rows + 0.625) * unit  # a row's middle lies between its dots
        for y in range(inside.height):
            label = (
                f"{(top - y) * unit:.{max(0 if high >= 100 else 1, -math.floor(math.log10(unit * apart) + SLACK))}f}"
            )
            marked = (top - y) % apart == 0
            canvas.line(0, y, (label.rjust(4) if marked else "    ", ink.dim), ("┤" if marked else "│", ink.faint))
        canvas.put(MARGIN - 1, inside.height, "└" + "─" * inside.width, ink.faint)
        taken: list[range] = []
        for tick in (self.steps, *(ticks or self._round_steps())):
            label = f" {tick} "
            x = min(MARGIN + self.column(tick) - len(label) // 2, canvas.width + 1 - len(label))
            if not any(x + 1 < other.stop and other.start < x + len(label) - 1 for other in taken):
                taken.append(range(x, canvas.put(x, inside.height, label, ink.dim)))

    def _round_steps(self) -> list[int]:
        if self.logarithmic:
            return [0, *(10**power for power in range(1, len(str(self.steps))))]
        return list(range(0, self.steps, int(nice_step(max(1, self.steps / max(2, self.inside.width / 16))))))

    def curve(self, steps: Ints, values: Floats, style: Style) -> None:
        dots.line(self.inside, self.x(steps), self.y(values), style)

    def points(self, points: Iterable[tuple[int, float]], style: Style) -> None:
        for step, value in points:
            dots.blob(self.inside, *self.place(step, value), style)

    def mark(self, step: int, value: float, sign: str, style: Style) -> None:
        self.inside.put(*dots.cell(self.inside, *self.place(step, value)), sign, style)

    def upright(self, step: int, style: Style) -> None:
        x = self.column(step)
        for y in range(self.inside.height):
            self.inside.put(x, y, "┊", style)

    def levels(self, levels: dict[str, float]) -> dict[int, str]:
        """Dotted lines across. Returns their labels by row, merged where they share one, for `label_levels`."""
        names: dict[int, list[str]] = {}
        for name, value in levels.items():
            names.setdefault(dots.level(self.inside, self.place(0, value)[1], self.canvas.ink.faint), []).append(name)
        labels = {}
        for row, group in names.items():
            figures = "/".join(dict.fromkeys(f"{levels[name]:.2f}" for name in group))
            short = ", ".join(name.split()[-1] for name in group) if len(group) > 1 else group[0]
            labels[row] = f" {short} {figures} "
        return labels

    def label_levels(self, labels: dict[int, str]) -> None:
        """Each at the right end of its line or, where that would hide a curve, beside the line or further left."""
        inside, free = self.inside, {" ", "┊", *(chr(0x2800 + bit) for bit in dots.BITS[:, 0])}
        for row, label in labels.items():
            rows = [y for y in (row, row + 1, row - 1) if 0 <= y < inside.height and (y == row or y not in labels)]
            busy = {y: [MARK_WORTH if char == "●" else char not in free for char in inside.row(y)] for y in rows}
            places = [(x, y) for x in [*range(inside.width - len(label), 0, -4), 0] for y in rows]
            if places:
                x, y = min(places, key=lambda place: sum(busy[place[1]][place[0] : place[0] + len(label)]))
                inside.put(x, y, label, inside.ink.dim)
