"""A page of attention heads on the pinned word, and the keys that page, scroll and scale it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from math import ceil
from typing import NamedTuple

from ... import glyphs
from ...charts import attention, attention_rows
from ...charts.canvas import Canvas, Span, clamp
from ...model.recording.labels import NO_HEADS
from ...probes.forward import ForwardPass
from ..core.actions import Action, Handler, update
from ..core.context import ViewContext
from ..core.navigation import type_into
from ..core.questions import Absent
from ..core.shortcuts import Binding, pair, shortcut
from ..core.state import State
from ..core.text_field import TextField
from ..core.view import Captions

MAX_NAME = 8


@dataclass(frozen=True)
class AttentionState(State):
    word: str | None = None  # None is the data's own example; empty follows the document being trained on
    absolute: bool | None = None  # None is absolute for tasks and prose
    one_head: bool = False
    first_head: int = 0  # counted through all layers
    rows_back: int = 0  # from the end of a long word
    columns_back: int = 0


class Page(NamedTuple):
    """What fitted."""

    n_heads: int
    hidden_rows: int
    hidden_columns: int


class More(NamedTuple):
    """Keys that bring more into sight."""

    keys: str
    what: str


def pinned_word(context: ViewContext) -> str:
    return context.state(AttentionState).word or context.corpus.example


def is_absolute(context: ViewContext) -> bool:
    chosen = context.state(AttentionState).absolute
    return context.corpus.has_sharp_attention if chosen is None else chosen


def draw(canvas: Canvas, context: ViewContext, forward: ForwardPass) -> list[More]:
    state = context.state(AttentionState)
    heads = context.heads
    if not heads:
        raise Absent(NO_HEADS)
    if shows_rows(context):
        return _draw_rows(canvas, context, forward)
    fit, room = _fit(canvas, context, forward)
    page = Page(room, hidden_rows=len(forward.labels) - fit.rows, hidden_columns=len(forward.labels) - fit.columns)
    canvas.report(page)
    shown = _shown_heads(context, room)
    attention.grids(
        canvas,
        fit,
        heads=[(heads[i].name, forward.attention[i]) for i in shown],
        labels=forward.labels,
        absolute=is_absolute(context),
        scroll=(min(state.rows_back, page.hidden_rows), min(state.columns_back, page.hidden_columns)),
        numbers=context.is_zoomed and not context.on_stage,
    )
    more = _more_heads(context, shown)
    if page.hidden_rows:
        more.append(More(ROWS.label, "more rows"))
    if page.hidden_columns:
        more.append(More(COLUMNS.label, "more columns"))
    return more


def shows_rows(context: ViewContext) -> bool:
    """A sentence's grids are too large to see side by side."""
    return context.corpus.is_prose and not context.state(AttentionState).one_head


