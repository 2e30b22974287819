"""The lines around the panes: the status, the views with the sparkline, and the footer."""

from collections.abc import Callable, Sequence

from .. import glyphs
from ..charts import bars
from ..charts.canvas import Canvas, Span, span_width, wrap
from ..training import pace
from . import keys
from .controls import Controls
from .scene import Scene

TYPING = {
    "word": ("word: ", "enter keeps it; with none, it follows the training data"),
    "prefix": ("typing the prefix", "enter ends typing · ctrl+u clears"),
    "typed_step": ("go to: ", "type a step, then enter"),
}


def status(canvas: Canvas, scene: Scene) -> None:
    palette = canvas.palette
    snapshot = scene.snapshot
    roomy = canvas.width >= 100
    steps = snapshot.schedule.steps
    text = scene.corpus.text
    count = f"step {snapshot.step}/{steps}"
    name = glyphs.shorten(text.name, max(6, canvas.width // 6))
    size = f" · {len(snapshot.setup.weights):,} {'parameters' if roomy else 'params'}" * (canvas.width >= 70)
    x = canvas.line(1, 0, (name, palette.strong), (size, palette.dim), ("   " if roomy else "  ", palette.dim))
    canvas.put(x, 0, count, palette.strong)
    x += len(f"step {steps}/{steps} ")
    state = _state(canvas, scene, roomy)
    end = min(canvas.width - (30 if roomy else 20), canvas.width - span_width(state) - 2)
    track = canvas.part(x, 0, end - x, 1)
    bars.slider(
        track, snapshot.step / steps, lambda at: scene.worker.seek(round(at * steps)), scene.history.last_step / steps
    )
    canvas.right(0, state, margin=1)


def _state(canvas: Canvas, scene: Scene, roomy: bool) -> Span:
    palette = canvas.palette
    now = scene.status
    step = scene.snapshot.step
    steps = scene.snapshot.schedule.steps
    if scene.diverged:
        return "diverged", palette.bad
    if scene.snapshot.done:
        return "done", palette.good
    if not now.playing:
        return "paused", palette.secondary
    if not now.speed:
        return "playing", palette.dim
    left = pace.seconds_left(now.pace, step, steps, now.speed)
    time = f"{left:.0f} s" if left < 100 else f"{left / 60:.0f} min" if left < 6000 else f"{left / 3600:.0f} h"
    speed = f"{now.speed / 1000:.0f}k" if now.speed >= 9950 else f"{float(f'{now.speed:.2g}'):g}"
    return f"{speed} steps/s · {time} left" if roomy else f"{speed}/s · {time} left", palette.dim


def views(canvas: Canvas, scene: Scene) -> None:
    palette = canvas.palette
    x = 0
    for name, view in keys.VIEWS.items():
        if name == scene.controls.view or canvas.width >= 70:
            start = x
            x = canvas.put(x, 0, f" {view.name} ", palette.chosen if name == scene.controls.view else palette.dim)
            canvas.part(start, 0, x - start, 1).on_click(keys.show_view, scene.controls, name)
    room = max(1, min(80, canvas.width - x - 13))
    latest = scene.history.losses[max(0, scene.snapshot.step - room) : scene.snapshot.step]
    if len(latest):
        low = latest.min()
        high = latest.max()
        line = bars.sparkline((latest - low) / max(high - low, 1e-9))
        canvas.right(0, ("loss ", palette.dim), (line, palette.accent), (f" {latest[-1]:.2f}", palette.text), margin=1)


def footer(canvas: Canvas, scene: Scene, press: Callable[[str], object]) -> None:
    """As many keys as fit, those of the current view first."""
    palette = canvas.palette
    controls = scene.controls
    if controls.typing:
        label, hint = TYPING[controls.typing]
        typed = "" if controls.typing == "prefix" else glyphs.visible(getattr(controls, controls.typing))[-30:]
        canvas.line(
            1,
            0,
            (label, palette.key),
            (typed, palette.strong),
            (" " * label.endswith(" "), palette.chosen),
            (f"  {hint}", palette.dim),
        )
        return
    hints = _hints(scene)
    last = [("tab", "views"), ("?", "help"), ("q", "quit")]
    room = canvas.width - sum(len(key + brief) + 3 for key, brief in last)
    x = 1
    for key, brief in [*hints, *last]:
        if (key, brief) in last or x + len(key + brief) + 2 <= room:
            start = x
            x = canvas.line(x, 0, (key, palette.key), (f" {brief}  ", palette.dim))
            if keys.effect_of(controls, key):
                canvas.part(start, 0, x - start, 1).on_click(press, key)


def _hints(scene: Scene) -> Sequence[tuple[str, str]]:
    controls = scene.controls
    if controls.help_line is not None:
        return [("↑↓", "scroll"), ("esc", "or ? closes")]
    view = keys.view_of(controls)
    zoom = [(str(controls.zoom), "back"), *view.panes[controls.zoom - 1].hints] if controls.zoom else []
    play = [("space", "pause" if scene.status.playing else "play"), (keys.STEP.keys, keys.STEP.brief)]
    own = [(action.keys, action.brief) for action in view.actions if action.brief]
    switch = [(keys.SWITCH.keys, keys.SWITCH.brief)] * (len(scene.status.runs) > 1)
    common = [("+-", "temp"), (f"1-{len(view.panes)}", "zoom")]
    listed = (keys.PLAY, keys.STEP, keys.TEMPERATURE, keys.ZOOM, keys.NEXT_VIEW, keys.SWITCH, keys.HELP, keys.QUIT)
    rest = [(action.keys, action.brief) for action in keys.EVERYWHERE if action.brief and action not in listed]
    first = [*play, *switch, *common, *own] if len(own) < 2 else [*own, *play, *switch, *common]
    return [*zoom, *first, *rest]


def message(canvas: Canvas, text: str, bad: bool) -> None:
    """Over the last lines."""
    lines = wrap(text, canvas.width - 2)[-canvas.height :]
    for y, line in enumerate(lines, start=canvas.height - len(lines)):
        canvas.part(y=y, height=1).clear()
        canvas.put(1, y, line, canvas.palette.bad if bad else canvas.palette.secondary)


def hidden_panes(canvas: Canvas, controls: Controls, numbers: Sequence[int]) -> None:
    """At the right: the panes that are a number key away."""
    panes = keys.view_of(controls).panes
    x = canvas.width + 1
    for number in reversed(numbers):
        spans = (str(number), canvas.palette.key), (f" {panes[number - 1].title}", canvas.palette.dim)
        x -= span_width(*spans) + 2
        canvas.part(x, 0, canvas.line(x, 0, *spans) - x, 1).on_click(keys.zoom, controls, number)
