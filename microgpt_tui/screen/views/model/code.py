"""The model's source, with each line's result beside it."""

import itertools
from typing import NamedTuple

from rich.style import Style

from .... import glyphs
from ....charts.canvas import Canvas, Span, clamp, span_width
from ....model.lines.calls import Line, Path
from ....model.lines.source import Piece, Source, Syntax
from ....model.recording.recording import file_name_of
from ...core.context import ViewContext
from ...core.view import Captions, Pane, Picture, on_click
from ...widgets.vectors import draw_vector
from . import keys
from .large import draw_line
from .state import Cursor, ask_walkthrough, cursor_of

HANGING_INDENT = 4
OPENING = set("([{")
CLOSING = set(")]}")
NUMBERS_FROM = 60  # the least width that has room for the lines' numbers


class Row(NamedTuple):
    number: int
    spans: list[Span]
    is_first: bool  # whether this is the first row of its line, which may wrap


def draw(canvas: Canvas, context: ViewContext) -> Captions:
    palette = canvas.palette
    cursor = cursor_of(context, context.answer(ask_walkthrough))
    source = cursor.walk.trace.source
    statement = source.statements[cursor.line.number]
    current = range(statement.first_line, statement.last_line + 1)
    gutter = len(str(len(source.pieces))) + 3 if canvas.width >= NUMBERS_FROM else 1
    cells_width = 16 if canvas.width >= 76 else 8
    width = canvas.width - gutter - cells_width - 1
    results = _results(cursor)
    for y, row in enumerate(_rows(canvas, source, current, width)):
        if row.is_first and gutter > 1:
            canvas.put(0, y, str(row.number).rjust(gutter - 2), palette.key if row.number in current else palette.faint)
        if row.is_first and row.number == current.start:
            canvas.put(gutter - 1, y, "▸", palette.key)
        canvas.line(gutter, y, *row.spans)
        if row.number in results:
            path, line = results[row.number]
            on_click(canvas.part(y=y, height=1), keys.go_to(path))
            if row.is_first and line.results:
                draw_vector(canvas.part(canvas.width - cells_width, y), cursor.numbers(line.results[0].nodes))
    return Captions(_places(canvas, cursor), _directions(canvas, context, cursor))


def _results(cursor: Cursor) -> dict[int, tuple[Path, Line]]:
    """Find, by line number, the lines that ran in the calls around the cursor and in those that its line makes.

    Of a line in a loop, take the present time round.
    """
    root = cursor.walk.root
    results: dict[int, tuple[Path, Line]] = {}
    for index, call in reversed(list(enumerate(cursor.line.calls))):
        results |= {line.number: ((*cursor.path, index, i), line) for i, line in enumerate(call.lines)}
    for length in range(1, len(cursor.path) + 1, 2):
        path = cursor.path[:length]
        lines = root.call_at(path).lines
        here = path[-1]
        later = list(range(len(lines) - 1, here, -1))
        earlier = [i for i in range(here + 1) if lines[i].number <= lines[here].number]
        results |= {lines[i].number: ((*path[:-1], i), lines[i]) for i in later + earlier}
    return results