def _draw_rows(canvas: Canvas, context: ViewContext, forward: ForwardPass) -> list[More]:
    heads = context.heads
    last = len(forward.labels) - 1
    room = max(1, canvas.height - 1)
    per_layer = context.setup.recording.heads_per_layer
    if per_layer < room < len(heads):
        room -= room % per_layer
    canvas.report(Page(room, hidden_rows=last, hidden_columns=last))
    position = last - min(context.state(AttentionState).rows_back, last)
    shown = _shown_heads(context, room)
    name_width = min(MAX_NAME, max(glyphs.width(head.name) for head in heads)) + 1
    height = clamp((canvas.height - 1) // len(shown), 1, 3)
    letters, cell_width = attention_rows.letters_in_sight(canvas.width - name_width - 1, forward.labels, position)
    left = max(0, (canvas.width - name_width - len(letters) * cell_width) // 2)
    canvas = canvas.part(left, (canvas.height - 1 - height * len(shown)) // 2)
    attention_rows.sentence(canvas.part(name_width), forward.labels, letters, position, cell_width)
    seen = range(letters.start, position + 1)
    for y, index in enumerate(shown):
        row = canvas.part(y=1 + y * height, height=height)
        row.put(0, (height - 1) // 2, glyphs.shorten(heads[index].name, MAX_NAME), canvas.palette.dim)
        cells = row.part(name_width, height=max(1, height - 1))
        attention_rows.head(cells, forward.attention[index], forward.labels, seen, cell_width, is_absolute(context))
    return [More(COLUMNS.label, "letter"), *_more_heads(context, shown)]


def _shown_heads(context: ViewContext, room: int) -> range:
    total = len(context.heads)
    first = context.state(AttentionState).first_head % total // room * room
    return range(first, min(total, first + room))


def _more_heads(context: ViewContext, shown: range) -> list[More]:
    total = len(context.heads)
    numbers = f"{shown.start + 1}–{shown.stop}" if len(shown) > 1 else str(shown.stop)
    return [More(PAGES.label, f"{numbers} of {total} heads")] if len(shown) < total else []


def _fit(canvas: Canvas, context: ViewContext, forward: ForwardPass) -> tuple[attention.Fit, int]:
    """With how many heads it holds: all, or whole layers, or as many as can be."""
    if context.state(AttentionState).one_head:
        return attention.fit(canvas.width, canvas.height, forward.labels, 1), 1
    total = len(context.heads)
    per_layer = context.setup.recording.heads_per_layer
    fit = attention.fit(canvas.width, canvas.height, forward.labels, total, per_layer, *range(per_layer // 2, 1, -1))
    room = fit.across * fit.down
    if per_layer < room < total:
        room -= room % per_layer
        fit = attention.fit(canvas.width, canvas.height, forward.labels, room)
    return fit, room


def captions(canvas: Canvas, context: ViewContext, more: list[More]) -> Captions:
    dim = canvas.palette.dim
    legend = attention.legend(canvas, is_absolute(context))
    looker = "the marked letter" if shows_rows(context) else "that letter"
    explained = (f" · each row: where {looker} looks", dim)
    hints = [(f" · {keys} {what}", dim) for keys, what in more]
    if context.on_stage:
        return Captions(_word_captions(canvas, context), [[*legend, explained], legend])
    bottom = [[*legend, explained, *hints], legend + hints]
    if more:
        bottom.append([*legend, (f" · {' '.join(keys for keys, _ in more)} more", dim)])
    return Captions(_word_captions(canvas, context), [*bottom, legend])


def _word_captions(canvas: Canvas, context: ViewContext) -> list[list[Span]]:
    word = pinned_word(context)
    shown = glyphs.shorten(glyphs.legible(word), max(12, canvas.width - 34)), canvas.palette.strong
    with_problem = [[shown, (f" ({problem})", canvas.palette.bad)] for problem in why_unreadable(context, word)]
    if shows_rows(context):  # they spell it out
        return [[(problem, canvas.palette.bad)] for problem in why_unreadable(context, word)]
    return [*with_problem, [shown]]


def why_unreadable(context: ViewContext, word: str, any_length: bool = False) -> list[str]:
    """Why some of it is left out, at length and in short. Empty if none is."""
    block_size = context.setup.shape.block_size
    if unknown := glyphs.shorten(glyphs.visible(context.corpus.tokenizer.unknown(word)), 6):
        return [f"{unknown} is not in the data, so the model skips it", f"no {unknown} in the data"]
    if len(word) >= block_size and not any_length:
        return [f"only the first {block_size - 1} fit the context", "too long"]
    return []


def _turn_page(direction: int) -> Handler:
    def handle(context: ViewContext) -> Action:
        state = context.state(AttentionState)
        page = context.measured(Page)
        if page is None or not context.heads:
            return None
        total = len(context.heads)
        number = (state.first_head % total // page.n_heads + direction) % ceil(total / page.n_heads)
        return replace(state, first_head=number * page.n_heads)

    return handle


def _scroll(rows: int = 0, columns: int = 0) -> Handler:
    def handle(context: ViewContext) -> Action:
        state = context.state(AttentionState)
        page = context.measured(Page)
        if page is None:
            return None
        if shows_rows(context):
            return replace(state, rows_back=_scrolled(state.rows_back, rows + columns, page.hidden_rows))
        return replace(
            state,
            rows_back=_scrolled(state.rows_back, rows, page.hidden_rows),
            columns_back=_scrolled(state.columns_back, columns, page.hidden_columns),
        )

    return handle


def _scrolled(back: int, by: int, hidden: int) -> int:
    return clamp(min(back, hidden) + by, 0, hidden)


def _change_scale(context: ViewContext) -> Action:
    return replace(context.state(AttentionState), absolute=not is_absolute(context))


WORD_FIELD = TextField(
    label="word: ",
    hint="enter keeps it; with none, it follows the training data",
    read=lambda context: context.state(AttentionState).word or "",
    write=lambda context, word: replace(context.state(AttentionState), word=word),
    takes_letters=True,
    on_escape=update(AttentionState, lambda now: replace(now, word=now.word or None)),
)
TYPE_WORD = shortcut(
    "w enter",
    "type the word whose attention is shown; none follows the training data",
    (update(AttentionState, lambda now: replace(now, word="", rows_back=0, columns_back=0)), type_into(WORD_FIELD)),
    brief="word",
)
PAGES = pair("[ ]", Binding("[", "previous heads", _turn_page(-1)), Binding("]", "next heads", _turn_page(1)))
SCALE = shortcut("a", "attention as plain shares, or compared with even", _change_scale, zoomed_brief="scale")
ONE_HEAD = shortcut(
    "o",
    "one large head, or many",
    update(AttentionState, lambda now: replace(now, one_head=not now.one_head)),
    zoomed_brief="one head",
)
ROWS = pair(
    "↑↓",
    Binding("up k", "earlier rows of a long word", _scroll(rows=1)),
    Binding("down j", "later rows", _scroll(rows=-1)),
)
COLUMNS = pair(
    "h l",
    Binding("h", "earlier columns of a long word; in prose, an earlier letter", _scroll(columns=1)),
    Binding("l", "later ones", _scroll(columns=-1)),
)
