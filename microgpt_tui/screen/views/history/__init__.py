"""The History view, which tells the story of the run. The figures show the same numbers."""

from ....charts.canvas import Rect
from ...core.context import ViewContext
from ...core.view import Layout, View
from ...widgets import heads, step_axis
from .attention import HEADS
from .curve import CURVE
from .spread import SPREAD
from .summary import SUMMARY
from .writing import WRITING


def layout(area: Rect, _: ViewContext) -> Layout:
    """Lay out the panes that fit. Summary repeats the others, so it is shown only by itself."""
    if area.width < 110 or area.height < 28:
        curve, writing = area.cut_top(max(area.height - 10, area.height // 2))
        return {CURVE: curve, WRITING: writing}
    if area.width < 170 or area.height < 44:
        left, attention = area.cut_left(area.width - 46)
        curve, rest = left.cut_top(area.height - 21)
        writing, spread = rest.cut_top(10)
        return {CURVE: curve, WRITING: writing, SPREAD: spread, HEADS: attention}
    upper, lower = area.cut_top(area.height - 27)
    curve, writing = upper.cut_left(area.width * 11 // 20)
    attention, spread = lower.cut_left(area.width * 11 // 20)
    return {CURVE: curve, WRITING: writing, SPREAD: spread, HEADS: attention}


HISTORY = View(
    name="History",
    about="The story of this run, milestone by milestone.",
    panes=(CURVE, WRITING, SPREAD, HEADS, SUMMARY),
    layout=layout,
    shortcuts=(heads.TYPE_WORD, heads.PAGES, heads.SCALE, heads.ROWS, heads.COLUMNS, step_axis.LOG_STEPS),
)
