"""The line with the prefix, and with how letters are drawn."""

from .... import glyphs
from ....charts.canvas import Canvas, Span
from ...core.context import ViewContext
from ...core.navigation import Navigation
from ...core.view import on_click
from .prefix import is_being_typed, prefix_of, problems_of, start_typing
from .state import sampling_options


def draw_header(canvas: Canvas, context: ViewContext) -> None:
    palette = canvas.palette
    typed = prefix_of(context).typed
    problems = problems_of(context)
    room = canvas.right(0, *_options(canvas, context), margin=1)
    shown = glyphs.shorten(glyphs.legible(typed), max(8, room - 11), keep_end=True)
    x = canvas.line(1, 0, ("prefix ", palette.dim), (shown, palette.strong))
    if is_being_typed(context):
        x = canvas.put(x, 0, " ", palette.chosen)
    on_click(canvas.part(0, 0, x + 1), start_typing)
    if problems:
        fitting = next((problem for problem in problems if x + glyphs.width(problem) < room), problems[-1])
        canvas.put(x + 1, 0, fitting + " ", palette.bad)


def draw_large_header(canvas: Canvas, context: ViewContext) -> None:
    """Draw the header only while the speaker types, or while the model cannot read the whole prefix."""
    if context.state(Navigation).typing or problems_of(context):
        draw_header(canvas, context)


def _options(canvas: Canvas, context: ViewContext) -> list[Span]:
    options = sampling_options(context)
    values = {
        "temperature": f"{options.temperature:.2f}",
        "top-k": str(options.top_k or "off"),
        "top-p": f"{options.top_p:g}" if options.top_p < 1 else "off",
    }
    spans: list[Span] = []
    for name, value in values.items():
        spans += [(f"  {name} ", canvas.palette.dim), (value, canvas.palette.accent)]
    return spans
