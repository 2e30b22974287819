"""The word, the letter and the line that the Model and Graph views share."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TypeVar

from ... import glyphs
from ...charts.attention_rows import spaced
from ...charts.canvas import Canvas, Span, clamp
from ...model.lines.calls import Path
from ...model.recording.labels import PartsOff
from ...probes.forward import readable
from ...probes.letter import Letter
from ..core.actions import Action, Handler
from ..core.context import ViewContext
from ..core.questions import Question
from ..core.state import State

T = TypeVar("T")


@dataclass(frozen=True)
class WordState(State):
    word: str | None = None  # None, or empty once it is no longer being typed, is the data's own example
    position: int | None = None  # None is a letter worth looking at
    off: PartsOff = frozenset()
    path: Path | None = None  # the path of the line at the cursor; None is the first line
    line_text: str = ""  # Without a path, the cursor is at a line that holds this text.
    line_turn: int = 0  # which run of that line the cursor is at, if it runs more than once
    is_backwards: bool = False


def letter_of(context: ViewContext) -> Letter:
    state = context.state(WordState)
    word = readable(context.setup, state.word or context.corpus.example)
    task = context.corpus.task
    if state.position is not None:
        position = min(state.position, len(word))
    elif task and task.separator in word:
        position = len(task.question_of(word))
    else:
        position = max(0, len(word) - 1)  # This is the last position that has a real letter after it.
    return Letter(word, position, state.off & context.setup.recording.switches)


def choose_letter(position: int) -> Handler:
    def handle(context: ViewContext) -> Action:
        return replace(context.state(WordState), position=clamp(position, 0, len(letter_of(context).word)))

    return handle


def move_letter(by: int) -> Handler:
    return lambda context: choose_letter(letter_of(context).position + by)


def set_word(context: ViewContext, word: str) -> Action:
    return replace(context.state(WordState), word=word, position=None)


def with_lines(context: ViewContext, question: Question[T]) -> Question[T]:
    """Mark a question as slow on a large model, so that the screen does not wait while its lines are first traced."""
    return question.slow(keep_stale=True) if context.setup.recording.is_slow_to_trace else question


def spelled(canvas: Canvas, context: ViewContext, room: int) -> list[Span]:
    """Return the word with its chosen letter in brackets, shortened at both ends if it must be."""
    palette = canvas.palette
    word, position, _ = letter_of(context)
    tokenizer = context.corpus.tokenizer
    letters = [tokenizer.label(token) for token in tokenizer.enclosed(word)[:-1].tolist()]
    letters = [letter if i == position else spaced(letter) for i, letter in enumerate(letters)]
    after = glyphs.shorten("".join(letters[position + 1 :]), max(2, room // 3))
    before = glyphs.shorten("".join(letters[:position]), max(2, room - glyphs.width(after) - 4), keep_end=True)
    return [(before, palette.strong), (f"[{letters[position]}]", palette.key), (after, palette.dim)]
