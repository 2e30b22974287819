"""The keys of the Model view."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ....model.lines.calls import Path
from ....probes.attribution import Attribution
from ...core.actions import Action, Ask, Handler, Say, update
from ...core.context import ViewContext
from ...core.navigation import Navigation, type_into
from ...core.shortcuts import Binding, pair, shortcut
from ...core.text_field import TextField
from ...widgets.heads import why_unreadable
from ...widgets.word import WordState, move_letter, set_word
from ..graph.keys import open_letter_at
from . import stepping
from .state import Cursor, ModelState, ask_attribution, ask_walkthrough, cursor_of

WHY_PANE = 4


class NumbersPage(NamedTuple):
    """The height of the Numbers pane, and how many of its rows are left over when nothing is shortened."""

    height: int
    hidden_rows: int


class WhyIsShown:
    """A sign that the Why pane reports as it is drawn."""


def go_to(path: Path, is_backwards: bool | None = None) -> Action:
    def move(now: WordState) -> WordState:
        return replace(now, path=path, is_backwards=now.is_backwards if is_backwards is None else is_backwards)

    return update(WordState, move), update(ModelState, lambda now: replace(now, numbers_scroll=None))


def switch(label: str) -> Handler:
    return update(WordState, lambda now: replace(now, off=now.off ^ {label}))


def explain(token: int | None) -> Handler:
    return update(ModelState, lambda now: replace(now, candidate=token))


def _at_cursor(handle: Callable[[Cursor], Action]) -> Handler:
    return lambda context: Ask(ask_walkthrough(context), lambda now, walk: handle(cursor_of(now, walk)))


def _direction(cursor: Cursor) -> int:
    return -1 if cursor.is_backwards else 1


def _next_line(cursor: Cursor) -> Action:
    if path := stepping.over(cursor.walk, cursor.path, _direction(cursor)):
        return go_to(path)
    if cursor.is_backwards:
        return Say(f"The gradient has reached the first line, and every weight on the way. {TURN.label} starts again.")
    return go_to(stepping.last(cursor.walk), is_backwards=True)


def _previous_line(cursor: Cursor) -> Action:
    if path := stepping.over(cursor.walk, cursor.path, -_direction(cursor)):
        return go_to(path)
    return go_to(stepping.last(cursor.walk), is_backwards=False) if cursor.is_backwards else None


def _step_in(cursor: Cursor) -> Action:
    if path := stepping.into(cursor.walk, cursor.path, _direction(cursor)):
        return go_to(path)
    return Say(f"This line calls none of the model's functions. {OPEN_GRAPH.label} opens its scalars.")


def _turn(cursor: Cursor) -> Action:
    if cursor.is_backwards:
        return go_to(stepping.first(cursor.walk), is_backwards=False)
    return go_to(stepping.last(cursor.walk), is_backwards=True)


def _to_part(by: int) -> Handler:
    return _at_cursor(lambda cursor: go_to(stepping.to_part(cursor.walk, cursor.path, cursor.rows, by)))


def _to_layer(by: int) -> Handler:
    return _at_cursor(lambda cursor: go_to(stepping.to_layer(cursor.walk, cursor.path, cursor.rows, by)))


def _switch(cursor: Cursor) -> Action:
    label = next((row.switch for row in cursor.rows if row.switch), None)
    return switch(label) if label else Say(f"Go to a head or an MLP first, with {PARTS.label}, to switch it off.")


def _open_graph(cursor: Cursor) -> Action:
    """Open Graph at the scalar of this line's result that matters most to the loss."""
    line = cursor.line
    results = [node for _, nodes in line.results for node in nodes.ravel().tolist() if line.start <= node < line.stop]
    grads = cursor.walk.numbers.grads
    return open_letter_at(max(results or [line.stop - 1], key=lambda node: abs(grads[node])))


def _show_why(context: ViewContext) -> Action:
    """Zoom the Why pane if it is out of sight, as it is on a small screen."""
    return None if context.measured(WhyIsShown) else replace(context.state(Navigation), zoom=WHY_PANE)


