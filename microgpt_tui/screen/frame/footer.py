"""The last line: the keys that fit, what is being typed, or a message."""

from collections.abc import Iterable

from ... import glyphs
from ...charts.canvas import Canvas, wrap
from ..core.context import ViewContext
from ..core.navigation import Navigation
from ..core.shortcuts import Hint, Shortcut, find_binding
from ..core.text_field import NEW_LINE_KEY, TextField
from ..core.view import on_click
from ..widgets.samples import TEMPERATURE
from . import keymap, keys

ALWAYS = (keymap.NEXT_VIEW, keymap.HELP, keymap.QUIT)
MOST_USED = (
    keymap.PLAY,
    keymap.STEP,
    keymap.SWITCH_RUN,
    keymap.EDIT_MODEL,
    keymap.MODEL_DIFF,
    TEMPERATURE,
    keymap.ZOOM,
)
MAX_TYPED = 30


def draw_footer(canvas: Canvas, context: ViewContext) -> None:
    if field := context.state(Navigation).typing:
        return _field(canvas, context, field)
    always = _hints_of(ALWAYS, context)
    room = canvas.width - sum(_width(hint) for hint in always)
    x = 1
    for hint in _hints(context):
        if x + _width(hint) - 1 <= room:
            x = _hint(canvas, x, context, hint)
    for hint in always:
        x = _hint(canvas, x, context, hint)


def _hints(context: ViewContext) -> list[Hint]:
    """Return the footer's entries, the most useful first."""
    navigation = context.state(Navigation)
    if navigation.overlay:
        closing = Hint(keymap.CLOSE.label, f"or {keymap.OPENERS[navigation.overlay].label} closes")
        return [*_hints_of([keymap.SCROLL], context), closing]
    view = keymap.current_view(context.states)
    hints = []
    if navigation.zoom:
        hints.append(Hint(str(navigation.zoom), "back"))
        hints += [Hint(each.label, each.zoomed_brief) for each in view.panes[navigation.zoom - 1].shortcuts]
    own = _hints_of(view.shortcuts, context)
    most_used = _hints_of(MOST_USED, context)
    hints += most_used + own if len(own) < 2 else own + most_used
    return hints + _hints_of((each for each in keymap.EVERYWHERE if each not in MOST_USED + ALWAYS), context)


def _hints_of(shortcuts: Iterable[Shortcut], context: ViewContext) -> list[Hint]:
    return [hint for each in shortcuts if (hint := each.hint(context))]


def _width(hint: Hint) -> int:
    return len(hint.label) + len(hint.text) + 3


def _hint(canvas: Canvas, x: int, context: ViewContext, hint: Hint) -> int:
    """Draw one entry, and return the column after it. An entry that names a single key can be clicked."""
    end = canvas.line(x, 0, (hint.label, canvas.palette.key), (f" {hint.text}  ", canvas.palette.dim))
    if find_binding(keymap.shortcuts(context.states), hint.label):
        on_click(canvas.part(x, 0, end - x, 1), lambda now: keys.action_for(now, hint.label, character=None))
    return end


def _field(canvas: Canvas, context: ViewContext, field: TextField) -> None:
    palette = canvas.palette
    x = canvas.put(1, 0, field.label, palette.key)
    if field.in_footer:
        typed = glyphs.visible(field.read(context))[-MAX_TYPED:]
        x = canvas.line(x, 0, (typed, palette.strong), (" ", palette.chosen))
    new_line = f" · {NEW_LINE_KEY} new line" if field.takes_lines else ""
    canvas.put(x, 0, f"  {field.hint}{new_line}", palette.dim)


def draw_message(canvas: Canvas, text: str, is_bad: bool) -> None:
    """Draw a message over the last lines of the canvas."""
    lines = wrap(text, canvas.width - 2)[-canvas.height :]
    for y, line in enumerate(lines, start=canvas.height - len(lines)):
        canvas.part(y=y, height=1).clear()
        canvas.put(1, y, line, canvas.palette.bad if is_bad else canvas.palette.secondary)
