"""The table of what the optimiser does with a weight's gradient."""

from math import ceil
from typing import NamedTuple

from .... import glyphs
from ....charts.canvas import Canvas, clamp
from ....model.optimizers import OWN
from ....model.recording.training_rules import RATE_AT, UPDATE_WEIGHT
from ....probes.nodes import Neighbourhood
from ....probes.parameters import Update
from ...core.context import ViewContext
from ...core.view import Captions
from .state import GraphState

NAME_WIDTH = 10
MAX_NAME_WIDTH = 16
FIGURE_WIDTH = 28
CURVES = {"linear": "falls to 0 over the run", "cosine": "falls to 0 along a cosine", "constant": "stays the same"}
CURVES_BEFORE_A_FORK = {"linear": "falls", "cosine": "falls along a cosine", "constant": "stays the same"}


class Row(NamedTuple):
    name: str
    figure: str
    meaning: str


def count_rows(context: ViewContext) -> int:
    """Count the rows of the whole table: the gradient, the state, the rate, any decay, the update and the weight."""
    return 4 + len(context.setup.optimizer.state) + bool(context.run.schedule.at(context.step).weight_decay)


def draw_update(canvas: Canvas, context: ViewContext, around: Neighbourhood, update: Update) -> Captions:
    palette = canvas.palette
    optimizer = context.setup.optimizer
    if update.is_frozen:
        why = f"This weight is frozen: its gradient is {update.gradient:+z.6g}, but no update follows."
        canvas.paragraph(0, why, palette.text)
        return Captions([[("a weight has no inputs; --freeze holds it still", palette.dim)]])
    if context.snapshot.done:
        state = [f"{array.name} {number:+z.4g}, " for array, number in zip(optimizer.state, update.state)]
        before = "".join(state) + "and " if state else ""
        canvas.paragraph(0, f"The run is over: {before}no update follows.", palette.dim)
        return Captions()
    kept = [
        Row(array.name, f"{old:+z.4g} → {new:+z.4g}", array.meaning)
        for array, old, new in zip(optimizer.state, update.state, update.next_state)
    ]
    is_cut = _table(canvas, _gradient_row(context, around, update), kept, _step_rows(context, around, update))
    top = [[(f"a weight has no inputs; {optimizer.title} moves it", palette.dim)]]
    return Captions(top, [[("zoom this pane for the whole table", palette.dim)]] if is_cut else [])


def _table(canvas: Canvas, gradient: Row, state: list[Row], step: list[Row]) -> bool:
    """Draw the rows. Return whether the state had to stand in two columns, without its meanings."""
    rows = [gradient, *state, *step]
    name_width = clamp(max(glyphs.width(row.name) for row in rows) + 2, NAME_WIDTH, MAX_NAME_WIDTH)
    if len(rows) <= canvas.height or len(state) < 2:
        spacing = 2 if canvas.height >= 2 * len(rows) else 1
        for i, row in enumerate(rows):
            _row(canvas.part(y=i * spacing), row, name_width)
        return False
    half = canvas.width // 2
    name_width = clamp(half - max(len(row.figure) for row in state) - 1, NAME_WIDTH, name_width)
    _row(canvas, gradient, name_width)
    for i, row in enumerate(state):
        _row(canvas.part(i % 2 * half, 1 + i // 2, half), row._replace(meaning=""), name_width)
    top = 1 + ceil(len(state) / 2)
    for y, row in enumerate(step if top + len(step) <= canvas.height else _in_two_rows(step), start=top):
        _row(canvas.part(y=y), row, name_width)
    return True


def _in_two_rows(step: list[Row]) -> list[Row]:
    """Keep the rate and the update, which holds any decay, and write the weight beside the update."""
    rate, *_, update, weight = step
    return [rate, update._replace(meaning=f"weight {weight.figure}")]


def _row(canvas: Canvas, row: Row, name_width: int) -> None:
    palette = canvas.palette
    canvas.put(0, 0, glyphs.shorten(row.name, name_width - 1), palette.dim)
    end = canvas.put(name_width, 0, row.figure, palette.key if row.name == "update" else palette.text)
    x = max(end + 1, name_width + FIGURE_WIDTH)
    canvas.put(x, 0, glyphs.shorten(row.meaning, canvas.width - x), palette.dim)


def _gradient_row(context: ViewContext, around: Neighbourhood, update: Update) -> Row:
    is_on_word = context.state(GraphState).on_word
    clipping = update.clipping
    figure = f"{update.gradient:+z.6g}"
    if clipping and clipping.scale < 1:
        figure = f"{update.gradient:+z.4g} → {update.gradient * clipping.scale:+z.4g}"
    if clipping:
        return Row("gradient", figure, f"next batch, {clipping.summary}" if is_on_word else clipping.summary)
    if is_on_word:
        return Row("gradient", figure, "of the next batch, not of this word")
    return Row("gradient", figure, "of the whole batch" if around.batch_size > 1 else "from the chain rule")


def _step_rows(context: ViewContext, around: Neighbourhood, update: Update) -> list[Row]:
    optimizer = context.setup.optimizer
    value = around.node.value
    rows = [Row("rate", f"{update.rate:.4g}", _trend(context))]
    formula = optimizer.about
    if decay := context.run.schedule.at(context.step).weight_decay:
        rows.append(Row("decay", f"{-update.rate * decay * value:+z.6g}", f"-rate × {decay:g} × weight"))
        formula = f"decay, then {UPDATE_WEIGHT}" if optimizer.name == OWN else f"decay {formula}"
    rows.append(Row("update", f"{update.change:+z.6g}", formula))
    rows.append(Row("weight", f"{value:+z.6g} → {value + update.change:+z.6g}", "press → to see it"))
    return rows


def _trend(context: ViewContext) -> str:
    """Say where the rate of the next update comes from."""
    schedule = context.run.schedule
    if not context.setup.optimizer.uses_rate:
        return f"{UPDATE_WEIGHT} does not use it"
    if schedule.curve == OWN:
        return f"what {RATE_AT} gives for step {context.step:,}"
    if context.step + 1 < schedule.warmup:
        return f"warm-up: {context.step + 1:,}/{schedule.warmup:,} of the full rate"
    end = next(end for _, end in schedule.spans() if context.step < end)
    if end < schedule.steps:
        return f"{CURVES_BEFORE_A_FORK[schedule.curve]} until step {end:,}"
    return CURVES[schedule.curve]
