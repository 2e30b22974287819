"""One stop of a tour, and the screen that it asks for."""

import re
from dataclasses import dataclass, replace

from ...plan import Plan
from ...settings.settings import Choices
from ..core.actions import Action, update
from ..core.context import ViewContext
from ..core.navigation import Navigation, Overlay
from ..views.graph.keys import descend
from ..views.prompt.keys import switch_head
from ..views.prompt.prefix import prefix_of
from ..views.prompt.state import PromptState
from ..views.runs.state import RunsState
from ..views.weights.state import Mode, WeightsState
from ..widgets.focus import Focus
from ..widgets.heads import AttentionState
from ..widgets.samples import SamplingState
from ..widgets.step_axis import AxisState
from ..widgets.word import WordState

PLACEHOLDER = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True, eq=False)
class TourRun:
    plan: Plan
    flags: Choices | None  # as the tour gives them; None if no flags could repeat it


@dataclass(frozen=True)
class Stop:
    run: TourRun
    temperature: float
    caption: str = ""
    text: str = ""  # words that take the place of a picture
    notes: str = ""
    beside: tuple[Plan, ...] = ()  # the runs that it is compared with
    title: str = ""
    view: str = "live"
    zoom: int = 0
    step: int = 0
    play_to: int | None = None
    seconds: float = 10.0
    draws: int = 0
    word: str | None = None
    prefix: str | None = None
    head: int = 0  # counted from 1 through all layers; 0 is none
    head_off: int = 0
    node: str = "loss"
    axis: str = ""
    letter: int | None = None
    line: str = ""
    direction: str = "forwards"
    shows_diff: bool = False
    matrix: str = ""
    showing: str = Mode.VALUES
    replaces_inside: bool = False  # whether the stop names Prompt's Inside pane, whose place Flow has taken

    @property
    def plan(self) -> Plan:
        return self.run.plan

    @property
    def words(self) -> str:
        """Return all that the audience reads."""
        return f"{self.text} {self.caption}"

    @property
    def navigation(self) -> Navigation:
        return Navigation(self.view, self.zoom, Overlay.MODEL_DIFF if self.shows_diff else None)

    @property
    def last_step(self) -> int:
        return self.play_to or self.step

    def actions(self) -> list[Action]:
        """Return the actions that lead to this stop's screen from one on which nothing has been chosen."""
        head = max(0, (self.head or self.head_off) - 1)
        actions: list[Action] = [
            self.navigation,
            Focus(frozenset(PLACEHOLDER.findall(self.words))),
            RunsState(shows_accuracy=True),
            SamplingState(self.temperature, redraws=self.draws),
            AxisState(self.axis == "log" if self.axis else None),
            AttentionState(self.word, one_head=self.head > 0, first_head=head),
            PromptState(self.prefix, head=head),
            self._show_matrix,
        ]
        if self.head_off:
            actions.append(switch_head(self.head_off - 1))
            actions.append(update(PromptState, lambda now: replace(now, head=head)))
        actions.append(self._show_word)
        if self.node == "weight":
            actions.append(descend)
        return actions

    def _show_word(self, context: ViewContext) -> Action:
        """Point the Model view at the stop's word or, for a stop that names Inside, at the prefix's last letter."""
        off = context.state(PromptState).off
        if not self.replaces_inside:
            turn = max(0, self.head - 1)
            is_backwards = self.direction == "backwards"
            return WordState(self.word, self.letter, off, None, self.line, turn, is_backwards)
        letters = prefix_of(context).letters
        return WordState(letters, position=len(letters), off=off)

    def _show_matrix(self, context: ViewContext) -> Action:
        names = list(context.setup.layout.sizes)
        return WeightsState(names.index(self.matrix) if self.matrix in names else 0, Mode(self.showing))
