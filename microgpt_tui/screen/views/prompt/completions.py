"""The prefix finished at several temperatures, side by side."""

from collections.abc import Mapping

from .... import glyphs
from ....charts.canvas import Canvas, clamp
from ....model.sampling_options import SamplingOptions
from ....probes.passages import Passage, passages
from ....probes.samples import Samples, completions
from ...core.context import ViewContext
from ...core.questions import Question, question
from ...core.view import Captions, Pane, on_click
from ...widgets import passages as prose
from ...widgets import samples
from ...widgets.samples import SamplingState
from .large import draw_temperatures
from .state import heads_off, prefix_of, sampling_options

TEMPERATURES = (0.0, 2.0, 1.0, 0.5, 1.5, 0.25, 0.75)  # as many as there is room for, beside the chosen one
PROSE_TEMPERATURES = (0.0, 1.5, 0.5, 1.0)
PROSE_COLUMN = 26
PREFIX_SHOWN = 12  # of its last line
STAGE_ROW = 4
NAMES = {0.0: " greedy", 2.0: " wild"}
SECONDS = 0.01  # of sampling for one answer, so that a large model gets fewer rows and not a slower key


def _columns(context: ViewContext, count: int) -> tuple[SamplingOptions, ...]:
    options = sampling_options(context)
    others = PROSE_TEMPERATURES if context.corpus.is_prose else TEMPERATURES
    temperatures = list(dict.fromkeys([options.temperature, *others]))[:count]
    return tuple(options._replace(temperature=temperature) for temperature in sorted(temperatures))


def ask_passages(context: ViewContext) -> Question[dict[float, Passage]] | None:
    if not context.corpus.is_prose:
        return None
    width, height = context.pane_size
    n_columns = clamp(width // PROSE_COLUMN, 2, len(PROSE_TEMPERATURES))
    asked = question(
        passages,
        columns=_columns(context, n_columns),
        length=prose.affordable_length(context, width * height // n_columns, 2 * SECONDS / n_columns),
        redraws=context.state(SamplingState).redraws,
        prefix=prefix_of(context).until_chosen,
        off=heads_off(context),
    )
    return asked.with_max_age(1.0)


def ask(context: ViewContext) -> Question[dict[float, Samples]] | None:
    if context.corpus.is_prose:
        return None
    setup = context.setup
    width, height = context.pane_size
    n_columns = clamp((width - 1) // max(13, _widest(context) + 3), 2, len(TEMPERATURES))
    if context.on_stage:
        n_columns = clamp(height // STAGE_ROW, 2, 4)
    affordable_rows = int(SECONDS / (setup.seconds_per_token * setup.corpus.tokens_per_document * n_columns))
    asked = question(
        completions,
        columns=_columns(context, n_columns),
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
    if context.on_stage and not context.corpus.is_prose:
        return draw_temperatures(canvas, context, context.answer(ask))
    columns: Mapping[float, Passage | Samples] = context.answer_if_ready(ask_passages) or context.answer(ask)
    width = (canvas.width - 1) // len(columns)
    prefix = prefix_of(context).until_chosen
    for i, (temperature, written) in enumerate(columns.items()):
        column = canvas.part(1 + i * width, 0, width)
        is_chosen = temperature == context.state(SamplingState).temperature
        column.put(0, 0, f"{temperature:.2f}{NAMES.get(temperature, '')}", palette.chosen if is_chosen else palette.dim)
        if isinstance(written, Passage):
            shown = glyphs.shorten(prefix.rpartition("\n")[2], PREFIX_SHOWN, keep_end=True)
            prose.draw(column.part(y=1, width=width - 2), written, shown, flow=canvas.height < 8)
        else:
            _samples(column, written, is_prefix_long=2 * glyphs.width(prefix) > width)
        on_click(column, samples.set_temperature(temperature))
    unit = "column" if context.corpus.is_prose else "row"
    top = [[(f"each {unit}: the same draws, from cold to hot", palette.dim)]]
    return Captions(top, samples.legends(canvas, context))


def _samples(canvas: Canvas, written: Samples, is_prefix_long: bool) -> None:
    spacing = 2 if canvas.height > 2 * len(written.items) else 1
    for y, sample in enumerate(written.items, start=1):
        canvas.line(0, y * spacing, *samples.marked(canvas, sample, canvas.width - 1, keep_end=is_prefix_long))


COMPLETIONS = Pane(
    "Completions",
    "The prefix up to the chosen letter, finished with the same draws at several temperatures.",
    draw,
    questions=[ask, ask_passages],
)
