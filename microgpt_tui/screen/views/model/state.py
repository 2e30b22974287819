"""The Model view's own state, its cursor and its questions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ....arrays import Floats, Ints
from ....charts.attention import UNSEEN
from ....engine.graph import NOTHING
from ....model.lines.calls import Call, Line, Path
from ....probes.attribution import Attribution, attribution
from ....probes.flow import FlowRow
from ....probes.walkthrough import Walkthrough, walkthrough
from ...core.context import ViewContext
from ...core.questions import Question, question
from ...core.state import State
from ...widgets.word import WordState, letter_of, with_lines
from . import stepping


@dataclass(frozen=True)
class ModelState(State):
    candidate: int | None = None  # the token that Why explains; None is the likeliest
    numbers_scroll: int | None = None  # None shows as much as fits, in short


class Cursor(NamedTuple):
    walk: Walkthrough
    path: Path
    is_backwards: bool

    @property
    def call(self) -> Call:
        return self.walk.root.call_at(self.path)

    @property
    def line(self) -> Line:
        return self.walk.root.line_at(self.path)

    @property
    def rows(self) -> list[FlowRow]:
        return self.rows_among(self.walk.flow.rows)

    def rows_among(self, rows: list[FlowRow]) -> list[FlowRow]:
        """Return the rows of the diagram that the cursor is at, which are the innermost ones around it."""
        around = [row for row in rows if self.path[: len(row.region)] == row.region]
        depth = max((len(row.region) for row in around), default=0)
        return [row for row in around if len(row.region) == depth]

    def numbers(self, nodes: Ints) -> Floats:
        """Return the nodes' values on the way forwards, and their gradients on the way back."""
        numbers = self.walk.numbers
        return (numbers.grads if self.is_backwards else numbers.values)[nodes]


def letters_at(context: ViewContext, cursor: Cursor, positions: Sequence[int]) -> list[str]:
    """Return the word's letters at these positions. A share that belongs to no position gets a slash."""
    tokens = cursor.walk.numbers.tokens
    return [UNSEEN if at == NOTHING else context.corpus.tokenizer.label(tokens[at]) for at in positions]


def cursor_of(context: ViewContext, walk: Walkthrough) -> Cursor:
    state = context.state(WordState)
    path = _start(walk, state) if state.path is None else walk.root.nearest(state.path)
    return Cursor(walk, path, state.is_backwards)


def _start(walk: Walkthrough, state: WordState) -> Path:
    if not state.line_text:
        return stepping.first(walk)
    text_of = walk.trace.source.text_of
    paths = [path for path, line in walk.root.walk() if state.line_text in text_of(line.number)]
    return paths[state.line_turn % len(paths)] if paths else stepping.first(walk)


def ask_walkthrough(context: ViewContext) -> Question[Walkthrough]:
    return with_lines(context, question(walkthrough, letter_of(context)))


def ask_attribution(context: ViewContext) -> Question[Attribution]:
    return with_lines(context, question(attribution, letter_of(context), context.state(ModelState).candidate))
