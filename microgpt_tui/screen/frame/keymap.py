"""The keys that work in every view, and which keys apply now."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ...charts.canvas import clamp
from ...worker import commands
from ..core.actions import Action, Handler, Request, Say, update
from ..core.context import ViewContext
from ..core.navigation import Navigation, Overlay, is_slide, show_view, toggle_zoom, type_into
from ..core.shortcuts import Binding, Hint, Shortcut, pair, shortcut
from ..core.state import State, States
from ..core.text_field import TextField
from ..core.view import View
from ..views import VIEWS
from ..widgets.samples import REDRAW, TEMPERATURE, SamplingState

MAX_PANES = max(len(view.panes) for view in VIEWS.values())
SCROLL_LINES = 3  # for each press


@dataclass(frozen=True)
class TypedStep(State):
    digits: str = ""


class OverlayPage(NamedTuple):
    """The number of an overlay's lines that did not fit, as its last drawing reported."""

    hidden_lines: int


def current_view(states: States) -> View:
    return VIEWS[states.get(Navigation).view]


def offered_views(context: ViewContext) -> dict[str, View]:
    """Return the views that apply to this run, and the one that is open."""
    current = current_view(context.states)
    return {name: view for name, view in VIEWS.items() if view is current or view.applies(context)}


def shortcuts(states: States) -> Sequence[Shortcut]:
    return [*current_view(states).shortcuts, *EVERYWHERE]


def _turn_view(by: int) -> Handler:
    def handle(context: ViewContext) -> Action:
        names = list(offered_views(context))
        return show_view(names[(names.index(context.state(Navigation).view) + by) % len(names)])

    return handle


def _zoom(number: int) -> Binding:
    def handle(context: ViewContext) -> Action:
        return toggle_zoom(number) if number <= len(current_view(context.states).panes) else None

    return Binding(str(number), f"zoom pane {number}, and back", handle)


