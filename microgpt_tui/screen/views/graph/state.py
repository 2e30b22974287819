"""The way from the loss to the node shown, and the chosen edge."""

from __future__ import annotations

from dataclasses import dataclass

from ....probes.nodes import LOSS, Edges, Neighbourhood, Subject, neighbourhood
from ...core.context import ViewContext
from ...core.questions import Question, question
from ...core.state import State
from ...widgets.word import letter_of, with_lines


@dataclass(frozen=True)
class GraphState(State):
    trail: tuple[int, ...] = (LOSS,)
    edge: int = 0
    among_consumers: bool = False
    member: int = 0  # the document's index, taken modulo the size of the batch
    on_word: bool = False  # whether it shows the typed word's letter, and not the next document

    def for_edited_model(self) -> GraphState:
        return self.at((LOSS,))  # The edited model's nodes have other numbers.

    def at(self, trail: tuple[int, ...]) -> GraphState:
        return GraphState(trail or (LOSS,), member=self.member, on_word=self.on_word)

    def active_edges(self, around: Neighbourhood) -> Edges:
        """Return the list of edges that has the cursor."""
        prefers_consumers = self.among_consumers or not around.inputs.largest
        return around.consumers if prefers_consumers and around.consumers.largest else around.inputs


def subject_of(context: ViewContext) -> Subject:
    state = context.state(GraphState)
    return letter_of(context) if state.on_word else state.member


def ask_neighbourhood(context: ViewContext) -> Question[Neighbourhood]:
    return with_lines(context, question(neighbourhood, subject_of(context), context.state(GraphState).trail))
