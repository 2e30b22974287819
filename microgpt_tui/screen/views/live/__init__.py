"""The four panes."""

from ....charts.canvas import Rect, clamp
from ...core.context import ViewContext
from ...core.view import Layout, View
from ...widgets import heads, loss_chart, step_axis
from .attention import ATTENTION
from .loss import LOSS
from .parameters import PARAMETERS
from .samples import SAMPLES


def layout(area: Rect, context: ViewContext) -> Layout:
    if area.width < 56:
        if area.height <= 13:
            return {LOSS: area}
        upper, lower = area.cut_top(area.height // 2)
        return {LOSS: upper, SAMPLES: lower}
    right_width = area.width * 3 // 10 if area.width > 90 else 25
    if context.corpus.is_prose:  # a passage needs lines that can be read
        right_width = clamp(area.width * 2 // 5, right_width, 70)
    left, right = area.cut_left(area.width - right_width)
    if area.height < 15:
        return {LOSS: left, SAMPLES: right}
    loss_height = area.height // 2
    if area.height < 26:
        loss_height = max(loss_height, area.height - 10)
    loss, attention = left.cut_top(loss_height)
    parameters_height = min(loss_height, max(7, area.height - 14))
    if context.corpus.is_prose:
        parameters_height = max(6, area.height // 4)
    parameters, samples = right.cut_top(parameters_height)
    return {LOSS: loss, ATTENTION: attention, PARAMETERS: parameters, SAMPLES: samples}


LIVE = View(
    name="Live",
    about="",
    panes=(LOSS, ATTENTION, PARAMETERS, SAMPLES),
    layout=layout,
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
