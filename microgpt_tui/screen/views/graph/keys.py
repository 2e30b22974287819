"""The keys of the Graph view."""

from dataclasses import replace

from ....probes.nodes import LOSS, Neighbourhood, trail_to_weight
from ...core.actions import Action, Ask, Handler, update
from ...core.context import ViewContext
from ...core.navigation import show_view
from ...core.questions import question
from ...core.shortcuts import Binding, Shortcut, pair, shortcut
from .state import GraphState, ask_neighbourhood


def go_along(trail: tuple[int, ...]) -> Handler:
    return update(GraphState, lambda now: now.at(trail))


def visit(around: Neighbourhood, node: int) -> Handler:
    """The trail keeps only what the present document reaches."""
    return go_along((*(passed.id for passed in around.trail), node))


def open_at(node: int) -> Action:
    """From another view."""
    return show_view("graph"), go_along((LOSS, node))


def descend(context: ViewContext) -> Action:
    state = context.state(GraphState)
    return Ask(question(trail_to_weight, state.member, state.trail), lambda _, trail: go_along(trail))


def _move_edge(by: int) -> Handler:
    def move(context: ViewContext, around: Neighbourhood) -> Action:
        state = context.state(GraphState)
        count = max(1, len(state.active_edges(around).largest))
        return replace(state, edge=(state.edge + by) % count)

    return lambda context: Ask(ask_neighbourhood(context), move)


def _follow(context: ViewContext, around: Neighbourhood) -> Action:
    state = context.state(GraphState)
    edges = state.active_edges(around).largest
    if not edges:
        return None
    return visit(around, edges[min(state.edge, len(edges) - 1)].other.id)


def _turn_member(by: int) -> Handler:
    return update(GraphState, lambda now: replace(now, member=now.member + by))


_OTHER_LIST = update(GraphState, lambda now: replace(now, among_consumers=not now.among_consumers, edge=0))

DESCEND = shortcut("d", "follow the largest contributions down to a weight", descend, brief="to a weight")
EDGES = pair(
    "↑↓",
    Binding("up k", "previous link", _move_edge(-1)),
    Binding("down j", "next link", _move_edge(1)),
    brief="choose",
)
FOLLOW = shortcut(
    "enter", "go to the chosen node", lambda context: Ask(ask_neighbourhood(context), _follow), brief="go"
)
BACK = shortcut(
    "u backspace", "back to the node before", update(GraphState, lambda now: now.at(now.trail[:-1])), brief="back"
)
OTHER_LIST = Shortcut("h l", (Binding("h l", "choose among the consumers, or the inputs", _OTHER_LIST),), brief="list")
TO_THE_LOSS = shortcut("o", "back to the loss", go_along((LOSS,)))
MEMBERS = pair(
    "[ ]",
    Binding("[", "previous document of the batch", _turn_member(-1)),
    Binding("]", "next document of the batch", _turn_member(1)),
)
