"""The Graph view, which shows one node of the scalar graph with the chain rule written out."""

from ....charts.canvas import Rect
from ....probes.nodes import LOSS
from ...core.context import ViewContext
from ...core.view import Layout, View
from . import keys
from .edges import CONSUMERS, INPUTS
from .node import NODE
from .state import GraphState
from .update import count_rows

MIN_CONSUMERS = 5  # This height holds the frame, the titles, one consumer and the sum of the others.


def layout(area: Rect, context: ViewContext) -> Layout:
    node, rest = area.cut_top(6 if area.height < 30 else 11)
    last = context.state(GraphState).trail[-1]
    if last == LOSS:  # The loss has no consumers.
        consumers, inputs = rest.cut_top(3)
    elif area.width >= 160 and rest.height > 8:
        consumers, inputs = rest.cut_left(rest.width // 2)
    else:
        height = (rest.height - 1) // 2
        if last < context.setup.layout.size:  # A weight's update may need more than half.
            height = min(height, max(MIN_CONSUMERS, rest.height - count_rows(context) - 2))
        consumers, inputs = rest.cut_top(height)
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
