"""The prefix finished at several temperatures, side by side."""

from .... import glyphs
from ....charts.canvas import Canvas, clamp
from ....probes.samples import Samples, completions
from ...core.context import ViewContext
from ...core.questions import Question, question
from ...core.view import Captions, Pane, on_click
from ...widgets import samples
from ...widgets.samples import SamplingState
from .state import heads_off, prefix_of, sampling_options

TEMPERATURES = (0.0, 2.0, 1.0, 0.5, 1.5, 0.25, 0.75)  # as many as there is room for, beside the chosen one
NAMES = {0.0: " greedy", 2.0: " wild"}
SECONDS = 0.01  # of sampling for one answer, so that a large model gets fewer rows and not a slower key


def ask(context: ViewContext) -> Question[dict[float, Samples]]:
    setup = context.setup
    options = sampling_options(context)
    width, height = context.pane_size
    n_columns = clamp((width - 1) // max(13, _widest(context) + 3), 2, len(TEMPERATURES))
    temperatures = list(dict.fromkeys([options.temperature, *TEMPERATURES]))[:n_columns]
    affordable_rows = int(SECONDS / (setup.seconds_per_token * setup.tokens_per_document * n_columns))
    asked = question(
        completions,
        columns=tuple(options._replace(temperature=temperature) for temperature in sorted(temperatures)),
        count=clamp(height - 1, 1, clamp(affordable_rows, 4, 20)),
        redraws=context.state(SamplingState).redraws,
        prefix=prefix_of(context).until_chosen,
        off=heads_off(context),
    )
    return asked.with_max_age(1.0)


def _widest(context: ViewContext) -> int:
    """Room for the prefix and a few letters after it, or for a usual document. It holds still while the run plays."""
    return max(samples.column_width(context) - 3, glyphs.width(prefix_of(context).until_chosen) + 5)


def draw(canvas: Canvas, context: ViewContext) -> Captions:
    palette = canvas.palette
    columns = context.answer(ask)
    width = (canvas.width - 1) // len(columns)
    is_prefix_long = 2 * glyphs.width(prefix_of(context).until_chosen) > width
    for i, (temperature, written) in enumerate(columns.items()):
        column = canvas.part(1 + i * width, 0, width)
        is_chosen = temperature == context.state(SamplingState).temperature
        column.put(0, 0, f"{temperature:.2f}{NAMES.get(temperature, '')}", palette.chosen if is_chosen else palette.dim)
        spacing = 2 if canvas.height > 2 * len(written.items) else 1
        for y, sample in enumerate(written.items, start=1):
            column.line(0, y * spacing, *samples.marked(canvas, sample, width - 1, keep_end=is_prefix_long))
        on_click(column, samples.set_temperature(temperature))
    return Captions([[("each row: the same draws, from cold to hot", palette.dim)]], samples.legends(canvas, context))


COMPLETIONS = Pane(
    "Completions",
    "The prefix up to the chosen letter, finished with the same draws at several temperatures.",
    draw,
    questions=[ask],
)
