"""The page that shows how the run's model differs from the original."""

from rich.style import Style

from ... import glyphs
from ...charts.canvas import Canvas, Span, wrap
from ...model.diff import DiffLine, diff_from_original
from ...model.variants import VARIANTS
from ..core.context import ViewContext
from .keymap import EDIT_MODEL, NEW_RUN
from .overlay import Line, draw_page

NUMBER_WIDTH = 4
NAME_WIDTH = 14
MAX_PRINTED_LINES = 10
HANGING_INDENT = "  "


def draw_model_diff(canvas: Canvas, context: ViewContext) -> None:
    recording = context.setup.recording
    model = recording.model
    width = canvas.width - 4
    palette = canvas.palette
    diff = diff_from_original(model.source)
    lines = _paragraph(canvas, _introduction(context, has_changes=bool(diff)), width)
    for finding in recording.findings:
        lines += [[(text, palette.secondary)] for text in wrap(finding.in_file(model.name), width)]
    if recording.findings:
        lines.append([])
    for line in diff:
        lines += _diff_line(canvas, line, width)
    if model.is_original:
        for name, variant in VARIANTS.items():
            label = name
            for text in wrap(variant.about, width - NAME_WIDTH):
                lines.append([(label.ljust(NAME_WIDTH), palette.key), (text, palette.text)])
                label = ""
    if recording.printed:
        lines += [[], [("The last that it printed", palette.strong)]]
        lines += [[(text, palette.dim)] for text in recording.printed.splitlines()[-MAX_PRINTED_LINES:]]
    draw_page(canvas, context, f"Model: {glyphs.shorten(model.title, canvas.width // 2)}", [lines])


def draw_large(canvas: Canvas, context: ViewContext) -> None:
    """Draw the changed lines as bands, and the lines around them faint."""
    diff = diff_from_original(context.setup.model.source)
    if not diff:
        return draw_model_diff(canvas, context)
    palette = canvas.palette
    styles = {"+": palette.good + Style(reverse=True), "-": palette.bad + Style(reverse=True)}
    width = canvas.width - 2
    n_changed = sum(line is not None and line.sign in styles for line in diff)
    margin = [""] if len(diff) + 2 * n_changed <= canvas.height else []
    rows: list[Span] = []
    for line in diff:
        if line is None:
            rows.append(("", palette.faint))
        elif line.sign in styles:
            code = [f" {line.sign} {part}" for part in _wrap_code(line.text, width - 4)]
            rows += [(text.ljust(width), styles[line.sign]) for text in [*margin, *code, *margin]]
        elif line.text.strip():
            rows.append((glyphs.shorten(f"   {line.text}", width), palette.faint))
    top = max(0, (canvas.height - 1 - len(rows)) // 2)
    for y, row in enumerate(rows[: canvas.height - 1], start=top):
        canvas.line(1, y, row)
    canvas.centre(canvas.height - 1, "the model's code: - is deleted, + is added", palette.dim)


def _introduction(context: ViewContext, has_changes: bool) -> str:
    model = context.setup.model
    if model.path:
        editing = f"{EDIT_MODEL.label} opens the file, and each save trains it again."
    else:
        editing = f"{EDIT_MODEL.label} opens a copy in your editor, and each save trains it again."
    if model.is_original:
        return f"This is the original model. {editing} {NEW_RUN.label} starts a run with any of these:"
    if not has_changes:
        return f"This is the same as the original. {editing}"
    about = f"{model.name}: {VARIANTS[model.name].about}. " if model.is_built_in else ""
    return f"{about}Lines with - are the original's, and lines with + are this model's. {editing}"


def _paragraph(canvas: Canvas, text: str, width: int) -> list[Line]:
    return [*([(line, canvas.palette.text)] for line in wrap(text, width)), []]


def _diff_line(canvas: Canvas, line: DiffLine | None, width: int) -> list[Line]:
    """Return the rows of one line of the diff. A long changed line wraps, because its end may be what changed."""
    palette = canvas.palette
    if line is None:
        return [[("…".rjust(NUMBER_WIDTH), palette.faint)]]
    style = {"+": palette.good, "-": palette.bad}.get(line.sign, palette.dim)
    text = line.text.expandtabs(4).rstrip(" ")
    room = max(2, width - NUMBER_WIDTH - 3)
    parts = [glyphs.shorten(text, room)] if line.sign == " " else _wrap_code(text, room)
    number = str(line.number or "")
    rows: list[Line] = []
    for code in parts:
        rows.append([(number.rjust(NUMBER_WIDTH), palette.faint), (f" {line.sign} {code}", style)])
        number = ""
    return rows


def _wrap_code(text: str, room: int) -> list[str]:
    """Wrap a line of code. Each row keeps the line's indent, and the later rows get more."""
    if glyphs.width(text) <= room:
        return [text]
    indent = " " * min(len(text) - len(text.lstrip(" ")), room // 2)
    first, *rest = wrap(text, room - len(indent + HANGING_INDENT))
    return [indent + first, *(indent + HANGING_INDENT + row for row in rest)]