def _move_candidate(by: int) -> Handler:
    def move(context: ViewContext, answer: Attribution) -> Action:
        if not context.measured(WhyIsShown) and context.state(Navigation).zoom != WHY_PANE:
            return _show_why
        ranking = np.argsort(-answer.probabilities, kind="stable").tolist()
        return explain(ranking[(ranking.index(answer.token) + by) % len(ranking)])

    return lambda context: Ask(ask_attribution(context), move)


def _type_candidate(context: ViewContext, text: str) -> Action:
    if not text:
        return None
    if context.corpus.tokenizer.unknown(text):
        return type_into(None), Say(f"There is {why_unreadable(context, text)[-1]}.", is_bad=True)
    return type_into(None), explain(context.corpus.tokenizer.encode(text)[0]), _show_why


def _scroll(by: int) -> Handler:
    def handle(context: ViewContext) -> Action:
        state = context.state(ModelState)
        page = context.measured(NumbersPage)
        if page is None or not page.hidden_rows:
            return None
        if state.numbers_scroll is None:
            return replace(state, numbers_scroll=0 if by > 0 else None)
        if by < 0 and state.numbers_scroll == 0:
            return replace(state, numbers_scroll=None)
        row = state.numbers_scroll + by * max(1, page.height - 2)
        return replace(state, numbers_scroll=max(0, min(row, page.hidden_rows)))

    return handle


WORD_FIELD = TextField(
    label="word: ",
    hint="enter keeps it",
    read=lambda context: context.state(WordState).word or "",
    write=set_word,
    takes_letters=True,
)
CANDIDATE_FIELD = TextField(
    label="why: ",
    hint="type one letter; enter explains the end of the word",
    read=lambda _: "",
    write=_type_candidate,
    takes_letters=True,
    on_enter=lambda context: (explain(context.corpus.tokenizer.boundary), _show_why),
)

LINES = pair(
    "↑↓",
    Binding("up k", "previous line", _at_cursor(_previous_line)),
    Binding("down j", "next line; at the loss it turns round", _at_cursor(_next_line)),
    brief="line",
)
STEP_IN = shortcut("enter", "step into this line's call", _at_cursor(_step_in), brief="in")
STEP_OUT = shortcut(
    "u backspace", "step out of this call", _at_cursor(lambda cursor: go_to(stepping.out(cursor.path))), "out"
)
LETTERS = pair(
    "h l", Binding("h", "an earlier letter", move_letter(-1)), Binding("l", "a later letter", move_letter(1)), "letter"
)
TYPE_WORD = shortcut("w", "type the word", (lambda context: set_word(context, ""), type_into(WORD_FIELD)), brief="word")
PARTS = pair(
    "[ ]", Binding("[", "previous part or head", _to_part(-1)), Binding("]", "next part or head", _to_part(1)), "part"
)
LAYERS = pair("{ }", Binding("{", "previous layer", _to_layer(-1)), Binding("}", "next layer", _to_layer(1)))
TURN = shortcut("o", "turn round: back from the loss, or forwards from the start", _at_cursor(_turn), brief="turn")
SWITCH = shortcut("x", "switch this head or MLP off or on", _at_cursor(_switch), brief="off/on")
NEXT_CANDIDATE = shortcut(
    "y", "why: the next likeliest letter", _move_candidate(1), brief="why", zoomed_brief="next letter"
)
PREVIOUS_CANDIDATE = shortcut("Y", "why: the letter before", _move_candidate(-1), zoomed_brief="previous")
TYPE_CANDIDATE = shortcut("t", "why: type any letter", type_into(CANDIDATE_FIELD), zoomed_brief="any letter")
OPEN_GRAPH = shortcut("d", "down to this line's scalars, in Graph", _at_cursor(_open_graph), brief="scalars")
SCROLL = pair("J K", Binding("J", "more of the numbers", _scroll(1)), Binding("K", "earlier numbers", _scroll(-1)))
