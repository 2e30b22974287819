"""The way from the loss to the node shown, and the chosen edge."""

from __future__ import annotations

from dataclasses import dataclass

from ....probes.nodes import LOSS, Edges, Neighbourhood, neighbourhood
from ...core.context import ViewContext
from ...core.questions import Question, question
from ...core.state import State


@dataclass(frozen=True)
class GraphState(State):
    trail: tuple[int, ...] = (LOSS,)
    edge: int = 0
    among_consumers: bool = False
    member: int = 0  # of the batch; it goes round

    def for_edited_model(self) -> GraphState:
        return GraphState(member=self.member)  # its nodes have other numbers

    def at(self, trail: tuple[int, ...]) -> GraphState:
        return GraphState(trail or (LOSS,), member=self.member)

    def active_edges(self, around: Neighbourhood) -> Edges:
        """The list that has the cursor."""
        prefers_consumers = self.among_consumers or not around.inputs.largest
        return around.consumers if prefers_consumers and around.consumers.largest else around.inputs


def ask_neighbourhood(context: ViewContext) -> Question[Neighbourhood]:
    state = context.state(GraphState)
    return question(neighbourhood, state.member, state.trail)
