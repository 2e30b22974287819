"""The story of the run."""

from ...charts.canvas import Rect
from ..panes.story import CURVE, HEADS, NAMES, SPREAD, SUMMARY
from ..scene import Scene
from .live import COLUMNS, LOG_STEPS, PAGES, ROWS, SCALE, WORD
from .view import Layout, View


def layout(area: Rect, _: Scene) -> Layout:
    if area.width < 110 or area.height < 28:
        return dict(zip((CURVE, NAMES), area.cut_top(max(area.height - 10, area.height // 2))))
    if area.width < 170 or area.height < 44:
        left, heads = area.cut_left(area.width - 46)
        curve, rest = left.cut_top(area.height - 21)
        names, spread = rest.cut_top(10)
        return {CURVE: curve, NAMES: names, SPREAD: spread, HEADS: heads}
    upper, lower = area.cut_top(area.height - 27)
    curve, rest = upper.cut_left(area.width * 2 // 5)
    names, spread = rest.cut_left(rest.width * 3 // 5)
    heads, summary = lower.cut_left(area.width * 2 // 5)
    return {CURVE: curve, NAMES: names, SPREAD: spread, HEADS: heads, SUMMARY: summary}


HISTORY = View(
    "History",
    "The story of this run, milestone by milestone.",
    (CURVE, NAMES, SPREAD, HEADS, SUMMARY),
    layout,
    (WORD, PAGES, SCALE, ROWS, COLUMNS, LOG_STEPS),
)
