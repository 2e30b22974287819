"""The Samples pane, which shows what the model writes, under the temperature control."""

from ....charts import bars, large_text
from ....charts.canvas import Canvas, Span, clamp
from ....data.list_corpus import as_list
from ....model.sampling_options import SamplingOptions
from ....probes.passages import Passage, Room, passage
from ....probes.samples import Samples, shown_samples
from ....training.setup import FINAL_SAMPLES
from ...core.context import ViewContext
from ...core.questions import Question, question
from ...core.view import Captions, Pane, Picture
from ...widgets import large, passages, samples
from ...widgets.samples import MAX_TEMPERATURE, SamplingState

MAX_SAMPLES = 100
PASSAGE_SECONDS = 0.1


def ask_passage(context: ViewContext) -> Question[Passage]:
    state = context.state(SamplingState)
    width, height = context.pane_size
    n_columns, column_width = passages.columns_of(width)
    length = passages.affordable_length(context, width * height, PASSAGE_SECONDS)
    room = Room(column_width, n_columns * height)
    asked = question(passage, SamplingOptions(state.temperature), length, state.redraws, room=room)
    return asked.with_max_age(1.0)


def ask(context: ViewContext) -> Question[Samples]:
    state = context.state(SamplingState)
    width, height = context.pane_size
    room = max(1, width // samples.column_width(context)) * max(1, height - 2)
    wanted = FINAL_SAMPLES
    if height >= 22 and not context.on_tour:
        wanted = clamp(room // 3, FINAL_SAMPLES, MAX_SAMPLES)
    asked = question(shown_samples, state.temperature, min(room, wanted), state.redraws, state.comparing)
    return asked.with_max_age(1.0)  # The samples stay long enough to be read.


def draw(canvas: Canvas, context: ViewContext) -> Captions:
    canvas = _padded(canvas)
    below = canvas.part(y=_temperature(canvas, context))
    written = context.answer(ask)
    n_shown = samples.grid(below, context, written.items)
    notes = _age(canvas, context, written.step)
    if n_shown < len(written.items) and context.snapshot.done:
        notes.append([(f"{n_shown} of {len(written.items)}", canvas.palette.dim)])
    if context.corpus.answer_only:
        notes.append([(as_list(context.corpus).questions.title, canvas.palette.dim)])
    return Captions(notes, samples.legends(canvas, context))


def draw_large(canvas: Canvas, context: ViewContext) -> Captions:
    canvas = _padded(canvas).part(y=1)
    written = context.answer(ask)
    if large.can_write(written.items):
        large.sample_grid(canvas, written.items, as_list(context.corpus).usual_width)
    else:
        samples.grid(canvas, context, written.items)
    temperature = f"   temperature {context.state(SamplingState).temperature:.2f}", canvas.palette.dim
    return Captions(bottom=[[*legend, temperature] for legend in samples.legends(canvas, context)])


def draw_prose(canvas: Canvas, context: ViewContext) -> Captions:
    canvas = _padded(canvas)
    return _passage(canvas.part(y=_temperature(canvas, context)), context)


def draw_large_prose(canvas: Canvas, context: ViewContext) -> Captions:
    return _passage(_padded(canvas).part(y=1), context)


def _passage(canvas: Canvas, context: ViewContext) -> Captions:
    written = context.answer(ask_passage)
    passages.draw(canvas, written)
    return Captions(_age(canvas, context, written.step), passages.legends(canvas))


def _padded(canvas: Canvas) -> Canvas:
    return canvas.padded() if canvas.width > 30 else canvas


def _age(canvas: Canvas, context: ViewContext, step: int) -> list[list[Span]]:
    ways = [] if step == context.step else [f"as of step {step}", f"at {step}"]
    return [[(way, canvas.palette.dim)] for way in ways]


def _temperature(canvas: Canvas, context: ViewContext) -> int:
    """Draw the temperature with its slider, and return the rows taken."""
    temperature = context.state(SamplingState).temperature
    if context.is_zoomed and canvas.height >= 12:
        scale = large_text.scale_for(canvas)
        x = large_text.draw(canvas, 0, 0, f"{temperature:.2f}", canvas.palette.accent, scale)
        _slider(canvas.part(x + 3, large_text.height(scale) - 3), temperature)
        return large_text.height(scale) + 1
    _slider(canvas, temperature)
    return 3 if canvas.height > 13 else 2


def _slider(canvas: Canvas, temperature: float) -> None:
    palette = canvas.palette
    keys = " ".join(binding.key for binding in samples.TEMPERATURE.bindings)
    canvas.line(0, 0, ("temperature ", palette.text), (f"{temperature:.2f}", palette.key))
    canvas.right(0, ("greedy" if temperature == 0 else keys, palette.dim))
    bars.axis(canvas.part(y=1), "0", "", f"{MAX_TEMPERATURE:g}")
    track = canvas.part(2, 1, canvas.width - 4, 1)
    bars.slider(track, temperature / MAX_TEMPERATURE, lambda share: samples.set_temperature(share * MAX_TEMPERATURE))


SAMPLES = Pane(
    "Samples",
    "What the model writes now: ● a document it has been trained on, ○ one that is in the data but not trained on "
    "yet, + a new one. On a task, ● is a right answer that it was trained on and may know by heart, ✓ a right one "
    "that it has not seen, and ✗ a wrong one. "
    "Each slot keeps its random draws, so it changes only as the model or the temperature does. "
    "Temperature 0 always takes the likeliest letter; higher is bolder. Prose is one passage, in which long stretches "
    "of the training text are underlined.",
    draw,
    questions=[ask],
    shortcuts=[samples.REDRAW],
    large=Picture(draw_large, [ask]),
    prose=Picture(draw_prose, [ask_passage]),
    large_prose=Picture(draw_large_prose, [ask_passage]),
)
