"""The typed prefix, its chosen letter, and how the next letter is drawn."""

from __future__ import annotations

from dataclasses import dataclass

from ....model.recording.labels import PartsOff
from ....model.sampling_options import SamplingOptions
from ...core.context import ViewContext
from ...core.state import State
from ...widgets.samples import SamplingState


@dataclass(frozen=True)
class PromptState(State):
    prefix: str | None = None  # None is the start of the data's example
    letters_back: int = 0  # the distance from the last letter to the chosen one
    head: int = 0  # the chosen one, counted through all layers
    off: PartsOff = frozenset()
    top_k: int = 0
    top_p: float = 1.0

    def for_other_data(self) -> PromptState:
        return PromptState(top_k=self.top_k, top_p=self.top_p)


def heads_off(context: ViewContext) -> PartsOff:
    """Return the heads that were switched off, and that this model has."""
    return context.state(PromptState).off & context.setup.recording.switches


def sampling_options(context: ViewContext) -> SamplingOptions:
    state = context.state(PromptState)
    return SamplingOptions(context.state(SamplingState).temperature, state.top_k, state.top_p)
