"""The state, keys and legend that grids and rows of attention heads share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import ceil
from typing import NamedTuple

from ... import glyphs
from ...charts import attention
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

DrawHeads = Callable[[Canvas, ViewContext, ForwardPass], Captions]


@dataclass(frozen=True)
class AttentionState(State):
    word: str | None = None  # None is the data's own example; empty follows the document being trained on
    absolute: bool | None = None  # None means absolute for tasks and prose, and relative for other lists.
    one_head: bool = False
    first_head: int = 0  # counted through all layers
    rows_back: int = 0  # how far the grid is scrolled from the end of a long word
    columns_back: int = 0


class Page(NamedTuple):
    """A report of how many heads fitted in the last drawing, and how many rows and columns did not."""

    n_heads: int
    hidden_rows: int
    hidden_columns: int


class ShowsSentence:
    """A sign that the last drawing gives each head one row, unless one head is shown by itself."""


class More(NamedTuple):
    """A hint of the keys that bring more into sight."""

    keys: str
    what: str


def pinned_word(context: ViewContext) -> str:
    return context.state(AttentionState).word or context.corpus.example


def is_absolute(context: ViewContext) -> bool:
    chosen = context.state(AttentionState).absolute
    return context.corpus.has_sharp_attention if chosen is None else chosen


def require_heads(context: ViewContext) -> None:
    if not context.heads:
        raise Absent(NO_HEADS)


def shown_heads(context: ViewContext, room: int) -> range:
    total = len(context.heads)
    first = context.state(AttentionState).first_head % total // room * room
    return range(first, min(total, first + room))


def more_heads(context: ViewContext, shown: range) -> list[More]:
    total = len(context.heads)
    numbers = f"{shown.start + 1}–{shown.stop}" if len(shown) > 1 else str(shown.stop)
    return [More(PAGES.label, f"{numbers} of {total} heads")] if len(shown) < total else []


def legends(canvas: Canvas, context: ViewContext, looker: str, more: Sequence[More] = ()) -> list[list[Span]]:
    """Return the ways to write the legend, from the longest to the shortest. `looker` names the letter that looks."""
    dim = canvas.palette.dim
    legend = attention.legend(canvas, is_absolute(context))
    explained = (f" · each row: where {looker} looks", dim)
    hints = [(f" · {keys} {what}", dim) for keys, what in more]
    ways = [[*legend, explained, *hints], legend + hints]
    if more:
        ways.append([*legend, (f" · {' '.join(keys for keys, _ in more)} more", dim)])
    return with_unseen(canvas, context, [*ways, legend])


def with_unseen(canvas: Canvas, context: ViewContext, ways: list[list[Span]]) -> list[list[Span]]:
    """Explain in a legend the mark of a letter that a head cannot see, if the model has such a head."""
    return attention.with_unseen(canvas, ways) if context.setup.recording.has_limited_heads else ways


def why_unreadable(context: ViewContext, word: str, any_length: bool = False) -> list[str]:
    """Return why the model leaves out some of a word, at length and in short, or nothing if it reads all."""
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
        if context.measured(ShowsSentence) and not state.one_head:  # Every direction moves the marked letter.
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
    Binding("l", "later columns; in prose, a later letter", _scroll(columns=-1)),
)
