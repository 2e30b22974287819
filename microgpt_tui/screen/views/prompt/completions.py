"""The prefix finished at several temperatures, side by side."""

from collections.abc import Collection, Sequence

from .... import glyphs
from ....charts.canvas import Canvas, clamp
from ....model.sampling_options import SamplingOptions
from ....probes.passages import Passage, passages
from ....probes.samples import Samples, completions
from ...core.context import ViewContext
from ...core.questions import Question, question
from ...core.view import Captions, Pane, Picture, on_click
from ...widgets import passages as prose
from ...widgets import samples
from ...widgets.samples import SamplingState
from .large import draw_temperatures
from .prefix import prefix_of
from .state import heads_off, sampling_options

# Beside the chosen temperature, the pane shows as many of these as it has room for.
TEMPERATURES = (0.0, 2.0, 1.0, 0.5, 1.5, 0.25, 0.75)
PROSE_TEMPERATURES = (0.0, 1.5, 0.5, 1.0)
PROSE_COLUMN = 26
PREFIX_SHOWN = 12  # how much of the prefix's last line stands before a passage
LARGE_ROW_HEIGHT = 4
NAMES = {0.0: " greedy", 2.0: " wild"}
SECONDS = 0.01  # One answer may sample for this long, so a large model gets fewer rows and not a slower key.


def _columns(context: ViewContext, others: Sequence[float], count: int) -> tuple[SamplingOptions, ...]:
    """Return `count` ways to sample, from cold to hot: at the chosen temperature, and at the first of `others`."""
    options = sampling_options(context)
    temperatures = list(dict.fromkeys([options.temperature, *others]))[:count]
    return tuple(options._replace(temperature=temperature) for temperature in sorted(temperatures))


def ask_passages(context: ViewContext) -> Question[dict[float, Passage]]:
    width, height = context.pane_size
    n_columns = clamp(width // PROSE_COLUMN, 2, len(PROSE_TEMPERATURES))
    asked = question(
        passages,
        columns=_columns(context, PROSE_TEMPERATURES, n_columns),
        length=prose.affordable_length(context, width * height // n_columns, 2 * SECONDS / n_columns),
        redraws=context.state(SamplingState).redraws,
        prefix=prefix_of(context).until_chosen,
        off=heads_off(context),
    )
    return asked.with_max_age(1.0)


def ask(context: ViewContext) -> Question[dict[float, Samples]]:
    column_width = max(13, _widest(context) + 3)
    return _ask_samples(context, clamp((context.pane_size.width - 1) // column_width, 2, len(TEMPERATURES)))


def ask_large(context: ViewContext) -> Question[dict[float, Samples]]:
    return _ask_samples(context, clamp(context.pane_size.height // LARGE_ROW_HEIGHT, 2, 4))


def _ask_samples(context: ViewContext, n_columns: int) -> Question[dict[float, Samples]]:
    setup = context.setup
    affordable_rows = int(SECONDS / (setup.seconds_per_token * setup.corpus.tokens_per_document * n_columns))
    asked = question(
        completions,
        columns=_columns(context, TEMPERATURES, n_columns),
        count=clamp(context.pane_size.height - 1, 1, clamp(affordable_rows, 4, 20)),
        redraws=context.state(SamplingState).redraws,
        prefix=prefix_of(context).until_chosen,
        off=heads_off(context),
    )
    return asked.with_max_age(1.0)


def _widest(context: ViewContext) -> int:
    """Return the room for the prefix and a few letters, or for a usual document. It holds still while the run plays."""
    return max(samples.column_width(context) - 3, glyphs.width(prefix_of(context).until_chosen) + 5)


def draw(canvas: Canvas, context: ViewContext) -> Captions:
    by_temperature = context.answer(ask)
    prefix_width = glyphs.width(prefix_of(context).until_chosen)
    for column, written in zip(_titled_columns(canvas, context, by_temperature), by_temperature.values()):
        _samples(column, written, is_prefix_long=2 * prefix_width > column.width)
    same = "question and draws" if context.corpus.answer_only else "draws"
    top = [[(f"each row: the same {same}, from cold to hot", canvas.palette.dim)]]
    return Captions(top, samples.legends(canvas, context))


def draw_large(canvas: Canvas, context: ViewContext) -> Captions:
    return draw_temperatures(canvas, context, context.answer(ask_large))


def draw_prose(canvas: Canvas, context: ViewContext) -> Captions:
    by_temperature = context.answer(ask_passages)
    last_line = prefix_of(context).until_chosen.rpartition("\n")[2]
    prefix = glyphs.shorten(last_line, PREFIX_SHOWN, keep_end=True)
    for column, written in zip(_titled_columns(canvas, context, by_temperature), by_temperature.values()):
        prose.draw(column.part(y=1, width=column.width - 2), written, prefix, flow=canvas.height < 8)
    top = [[("each column: the same draws, from cold to hot", canvas.palette.dim)]]
    return Captions(top, prose.legends(canvas))


def _titled_columns(canvas: Canvas, context: ViewContext, temperatures: Collection[float]) -> list[Canvas]:
    """Return a column for each temperature, with its title drawn. A click on a column chooses its temperature."""
    palette = canvas.palette
    width = (canvas.width - 1) // len(temperatures)
    columns = [canvas.part(1 + i * width, 0, width) for i in range(len(temperatures))]
    for column, temperature in zip(columns, temperatures):
        is_chosen = temperature == context.state(SamplingState).temperature
        column.put(0, 0, f"{temperature:.2f}{NAMES.get(temperature, '')}", palette.chosen if is_chosen else palette.dim)
        on_click(column, samples.set_temperature(temperature))
    return columns


def _samples(canvas: Canvas, written: Samples, is_prefix_long: bool) -> None:
    spacing = 2 if canvas.height > 2 * len(written.items) else 1
    for y, sample in enumerate(written.items, start=1):
        canvas.line(0, y * spacing, *samples.marked(canvas, sample, canvas.width - 1, keep_end=is_prefix_long))


COMPLETIONS = Pane(
    "Completions",
    "The prefix up to the chosen letter, finished with the same draws at several temperatures.",
    draw,
    questions=[ask],
    large=Picture(draw_large, [ask_large]),
    prose=Picture(draw_prose, [ask_passages]),
)
