"""The typed prefix, its chosen letter, and how the next letter is drawn."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from ....model.recording.labels import PartsOff
from ....model.sampling_options import SamplingOptions
from ....probes.forward import NextLetter, known_letters, next_letter, readable
from ...core.context import ViewContext
from ...core.questions import Question, question
from ...core.state import State
from ...widgets.samples import SamplingState


@dataclass(frozen=True)
class PromptState(State):
    prefix: str | None = None  # None is the start of the data's example
    letters_back: int = 0  # from the last letter to the chosen one
    head: int = 0  # the chosen one, counted through all layers
    off: PartsOff = frozenset()
    top_k: int = 0
    top_p: float = 1.0

    def for_other_data(self) -> PromptState:
        return PromptState(top_k=self.top_k, top_p=self.top_p)


class Prefix(NamedTuple):
    typed: str
    letters: str  # those that the model can read
    position: int  # of the chosen letter; the boundary before the first is 0
    is_full: bool  # whether the model could not read one more letter after the chosen one

    @property
    def until_chosen(self) -> str:
        return self.letters[: self.position]


def prefix_of(context: ViewContext) -> Prefix:
    state = context.state(PromptState)
    typed = _start_of_example(context) if state.prefix is None else state.prefix
    is_prose = context.corpus.is_prose
    letters = known_letters(context.setup, typed) if is_prose else readable(context.setup, typed)
    position = max(0, len(letters) - state.letters_back)
    return Prefix(typed, letters, position, is_full=not is_prose and position + 1 >= context.setup.shape.block_size)


def _start_of_example(context: ViewContext) -> str:
    example = context.corpus.example
    if context.corpus.is_prose:
        return example
    return context.corpus.task.question_of(example) if context.corpus.task else example[:3]


def heads_off(context: ViewContext) -> PartsOff:
    """Of those that were switched off, the ones that this model has."""
    return context.state(PromptState).off & context.setup.recording.switches


def sampling_options(context: ViewContext) -> SamplingOptions:
    state = context.state(PromptState)
    return SamplingOptions(context.state(SamplingState).temperature, state.top_k, state.top_p)


def ask_next_letter(context: ViewContext) -> Question[NextLetter]:
    return question(
        next_letter,
        prefix=prefix_of(context).until_chosen,
        options=sampling_options(context),
        redraws=context.state(SamplingState).redraws,
        off=heads_off(context),
    )