def _rows(canvas: Canvas, source: Source, current: range, width: int) -> list[Row]:
    """Return the rows of the function at the cursor, whole if it fits, and as much around it as there is room for."""
    function = source.function_at(current.start)
    inside = range(function.first_line, function.last_line + 1)
    numbers = range(max(1, current.start - canvas.height), min(len(source.pieces), current.stop + canvas.height) + 1)
    is_tight = canvas.height < 12
    rows = []
    for number in numbers:
        pieces = source.pieces[number - 1]
        has_no_code = all(syntax is Syntax.COMMENT or text.isspace() for text, syntax in pieces)
        if is_tight and has_no_code:  # The Numbers pane shows the docstring.
            continue
        spans = _spans(canvas, pieces, width, is_current=number in current, is_dim=number not in inside)
        may_wrap = number in current or (number in inside and not is_tight and not has_no_code)
        parts = _wrapped(spans, width) if may_wrap else [_cut(spans, width)]
        rows += [Row(number, part, is_first=i == 0) for i, part in enumerate(parts)]
    in_function = [i for i, row in enumerate(rows) if row.number in inside]
    in_statement = [i for i, row in enumerate(rows) if row.number in current]
    focus = in_function if len(in_function) <= canvas.height else in_statement
    start = clamp(focus[0] - max(0, canvas.height - len(focus)) // 2, 0, len(rows) - canvas.height)
    if focus is in_statement:
        start = clamp(start, in_function[0], in_function[-1] + 1 - canvas.height)
    return rows[start : start + canvas.height]


def _spans(canvas: Canvas, pieces: list[Piece], width: int, is_current: bool, is_dim: bool) -> list[Span]:
    """Colour a line of code. Leave out a trailing comment that does not fit, and halve the indent in a narrow pane."""
    palette = canvas.palette
    styles: dict[Syntax, Style] = {
        Syntax.PLAIN: palette.strong if is_current else palette.text,
        Syntax.KEYWORD: palette.secondary,
        Syntax.CALL: palette.key if is_current else palette.accent,
        Syntax.LITERAL: palette.good,
        Syntax.COMMENT: palette.dim,
    }
    spans = [(text, palette.faint if is_dim else styles[syntax]) for text, syntax in pieces]
    if spans and width < NUMBERS_FROM:
        text, style = spans[0]
        indent = len(text) - len(text.lstrip())
        spans[0] = text[indent // 2 :], style
    has_code = any(syntax is not Syntax.COMMENT and text.strip() for text, syntax in pieces)
    if has_code and pieces[-1][1] is Syntax.COMMENT and span_width(*spans) > width:
        text, style = spans[-2]
        spans[-2:] = [(text.rstrip(), style)]
    return spans


def _cells(spans: list[Span]) -> list[Span]:
    return [(cell, style) for text, style in spans for cell in glyphs.cells(text)]


def _joined(cells: list[Span]) -> list[Span]:
    runs = itertools.groupby(cells, key=lambda cell: id(cell[1]))
    return [("".join(text for text, _ in run), run[0][1]) for run in (list(group) for _, group in runs)]


def _cut(spans: list[Span], width: int) -> list[Span]:
    if span_width(*spans) <= width:
        return spans
    cells = _cells(spans)[: max(1, width - 1)]
    return [*_joined(cells), ("…", cells[-1][1])]


def _wrapped(spans: list[Span], width: int) -> list[list[Span]]:
    cells = _cells(spans)
    indent = next((i for i, (cell, _) in enumerate(cells) if cell != " "), 0)
    hanging = min(indent + HANGING_INDENT, width // 3)
    rows = []
    while len(cells) > max(width, 2):
        at = _break(cells[:width]) or max(width, 2)
        rows.append(_joined(cells[:at]))
        cells = [(" ", cells[0][1])] * hanging + cells[at:]
    return [*rows, _joined(cells)]


def _break(cells: list[Span]) -> int | None:
    """Find where to wrap a row: after the last space in the fewest brackets, if the row's second half has one."""
    depths = list(itertools.accumulate((cell in OPENING) - (cell in CLOSING) for cell, _ in cells))
    spaces = [i for i in range(max(2, len(cells) // 2), len(cells)) if cells[i][0] == " "]
    return max(spaces, key=lambda i: (-depths[i], i)) + 1 if spaces else None


def _places(canvas: Canvas, cursor: Cursor) -> list[list[Span]]:
    """Return the ways to name the calls that lead to the cursor, with the head or layer."""
    palette = canvas.palette
    root = cursor.walk.root
    functions = [root.call_at(cursor.path[:length]).function for length in range(1, len(cursor.path) + 1, 2)]
    part = next((row.name if row.is_attention else row.layer for row in cursor.rows), "")
    end = [(functions[-1], palette.strong)]
    if part:
        end.append((f" · {part}", palette.key))
    return [[("".join(f"{name} › " for name in functions[i:-1]), palette.dim), *end] for i in range(len(functions))]


def _directions(canvas: Canvas, context: ViewContext, cursor: Cursor) -> list[list[Span]]:
    palette = canvas.palette
    direction = ("backwards", palette.secondary) if cursor.is_backwards else ("forwards", palette.accent)
    line = f" · line {cursor.line.number}", palette.dim
    file = f" of {file_name_of(context.setup.model)}", palette.dim
    beside = f" · at the right, each line's {'gradient' if cursor.is_backwards else 'result'}", palette.dim
    return [[direction, line, file, beside], [direction, line, file], [direction, line], [direction]]


CODE = Pane(
    "Code",
    "The model's own source. Beside each line is what it computed for this letter. Step through it as in a debugger. "
    "At the loss it turns round, and the same lines show how much the loss depends on each of their numbers.",
    draw,
    questions=[ask_walkthrough],
    large=Picture(draw_line, [ask_walkthrough]),
)
