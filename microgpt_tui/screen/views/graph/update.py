"""The table of what the optimiser does with a weight's gradient."""

from typing import NamedTuple

from ....charts.canvas import Canvas
from ....probes.nodes import Neighbourhood
from ....probes.parameters import Update
from ...core.context import ViewContext
from ...core.view import Captions
from .state import GraphState


class Row(NamedTuple):
    name: str
    figure: str
    meaning: str


def draw_update(canvas: Canvas, context: ViewContext, around: Neighbourhood, update: Update) -> Captions:
    palette = canvas.palette
    optimizer = context.setup.optimizer
    if context.snapshot.done:
        state = [f"{array.name} {number:+z.4g}, " for array, number in zip(optimizer.state, update.state)]
        before = "".join(state) + "and " if state else ""
        canvas.put(0, 0, f"The run is over: {before}no update follows.", palette.dim)
        return Captions()
    if update.is_frozen:
        canvas.paragraph(0, f"This weight is frozen: its gradient is {update.gradient:+z.6g}, but no update follows.")
        return Captions()
    rows = _rows(context, around, update)
    spacing = 2 if canvas.height >= 2 * len(rows) else 1
    for i, row in enumerate(rows):
        figure = f"{row.figure:28}", palette.key if row.name == "update" else palette.text
        canvas.line(0, i * spacing, (f"{row.name:10}", palette.dim), figure, (row.meaning, palette.dim))
    return Captions([[(f"a weight has no inputs; {optimizer.title} moves it", palette.dim)]])


def _rows(context: ViewContext, around: Neighbourhood, update: Update) -> list[Row]:
    optimizer = context.setup.optimizer
    value = around.node.value
    source = "of the whole batch" if around.batch_size > 1 else "from the chain rule"
    if context.state(GraphState).on_word:
        source = "of the next batch, not of this word"
    rows = [Row("gradient", f"{update.gradient:+z.6g}", source)]
    for array, before, after in zip(optimizer.state, update.state, update.next_state):
        rows.append(Row(array.name, f"{before:+z.4g} → {after:+z.4g}", array.meaning))
    schedule = context.run.schedule
    trend = "rises during the warm-up" if context.step + 1 < schedule.warmup else "falls to 0 over the run"
    rows.append(Row("rate", f"{update.rate:.4g}", trend))
    formula = optimizer.about
    if decay := schedule.at(context.step).weight_decay:
        rows.append(Row("decay", f"{-update.rate * decay * value:+z.6g}", f"-rate × {decay:g} × weight"))
        formula = f"decay {formula}"
    rows.append(Row("update", f"{update.change:+z.6g}", formula))
    rows.append(Row("weight", f"{value:+z.6g} → {value + update.change:+z.6g}", "press → to see it"))
    return rows
