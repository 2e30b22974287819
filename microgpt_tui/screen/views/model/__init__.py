"""The Model view, which follows one letter through the code."""

from ....charts.canvas import Rect, clamp
from ...core.context import ViewContext
from ...core.view import Layout, View
from ...widgets import glossary
from . import keys
from .code import CODE
from .flow import FLOW
from .numbers import NUMBERS
from .why import WHY


def layout(area: Rect, _: ViewContext) -> Layout:
    left, right = area.cut_left(clamp(area.width * 3 // 10, 32, 52))
    if area.width >= 160 and area.height >= 36:
        code, lower = right.cut_top(area.height // 2)
        numbers, why = lower.cut_left(lower.width - 46)
        return {FLOW: left, CODE: code, NUMBERS: numbers, WHY: why}
    code, numbers = right.cut_top(area.height * 2 // 5 if area.height < 30 else area.height // 2)
    if area.height < 30:
        return {FLOW: left, CODE: code, NUMBERS: numbers}
    flow, why = left.cut_top(area.height - 12)
    return {FLOW: flow, CODE: code, NUMBERS: numbers, WHY: why}


MODEL = View(
    name="Model",
    about="Follow one letter through the model's code, line by line.",
    panes=(FLOW, CODE, NUMBERS, WHY),
    layout=layout,
    shortcuts=(
        keys.LINES,
        keys.STEP_IN,
        keys.STEP_OUT,
        keys.LETTERS,
        keys.TYPE_WORD,
        keys.NEXT_CANDIDATE,
        keys.PARTS,
        keys.SWITCH,
        keys.OPEN_GRAPH,
        keys.TURN,
        keys.LAYERS,
        keys.PREVIOUS_CANDIDATE,
        keys.TYPE_CANDIDATE,
        keys.SCROLL,
    ),
    glossary=glossary.PARTS | glossary.MATRICES,
)