def _move_far(direction: int) -> Handler:
    return lambda context: commands.Move(direction * max(10, context.run.schedule.steps // 20))


def _go_to_typed_step(context: ViewContext) -> Action:
    digits = context.state(TypedStep).digits
    return commands.Seek(int(digits)) if digits else None


def _go_to_best(context: ViewContext) -> Action:
    if best := context.history.best:
        return commands.Seek(best.step)
    return Say(f"No step is the best, because nothing is held out: {context.corpus.why_none_held_out}.")


def _detach(context: ViewContext) -> Action:
    run = context.run
    if context.on_tour:
        return None
    if not run.kind.is_saved_here:
        return Say(f"This run is only watched here. {QUIT.label} leaves it as it is.")
    if run.diverges_at or run.history.last_step == run.schedule.steps:
        return Say(f"This run has no steps left to train. {FORK.label} forks it.")
    return commands.Detach()


def _switch_run(context: ViewContext) -> Action:
    if all(run.id == context.run.id for run in context.status.runs):
        return Say(f"There is only this run. {FORK.label} forks it, and {NEW_RUN.label} starts another.")
    return replace(context.state(SamplingState), comparing=True), commands.SwitchRun()


def _escape(context: ViewContext) -> Action:
    """Close the overlay, unless it is a slide. Clickers send this key, so it must not take a stop's picture away."""
    return None if is_slide(context) else close_overlay


def _scroll_overlay(lines: int) -> Handler:
    def handle(context: ViewContext) -> Action:
        now = context.state(Navigation)
        line = now.overlay_line + lines
        page = context.measured(OverlayPage)
        return replace(now, overlay_line=clamp(line, 0, page.hidden_lines if page else line))

    return handle


def _toggle(overlay: Overlay) -> Handler:
    return update(
        Navigation, lambda now: replace(now, overlay=None if now.overlay is overlay else overlay, overlay_line=0)
    )


def _play_or_pause(context: ViewContext) -> str:
    if context.status.playing:
        return "pause"
    return "follow" if context.run.activity and context.run.activity.is_live else "play"


def _once_edited(label: str, text: str) -> Callable[[ViewContext], Hint | None]:
    """Make a hint that shows only for a changed model, so that a first-time user's footer stays plain."""
    return lambda context: None if context.setup.model.is_original else Hint(label, text)


close_overlay = update(Navigation, lambda now: replace(now, overlay=None))

STEP_FIELD = TextField(
    label="go to: ",
    hint="type a step, then enter",
    read=lambda context: context.state(TypedStep).digits,
    write=lambda _, digits: TypedStep(digits),
    on_enter=_go_to_typed_step,
    allowed="0123456789",
    max_length=9,
)

PLAY: Shortcut = Shortcut(
    "space",
    (Binding("space", "pause, or go on", commands.TogglePlay()),),
    live_hint=lambda context: Hint(PLAY.label, _play_or_pause(context)),
)
STEP = pair(
    "←→", Binding("left", "one step back", commands.Move(-1)), Binding("right", "one step on", commands.Move(1)), "step"
)
FAR = pair("shift+←→", Binding("shift+left", "far back", _move_far(-1)), Binding("shift+right", "far on", _move_far(1)))
PACE = pair(
    "< >",
    Binding("<", "slower", commands.ChangePace(faster=False)),
    Binding(">", "faster", commands.ChangePace(faster=True)),
    brief="pace",
)
ZOOM = Shortcut(
    f"1-{MAX_PANES}",
    tuple(_zoom(number) for number in range(1, MAX_PANES + 1)),
    summary="zoom a pane, and back",
    live_hint=lambda context: Hint(f"1-{len(current_view(context.states).panes)}", "zoom"),
)
NEXT_VIEW = pair(
    "tab", Binding("tab", "next view", _turn_view(1)), Binding("shift+tab", "previous view", _turn_view(-1)), "views"
)
NEW_RUN = shortcut("n", "start a new run", Request.NEW_RUN_FORM, brief="new")
FORK = shortcut("f", "fork the run at this step", Request.FORK_FORM, brief="fork")
SWITCH_RUN: Shortcut = Shortcut(
    "c",
    (Binding("c", "switch to the next run, at the same step", _switch_run),),
    live_hint=lambda context: Hint(SWITCH_RUN.label, "other run") if len(context.status.runs) > 1 else None,
)
EDIT_MODEL = Shortcut(
    "E",
    (Binding("E", "edit the model in your editor; each save trains it again", Request.EDIT_MODEL),),
    live_hint=_once_edited("E", "edit"),
)
MODEL_DIFF = Shortcut(
    "M",
    (Binding("M", "how this model differs from the original", _toggle(Overlay.MODEL_DIFF)),),
    live_hint=_once_edited("M", "diff"),
)
HELP = shortcut("?", "this help", _toggle(Overlay.HELP), brief="help")
QUIT = shortcut("q", "save and quit (also ctrl+c)", Request.QUIT, brief="quit")

EVERYWHERE = (
    PLAY,
    STEP,
    FAR,
    shortcut("home", "go to the start", commands.Seek(0)),
    shortcut("end", "go to the newest step", commands.SeekNewest()),
    shortcut("b", "go to the step with the best evaluation", _go_to_best),
    shortcut("g", "type a step to go to", (TypedStep(), type_into(STEP_FIELD)), brief="go to"),
    PACE,
    TEMPERATURE,
    REDRAW,
    ZOOM,
    NEXT_VIEW,
    NEW_RUN,
    FORK,
    SWITCH_RUN,
    EDIT_MODEL,
    MODEL_DIFF,
    shortcut("s", "save a checkpoint of this step", Request.SAVE, brief="save"),
    shortcut("e", "export the figures and the screen", Request.EXPORT, brief="export"),
    shortcut("D", "quit, and leave this run training in the background", _detach),
    shortcut("T", "light theme, or dark", Request.OTHER_THEME),
    shortcut("ctrl+p", "search all actions", Request.COMMAND_PALETTE),
    shortcut("ctrl+l", "draw the screen again", Request.REPAINT),
    shortcut("ctrl+z", "suspend; fg brings it back", Request.SUSPEND),
    HELP,
    QUIT,
)

SCROLL = pair(
    "↑↓",
    Binding("up k", "scroll up", _scroll_overlay(-SCROLL_LINES)),
    Binding("down j", "scroll down", _scroll_overlay(SCROLL_LINES)),
    brief="scroll",
)
CLOSE = Shortcut("esc", (Binding("escape", "close the page", _escape),))
OPENERS = {Overlay.HELP: HELP, Overlay.MODEL_DIFF: MODEL_DIFF}
