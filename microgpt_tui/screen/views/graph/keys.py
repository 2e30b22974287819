"""The keys of the Graph view."""

from dataclasses import replace

from ....probes.descent import trail_to_weight
from ....probes.nodes import LOSS, Neighbourhood
from ...core.actions import Action, Ask, Handler, Say, update
from ...core.context import ViewContext
from ...core.navigation import show_view, type_into
from ...core.questions import question
from ...core.shortcuts import Binding, Shortcut, pair, shortcut
from ...core.text_field import TextField
from ...widgets.word import WordState, move_letter, set_word
from .state import GraphState, ask_neighbourhood, subject_of


def go_along(trail: tuple[int, ...]) -> Handler:
    return update(GraphState, lambda now: now.at(trail))


def visit(around: Neighbourhood, node: int) -> Handler:
    """Go to a neighbouring node. The trail keeps only the nodes that the present document reaches."""
    return go_along((*around.trail, node))


def open_at(node: int) -> Action:
    """Open Graph from another view, at a node of the next document's loss."""
    return show_view("graph"), update(GraphState, lambda now: GraphState((LOSS, node), member=now.member))


def open_letter_at(node: int) -> Action:
    """Open Graph from another view, at a node of the loss of the typed word's chosen letter."""
    return show_view("graph"), GraphState((LOSS, node), on_word=True)


def descend(context: ViewContext) -> Action:
    def arrive(now: ViewContext, trail: tuple[int, ...]) -> Action:
        if trail == now.state(GraphState).trail:
            return Say(f"No weight lies further down this way. {TO_THE_LOSS.label} goes back to the loss.")
        return go_along(trail)

    return Ask(question(trail_to_weight, subject_of(context), context.state(GraphState).trail), arrive)


def _open_line(context: ViewContext, around: Neighbourhood) -> Action:
    """Show the node's line in Model. A weight or a constant has no line, so it takes that of the node before it."""
    node = next((passed for passed in reversed(around.recent) if passed.place), None)
    if node is None or node.place is None:
        return Say("Go to a computed node first: this one has no line of its own.")
    word = context.state(WordState)
    if not context.state(GraphState).on_word:
        word = replace(word, word=around.document, off=frozenset())
    return replace(word, position=node.position, path=node.place.path), show_view("model")


def _write_word(context: ViewContext, word: str) -> Action:
    return set_word(context, word), GraphState(on_word=bool(word))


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
    def handle(context: ViewContext) -> Action:
        state = context.state(GraphState)
        return (move_letter(by), go_along((LOSS,))) if state.on_word else replace(state, member=state.member + by)

    return handle


WORD_FIELD = TextField(
    label="word: ",
    hint="enter keeps it; with none, it shows the next document",
    read=lambda context: context.state(WordState).word or "",
    write=_write_word,
    takes_letters=True,
)
_OTHER_LIST = update(GraphState, lambda now: replace(now, among_consumers=not now.among_consumers, edge=0))

DESCEND = shortcut(
    "d", "follow the largest contributions down to a weight; again, to a deeper one", descend, brief="to a weight"
)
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
    Binding("[", "previous document of the batch, or letter of the word", _turn_member(-1)),
    Binding("]", "next document of the batch, or letter of the word", _turn_member(1)),
)
OPEN_LINE = shortcut(
    "m",
    "show this node's line, in Model",
    lambda context: Ask(ask_neighbourhood(context), _open_line),
    brief="its line",
)
TYPE_WORD = shortcut(
    "w",
    "type a word, and follow one letter's loss; none shows the next document",
    (lambda context: _write_word(context, ""), type_into(WORD_FIELD)),
    brief="word",
)
