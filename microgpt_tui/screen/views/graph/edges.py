"""The node's inputs and its consumers, each as a table of the chain rule."""

import math

from .... import glyphs
from ....charts import bars
from ....charts.canvas import Canvas, clamp, window
from ....probes.nodes import LOSS, Edge, Edges, Neighbourhood, Node
from ...core.context import ViewContext
from ...core.view import Captions, Pane, on_click
from .keys import visit
from .state import GraphState, ask_neighbourhood
from .update import draw_update

CONTRIBUTION_COLUMN = 37  # counted from the end of the names
MAX_BAR = 30


def draw_inputs(canvas: Canvas, context: ViewContext) -> Captions:
    dim = canvas.palette.dim
    around = context.answer(ask_neighbourhood)
    if around.update:
        return draw_update(canvas.padded(), context, around, around.update)
    if not around.inputs.largest:
        canvas.put(1, 0, "None: this number is given, and learns nothing.", dim)
        return Captions()
    _table(canvas, context, around, around.inputs, gradient_title="gradient", product_title="passes down")
    flow = "no gradient passes through this node" if around.stops_gradient else "the gradient flows on into these"
    return Captions([[(flow, dim)]], [[("slope: d this node / d input", dim)]])


def draw_consumers(canvas: Canvas, context: ViewContext) -> Captions:
    palette = canvas.palette
    around = context.answer(ask_neighbourhood)
    edges = around.consumers
    if not edges.largest:
        canvas.padded().paragraph(0, _why_no_consumers(around), palette.dim)
        return Captions()
    _table(canvas, context, around, edges, gradient_title="its gradient", product_title="sends here")
    count = len(edges.largest) + edges.n_rest
    whole = sum(edge.contribution for edge in edges.largest) + edges.rest
    total = [(f"all {count} add up to the gradient: ", palette.dim), (f"{whole:+z.6g}", palette.secondary)]
    return Captions([[("the gradient comes from these", palette.dim)]], [total])


def _why_no_consumers(around: Neighbourhood) -> str:
    if around.node.id != LOSS:
        return "None pass it a gradient."
    shared = f" shared among the batch of {around.batch_size}" if around.batch_size > 1 else ""
    return f"None: the backward pass starts here, with a gradient of 1{shared}."


def _table(
    canvas: Canvas, context: ViewContext, around: Neighbourhood, edges: Edges, gradient_title: str, product_title: str
) -> None:
    palette = canvas.palette
    state = context.state(GraphState)
    count = len(edges.largest)
    cursor = min(state.edge, count - 1) if edges is state.active_edges(around) else None
    is_cut = count > canvas.height - 1 or edges.n_rest > 0
    shown = window(count, canvas.height - (2 if is_cut else 1), cursor or 0)
    name_width = clamp(canvas.width - 50, 8, 36)
    figures = canvas.part(x=1 + name_width)
    figures.put(0, 0, f"{'value':>10}{'slope':>10}{gradient_title:>14}{product_title:>13}", palette.dim)
    sizes = {abs(edge.contribution) for edge in edges.largest if math.isfinite(edge.contribution)}
    largest = max(sizes) if len(sizes) > 1 else None  # Equal bars would say nothing.
    for y, i in enumerate(shown, start=1):
        edge = edges.largest[i]
        place = "" if edge.other.position is None else f" @{edge.other.position}"
        name = glyphs.shorten(_name(edge.other), name_width - len(place)) + place
        canvas.put(1, y, name, palette.chosen if i == cursor else palette.text)
        grad = around.node.grad if edges is around.inputs else edge.other.grad
        _figures(figures.part(y=y), edge, grad, largest)
        on_click(canvas.part(y=y, height=1), visit(around, edge.other.id))
    if is_cut:
        y = len(shown) + 1
        rest = edges.rest + sum(edge.contribution for i, edge in enumerate(edges.largest) if i not in shown)
        canvas.put(1, y, f"{count + edges.n_rest - len(shown):,} more", palette.dim)
        figures.put(CONTRIBUTION_COLUMN, y, f"{rest:>+z10.4g}", palette.secondary)


def _name(node: Node) -> str:
    is_plain = node.place and (node.name == node.place.variable)
    return f"{node.label} in {node.place.function}" if node.place and is_plain else node.label


def _figures(canvas: Canvas, edge: Edge, grad: float, largest: float | None) -> None:
    palette = canvas.palette
    x = canvas.put(0, 0, f"{edge.other.value:>+z10.3g}", palette.dim)
    if edge.other.requires_grad:
        x = canvas.put(x, 0, f"{edge.slope:>+z10.3g} × {grad:>+z11.4g} = ", palette.text)
        x = canvas.put(x, 0, f"{edge.contribution:>+z10.4g} ", palette.secondary)
        if largest:
            width = min(MAX_BAR, canvas.width - x - 1)
            canvas.put(x, 0, bars.bar(abs(edge.contribution) / largest, width), palette.secondary)


INPUTS = Pane(
    "Inputs",
    "What the node is computed from (@ gives the position). Each gets the node's gradient times the local slope. "
    "At a weight, this shows the optimiser's update.",
    draw_inputs,
    questions=[ask_neighbourhood],
)
CONSUMERS = Pane(
    "Consumers",
    "What is computed from the node. What they send adds up to its gradient.",
    draw_consumers,
    questions=[ask_neighbourhood],
)
