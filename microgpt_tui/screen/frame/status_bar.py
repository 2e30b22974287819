"""The top two lines: the run with its progress, and the tabs with the sparkline."""

from ... import glyphs
from ...charts import bars
from ...charts.canvas import Canvas, Span, clamp, span_width
from ...storage.feed import Activity
from ...worker import pace
from ...worker.commands import Seek
from ..core.context import ViewContext
from ..core.navigation import show_view
from ..core.view import on_click
from .keymap import current_view, offered_views

NARROW = 70
WIDE = 100
ROOMY_SPARKLINE = 21  # columns, with its label and figure
MAX_SPARKLINE = 80


def draw_status(canvas: Canvas, context: ViewContext) -> None:
    palette = canvas.palette
    steps = context.run.schedule.steps
    is_wide = canvas.width >= WIDE
    model = context.setup.model
    name = model.title if model.is_script else context.corpus.text.name  # A script is its own data.
    x = canvas.put(1, 0, glyphs.shorten(name, max(6, canvas.width // (4 if model.is_script else 6))), palette.strong)
    if not (model.is_original or model.is_script):
        title = glyphs.shorten(model.title, max(6, canvas.width // 5), keep_end=True)
        x = canvas.line(x, 0, (" · ", palette.dim), (title, palette.key))
    if canvas.width >= (NARROW if model.is_original or context.setup.frozen is not None else WIDE):
        x = canvas.put(x, 0, f" · {_parameters(context, is_wide)}", palette.dim)
    x = canvas.put(x, 0, "   " if is_wide else "  ", palette.dim)
    canvas.put(x, 0, f"step {context.step}/{steps}", palette.strong)
    x += len(f"step {steps}/{steps} ")  # Room for the longest number keeps the bar still.
    state = _state(canvas, context)
    end = canvas.width - max(30 if is_wide else 20, span_width(state) + 2)
    track = canvas.part(x, 0, end - x, 1)
    reached = context.history.last_step / steps
    bars.slider(track, context.step / steps, lambda share: Seek(round(share * steps)), reached)
    canvas.right(0, state, margin=1)


def _parameters(context: ViewContext, is_wide: bool) -> str:
    setup = context.setup
    if setup.frozen is None:
        return f"{setup.layout.size:,} {'parameters' if is_wide else 'params'}"
    return (
        f"{setup.n_trainable:,} of {setup.layout.size:,} trainable" if is_wide else f"{setup.n_trainable:,} trainable"
    )


def _state(canvas: Canvas, context: ViewContext) -> Span:
    palette = canvas.palette
    status = context.status
    if context.diverged:
        return "diverged", palette.bad
    if context.snapshot.done:
        return "done", palette.good
    activity = context.run.activity
    if activity in (Activity.DIED, Activity.STOPPED, Activity.SILENT):
        return f"trainer {activity.value}", palette.bad if activity is Activity.DIED else palette.secondary
    if not status.playing:
        return "paused", palette.secondary
    is_watching = activity is not None and activity.is_live
    if not status.speed:
        return "watching" if is_watching else "playing", palette.dim
    left = pace.seconds_left(status.pace, context.step, context.run.schedule.steps, status.speed)
    unit = " steps/s" if canvas.width >= WIDE else "/s"
    speed = "watching" if is_watching else f"{_two_digits(status.speed)}{unit}"
    return f"{speed} · {_duration(left)} left", palette.dim


def _two_digits(number: float) -> str:
    if number >= 9950:
        return f"{number / 1000:.0f}k"
    rounded = float(f"{number:.2g}")
    return f"{rounded:g}"


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    if seconds < 6000:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.0f} h"


def draw_tabs(canvas: Canvas, context: ViewContext) -> None:
    palette = canvas.palette
    x = 0
    views = offered_views(context)
    is_tight = canvas.width - sum(len(view.name) + 2 for view in views.values()) < ROOMY_SPARKLINE
    for name, view in views.items():
        is_current = view is current_view(context.states)
        if is_current or canvas.width >= NARROW:
            text = f" {view.name} "
            if is_tight and x:  # Neighbours share a space, which goes to the one that is chosen.
                text = text if is_current else text[1:]
                x -= is_current
            end = canvas.put(x, 0, text, palette.chosen if is_current else palette.dim)
            on_click(canvas.part(x, 0, end - x, 1), show_view(name))
            x = end
    room = clamp(canvas.width - x - 13, 1, MAX_SPARKLINE)
    latest = context.history.losses[max(0, context.step - room) : context.step]
    if len(latest):
        low = latest.min()
        line = bars.sparkline((latest - low) / max(latest.max() - low, 1e-9))
        canvas.right(0, ("loss ", palette.dim), (line, palette.accent), (f" {latest[-1]:.2f}", palette.text), margin=1)


def draw_slide_status(canvas: Canvas, context: ViewContext) -> None:
    palette = canvas.palette
    text, style = _state(canvas, context)
    step = f"step {context.step}/{context.run.schedule.steps}", palette.dim
    state = [(f"{text} · ", style)] if context.diverged else []
    model = context.setup.model
    title = glyphs.shorten(model.title, canvas.width // 3, keep_end=True)
    name = [] if model.is_original else [(f"{title} · ", palette.dim)]
    canvas.right(0, *state, *name, step, margin=1)
