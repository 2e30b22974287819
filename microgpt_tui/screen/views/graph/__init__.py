"""The Graph view, which shows one node of the scalar graph with the chain rule written out."""

from ....charts.canvas import Rect
from ....probes.nodes import LOSS
from ...core.context import ViewContext
from ...core.view import Layout, View
from . import keys
from .edges import CONSUMERS, INPUTS
from .node import NODE
from .state import GraphState


def layout(area: Rect, context: ViewContext) -> Layout:
    node, rest = area.cut_top(6 if area.height < 30 else 11)
    if context.state(GraphState).trail[-1] == LOSS:  # The loss has no consumers.
        consumers, inputs = rest.cut_top(3)
    elif area.width >= 160 and rest.height > 8:
        consumers, inputs = rest.cut_left(rest.width // 2)
    else:
        consumers, inputs = rest.cut_top((rest.height - 1) // 2)
    return {NODE: node, CONSUMERS: consumers, INPUTS: inputs}


GRAPH = View(
    name="Graph",
    about="How does a weight get its gradient? Walk back from the loss.",
    panes=(NODE, CONSUMERS, INPUTS),
    layout=layout,
    shortcuts=(
        keys.DESCEND,
        keys.EDGES,
        keys.FOLLOW,
        keys.BACK,
        keys.OPEN_LINE,
        keys.OTHER_LIST,
        keys.TYPE_WORD,
        keys.TO_THE_LOSS,
        keys.MEMBERS,
    ),
)
