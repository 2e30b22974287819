"""The Task view, which shows the accuracy, the mistakes, and the task's whole table if it has one."""

from ....charts.canvas import Rect
from ...core.context import ViewContext
from ...core.view import Layout, View
from ...widgets import step_axis
from . import mistakes, table
from .accuracy import ACCURACY
from .mistakes import MISTAKES
from .state import has_task
from .table import TABLE


def layout(area: Rect, context: ViewContext) -> Layout:
    if not TABLE.applies(context):
        chart, wrong = area.cut_top(area.height * 3 // 5)
        return {ACCURACY: chart, MISTAKES: wrong}
    if area.height >= table.LARGE_HEIGHT and area.width >= 2 * table.LARGE_WIDTH:
        left, right = area.cut_left(table.LARGE_WIDTH)
        grid, wrong = left.cut_top(table.LARGE_HEIGHT)
        return {TABLE: grid, MISTAKES: wrong, ACCURACY: right}
    if area.height >= table.SMALL_HEIGHT + 11 and area.width >= table.DOUBLE_WIDTH + 30:
        chart, lower = area.cut_top(area.height - table.SMALL_HEIGHT)
        grid, wrong = lower.cut_left(table.DOUBLE_WIDTH)
        return {ACCURACY: chart, MISTAKES: wrong, TABLE: grid}
    left, grid = area.cut_left(area.width - table.SMALL_WIDTH)
    chart, wrong = left.cut_top(area.height * 2 // 3)
    return {ACCURACY: chart, MISTAKES: wrong, TABLE: grid}


TASK = View(
    name="Task",
    about="Does it answer questions that it has never seen, or only those that it has?",
    panes=(ACCURACY, MISTAKES, TABLE),
    layout=layout,
    shortcuts=(mistakes.CHOOSE, mistakes.OPEN_IN_PROMPT, mistakes.OPEN_IN_MODEL, step_axis.LOG_STEPS),
    applies=has_task,
)
