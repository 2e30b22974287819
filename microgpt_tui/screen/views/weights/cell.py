"""The weight under the cursor, and the histogram of its matrix."""

import numpy as np

from ....charts import bars, heat
from ....charts.canvas import Canvas, clamp
from ....probes.parameters import histogram
from ...core.context import ViewContext
from ...core.view import Captions, Pane
from .keys import OPEN_GRAPH
from .state import Mode, WeightsState, ask_matrix, cursor


def draw(canvas: Canvas, context: ViewContext) -> Captions:
    palette = canvas.palette
    answer = context.answer(ask_matrix)
    at = cursor(context, answer.name)
    chosen = context.state(WeightsState).mode
    canvas = canvas.padded()
    canvas.put(0, 0, f"{at.name}[{at.row},{at.column}]", palette.strong)
    frozen = context.setup.frozen
    is_frozen = frozen is not None and frozen[context.setup.layout.index(at.name, at.row, at.column)]
    for y, mode in enumerate(Mode, start=1):
        number = f"{mode.of(answer)[at.row, at.column]:+.5g}", palette.key if mode is chosen else palette.text
        canvas.line(0, y, (f"{mode.removesuffix('s'):9}", palette.dim), number)

    plot = canvas.part(x=22) if canvas.height < 12 else canvas.part(y=5)
    numbers = chosen.of(answer)
    limit = heat.round_limit(numbers)
    bins = clamp(numbers.size // 8, 1, plot.width) | 1  # An odd count puts 0 in the middle.
    bars.histogram(plot, histogram(numbers, limit, bins).counts, limit)
    norm = f"gradient norm {np.linalg.norm(answer.gradients):.3g}", palette.dim
    bottom = [[(f"all its {chosen} · ", palette.dim), norm], [norm]]
    if answer.clipping and answer.clipping.scale < 1 and not is_frozen:
        clipped = f", clipped ×{answer.clipping.scale:.2g}", palette.text
        bottom = [[*way, clipped] for way in bottom] + bottom
    hint = f"{OPEN_GRAPH.label}: its graph", palette.dim
    top = (
        [[("frozen", palette.text), (" · ", palette.dim), hint], [("frozen", palette.text)]] if is_frozen else [[hint]]
    )
    return Captions(top, bottom)


CELL = Pane("Cell", "The weight under the cursor, and the histogram of its matrix.", draw, questions=[ask_matrix])
