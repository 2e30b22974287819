"""The chosen line's inputs and result as figures, with what its function is for."""

from collections.abc import Iterator

import numpy as np
from rich.style import Style

from ....charts.canvas import Canvas, Span, wrap
from ....model.lines.calls import Line, Variable
from ...core.context import ViewContext
from ...core.view import Captions, Pane
from ...widgets import glossary
from ...widgets.word import spelled
from .figures import Figures, Row, Sheet
from .keys import SCROLL, NumbersPage
from .state import Cursor, ModelState, ask_walkthrough, cursor_of, letters_at

ROOMY_FROM = 12  # From this height on, Code has room for the docstring too.
MAX_MATRICES = 3  # the most matrices that are explained for one line


def draw(canvas: Canvas, context: ViewContext) -> Captions:
    palette = canvas.palette
    cursor = cursor_of(context, context.answer(ask_walkthrough))
    canvas = canvas.padded() if canvas.width > 50 else canvas
    scroll = context.state(ModelState).numbers_scroll
    ways = _ways(canvas, context, cursor)
    whole = next(ways)
    is_cut = len(whole) > canvas.height
    canvas.report(NumbersPage(canvas.height, hidden_rows=max(0, len(whole) - canvas.height)))
    if not is_cut:
        rows = whole
    elif scroll is not None:
        rows = whole[min(scroll, len(whole) - canvas.height) :]
    else:
        rows = whole
        for rows in ways:
            if len(rows) <= canvas.height:
                break
    for y, row in enumerate(rows[: canvas.height]):
        canvas.line(0, y, *row)

    word = spelled(canvas, context, room=max(8, canvas.width - 34))
    what = ("gradients at ", palette.secondary) if cursor.is_backwards else ("reading ", palette.dim)
    return Captions([[what, *word], word], _legends(canvas, cursor, is_cut))


def _ways(canvas: Canvas, context: ViewContext, cursor: Cursor) -> Iterator[list[Row]]:
    """Yield the ways to fill the pane, from the fullest to the shortest."""
    palette = canvas.palette
    docstring = cursor.walk.trace.source.function_at(cursor.line.number).docstring
    about: list[Row] = [[(line, palette.dim)] for line in wrap(docstring, canvas.width)] if docstring else []
    tokens = _tokens(canvas, context, cursor)
    matrices = _matrices(canvas, context, cursor)
    own = _figures(canvas, context, cursor, whole_call=False)
    wider = _figures(canvas, context, cursor, whole_call=any(variable.letters for variable in own))
    sheet = Sheet(palette, canvas.width, own)
    wider_sheet = Sheet(palette, canvas.width, wider)
    gap: list[Row] = [[]]
    whole = about + tokens + wider_sheet.rows() + matrices
    airy = about + gap + tokens + wider_sheet.rows() + gap + matrices
    yield airy if about and len(airy) <= canvas.height else whole
    if canvas.height >= ROOMY_FROM:
        yield tokens + wider_sheet.rows()
    for max_lines in (None, 4, 3, 2, 1):
        yield about + tokens + sheet.rows(max_lines) + matrices
    yield about + tokens + sheet.rows(1)
    n_letters = max([1, *(len(variable.letters) for variable in own)])
    for max_letters in range(min(n_letters, canvas.height), 0, -1):
        if max_letters >= min(n_letters, 6):
            yield about + tokens + sheet.rows(1, max_letters)
        if max_letters <= 6:
            yield tokens + sheet.rows(1, max_letters)


def _figures(canvas: Canvas, context: ViewContext, cursor: Cursor, whole_call: bool) -> list[Figures]:
    """Return the line's inputs, then its results. With `whole_call`, add those of the function's other lines."""
    palette = canvas.palette
    result_style = palette.secondary if cursor.is_backwards else palette.accent
    lines = cursor.call.lines if whole_call and len(cursor.call.lines) <= 4 else [cursor.line]
    found: dict[bytes, Figures] = {}
    for line in lines:
        is_current = line is cursor.line
        for variables, style in ((line.inputs, palette.text), (_results(line), result_style)):
            for variable in variables:
                key = variable.nodes.tobytes() + bytes(variable.nodes.ndim)
                if not _is_token(context, variable) and (is_current or key not in found):
                    found[key] = _of(context, cursor, line, variable, style if is_current else palette.dim)
    return list(found.values())


def _results(line: Line) -> list[Variable]:
    """Return a line's outputs, after the labelled vectors that it makes on the way."""
    others = [each for each in line.labels if not any(np.array_equal(each.nodes, nodes) for _, nodes in line.outputs)]
    return others + line.outputs


def _of(context: ViewContext, cursor: Cursor, line: Line, variable: Variable, style: Style) -> Figures:
    tokenizer = context.corpus.tokenizer
    is_logits = np.array_equal(variable.nodes, cursor.walk.numbers.logits)
    return Figures(
        name=variable.name.rpartition(".")[2],
        numbers=cursor.numbers(variable.nodes),
        style=style,
        letters=letters_at(context, cursor, cursor.walk.positions_of(line, variable.name)),
        titles=[tokenizer.label(token) for token in range(tokenizer.size)] if is_logits else (),
    )


def _is_token(context: ViewContext, variable: Variable) -> bool:
    graph = context.setup.recording.tape.graph
    return bool(graph.n_weights <= variable.nodes.flat[0] < graph.n_weights + graph.n_inputs)


def _tokens(canvas: Canvas, context: ViewContext, cursor: Cursor) -> list[Row]:
    palette = canvas.palette
    first_token = context.setup.layout.size
    tokens = cursor.walk.numbers.tokens
    rows = []
    for variable in cursor.line.inputs:
        if _is_token(context, variable) and variable.nodes.ndim == 0 and variable.nodes - first_token < len(tokens):
            token = tokens[int(variable.nodes) - first_token]
            label = context.corpus.tokenizer.label(token)
            rows.append([(f"{variable.name} {token}, the letter ", palette.text), (label, palette.key)])
    return rows


def _matrices(canvas: Canvas, context: ViewContext, cursor: Cursor) -> list[Row]:
    """Return rows that explain the matrices which the line uses."""
    palette = canvas.palette
    names = cursor.line.matrices
    rows: list[Row] = []
    for name in names[:MAX_MATRICES]:
        size = "{}×{}".format(*context.setup.layout.sizes[name])
        text = f"{name} ({size}) {glossary.meaning_of(name)}"
        rows += [[(line, palette.dim)] for line in wrap(text, canvas.width)]
    return rows


def _legends(canvas: Canvas, cursor: Cursor, is_cut: bool) -> list[list[Span]]:
    palette = canvas.palette
    more: list[Span] = [(f" · {SCROLL.label} more", palette.key)] if is_cut else []
    if cursor.is_backwards:
        ways = ["how this letter's loss changes with each number", "d loss / d each number"]
        return [[(way, palette.dim), *more] for way in ways]
    return [[("inputs", palette.text), (", then the ", palette.dim), ("result", palette.accent), *more]]


NUMBERS = Pane(
    "Numbers",
    "What the chosen line reads, and then what it makes, so that you can check it by hand. Whatever has an item for "
    "each letter so far is in a table, with a row for each letter. ×1e-3 after a name means thousandths.",
    draw,
    questions=[ask_walkthrough],
)
