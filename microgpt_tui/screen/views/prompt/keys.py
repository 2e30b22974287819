"""The keys of the Prompt view."""

from dataclasses import replace

from ....charts.canvas import clamp
from ....model.recording.labels import NO_HEADS
from ....probes.forward import NextLetter
from ...core.actions import Action, Ask, Handler, Say, update
from ...core.context import ViewContext
from ...core.shortcuts import Binding, pair, shortcut
from ...core.state import following
from ...widgets.samples import REDRAW
from .prefix import ask_next_letter, prefix_of, start_typing
from .state import PromptState

TOP_KS = (0, 10, 5, 3, 2, 1)
TOP_PS = (1.0, 0.95, 0.9, 0.7, 0.5)


def choose_letter(position: int) -> Handler:
    def handle(context: ViewContext) -> Action:
        last = len(prefix_of(context).letters)
        return replace(context.state(PromptState), letters_back=last - clamp(position, 0, last))

    return handle


def switch_head(index: int) -> Handler:
    def handle(context: ViewContext) -> Action:
        state = context.state(PromptState)
        if not context.heads:
            return Say(NO_HEADS)
        head = context.heads[index % len(context.heads)]
        if head.output not in context.setup.recording.switches:
            return Say(f"To switch this head off, the model must label what it computes as {head.output}.")
        return replace(state, head=index, off=state.off ^ {head.output})

    return handle


def _move_letter(by: int) -> Handler:
    return lambda context: choose_letter(prefix_of(context).position + by)


def _move_head(by: int) -> Handler:
    return update(PromptState, lambda now: replace(now, head=now.head + by))


def _move_layer(by: int) -> Handler:
    return lambda context: _move_head(by * max(1, context.setup.recording.heads_per_layer))


def _take_draw(context: ViewContext, drawn: NextLetter) -> Action:
    """Put the drawn letter in place of those after the chosen one."""
    prefix = prefix_of(context)
    state = replace(context.state(PromptState), letters_back=0)
    alphabet = context.corpus.tokenizer.alphabet
    if drawn.token == len(alphabet) or prefix.is_full:
        advice = f"{TAKE_BACK.label} takes a letter back, and {REDRAW.label} draws anew"
        return replace(state, prefix=prefix.until_chosen), Say(f"The sample ends here. {advice}.")
    return replace(state, prefix=prefix.until_chosen + alphabet[drawn.token])


def _take_back(context: ViewContext) -> Action:
    prefix = prefix_of(context)
    return replace(context.state(PromptState), prefix=prefix.typed[:-1]), choose_letter(prefix.position)


TYPE_PREFIX = shortcut("w enter", "type the prefix", start_typing, brief="type")
TAKE_DRAW = shortcut(
    "d",
    "put the drawn letter after the chosen one: one step of sampling",
    lambda context: Ask(ask_next_letter(context), _take_draw),
    brief="draw",
)
TAKE_BACK = shortcut("backspace", "take a letter back", _take_back)
LETTERS = pair(
    "h l",
    Binding("h", "choose an earlier letter", _move_letter(-1)),
    Binding("l", "choose a later letter", _move_letter(1)),
    brief="letter",
)
HEADS = pair(
    "↑↓", Binding("up k", "previous head", _move_head(-1)), Binding("down j", "next head", _move_head(1)), brief="head"
)
LAYERS = pair("[ ]", Binding("[", "previous layer", _move_layer(-1)), Binding("]", "next layer", _move_layer(1)))
SWITCH_HEAD = shortcut(
    "x",
    "switch the chosen head off or on",
    lambda context: switch_head(context.state(PromptState).head),
    brief="off/on",
)
TOP_K = shortcut(
    "t",
    "keep only the likeliest few letters (top-k)",
    update(PromptState, lambda now: replace(now, top_k=following(now.top_k, TOP_KS))),
    brief="top-k",
)
TOP_P = shortcut(
    "p",
    "keep only so much probability (top-p)",
    update(PromptState, lambda now: replace(now, top_p=following(now.top_p, TOP_PS))),
    brief="top-p",
)
