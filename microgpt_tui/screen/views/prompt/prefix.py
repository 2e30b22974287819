"""The prefix that the model goes on from. On a list it is the start of a word, and on prose it is a passage."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from ....probes.forward import NextLetter, known_letters, next_letter, readable
from ...core.actions import Action, Handler
from ...core.context import ViewContext
from ...core.navigation import Navigation, type_into
from ...core.questions import Question, question
from ...core.text_field import TextField
from ...widgets.heads import why_unreadable
from ...widgets.samples import SamplingState
from .state import PromptState, heads_off, sampling_options

MAX_PREFIX = 2000

WORD_FIELD = TextField(
    label="typing the prefix",
    hint="enter ends typing · ctrl+u clears",
    read=lambda context: context.state(PromptState).prefix or "",
    write=lambda context, prefix: replace(context.state(PromptState), prefix=prefix),
    max_length=MAX_PREFIX,
    in_footer=False,
    takes_letters=True,
)
PASSAGE_FIELD = replace(WORD_FIELD, takes_lines=True)


class Prefix(NamedTuple):
    typed: str
    letters: str  # the typed letters that the model can read
    position: int  # the chosen letter's position; the boundary before the first letter is 0
    is_full: bool  # whether the model could not read one more letter after the chosen one

    @property
    def until_chosen(self) -> str:
        return self.letters[: self.position]


def _read_word(context: ViewContext) -> Prefix:
    """Return the start of a word, cut to fit the context."""
    state = context.state(PromptState)
    example = context.corpus.example
    task = context.corpus.task
    start_of_example = task.question_of(example) if task else example[:3]
    typed = start_of_example if state.prefix is None else state.prefix
    letters = readable(context.setup, typed)
    position = max(0, len(letters) - state.letters_back)
    return Prefix(typed, letters, position, is_full=position + 1 >= context.setup.shape.block_size)


def _read_passage(context: ViewContext) -> Prefix:
    """Return a passage of any length, along which the context slides."""
    state = context.state(PromptState)
    typed = context.corpus.example if state.prefix is None else state.prefix
    letters = known_letters(context.setup, typed)
    return Prefix(typed, letters, position=max(0, len(letters) - state.letters_back), is_full=False)


def _type_word(context: ViewContext) -> Action:
    return replace(context.state(PromptState), prefix="", letters_back=0), type_into(WORD_FIELD)


def _type_passage(context: ViewContext) -> Action:
    """Add to the passage, because it took long to type. In a tour, start a new one."""
    state = context.state(PromptState)
    kept = "" if context.on_tour else state.prefix or ""
    return replace(state, prefix=kept, letters_back=0), type_into(PASSAGE_FIELD)


class _Kind(NamedTuple):
    """The way in which one kind of prefix is read and typed."""

    read: Callable[[ViewContext], Prefix]
    start_typing: Handler
    has_any_length: bool


_WORD = _Kind(_read_word, _type_word, has_any_length=False)
_PASSAGE = _Kind(_read_passage, _type_passage, has_any_length=True)


def _kind(context: ViewContext) -> _Kind:
    return _PASSAGE if context.corpus.is_prose else _WORD


def prefix_of(context: ViewContext) -> Prefix:
    return _kind(context).read(context)


def start_typing(context: ViewContext) -> Action:
    return _kind(context).start_typing(context)


def is_being_typed(context: ViewContext) -> bool:
    return context.state(Navigation).typing in (WORD_FIELD, PASSAGE_FIELD)


def problems_of(context: ViewContext) -> list[str]:
    """Return why the model leaves out some of the prefix, at length and in short, or nothing if it reads all."""
    return why_unreadable(context, prefix_of(context).typed, _kind(context).has_any_length)


def ask_next_letter(context: ViewContext) -> Question[NextLetter]:
    return question(
        next_letter,
        prefix=prefix_of(context).until_chosen,
        options=sampling_options(context),
        redraws=context.state(SamplingState).redraws,
        off=heads_off(context),
    )
