"""The Live view, with the four panes that open first."""

from ....charts.canvas import Rect, clamp
from ...core.context import ViewContext
from ...core.view import Layout, View
from ...widgets import heads, loss_chart, step_axis
from .attention import ATTENTION
from .loss import LOSS
from .parameters import PARAMETERS
from .samples import SAMPLES


def layout(area: Rect, _: ViewContext) -> Layout:
    parameters_height = min(_loss_height(area), max(7, area.height - 14))
    return _four_panes(area, _right_width(area), parameters_height)


def prose_layout(area: Rect, _: ViewContext) -> Layout:
    """Give Samples more room, because a passage needs lines that can be read."""
    right_width = clamp(area.width * 2 // 5, _right_width(area), 70)
    return _four_panes(area, right_width, parameters_height=max(6, area.height // 4))


def _right_width(area: Rect) -> int:
    return area.width * 3 // 10 if area.width > 90 else 25


def _loss_height(area: Rect) -> int:
    half = area.height // 2
    return max(half, area.height - 10) if area.height < 26 else half


def _four_panes(area: Rect, right_width: int, parameters_height: int) -> Layout:
    """Lay out the four panes or, on a small screen, the one or two that matter most."""
    if area.width < 56:
        if area.height <= 13:
            return {LOSS: area}
        upper, lower = area.cut_top(area.height // 2)
        return {LOSS: upper, SAMPLES: lower}
    left, right = area.cut_left(area.width - right_width)
    if area.height < 15:
        return {LOSS: left, SAMPLES: right}
    loss, attention = left.cut_top(_loss_height(area))
    parameters, samples = right.cut_top(parameters_height)
    return {LOSS: loss, ATTENTION: attention, PARAMETERS: parameters, SAMPLES: samples}


LIVE = View(
    name="Live",
    about="",
    panes=(LOSS, ATTENTION, PARAMETERS, SAMPLES),
    layout=layout,
    prose_layout=prose_layout,
    shortcuts=(
        heads.TYPE_WORD,
        heads.PAGES,
        heads.SCALE,
        heads.ONE_HEAD,
        heads.ROWS,
        heads.COLUMNS,
        loss_chart.SMOOTHING,
        step_axis.LOG_STEPS,
    ),
)
