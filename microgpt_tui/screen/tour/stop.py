"""One stop of a tour, and the screen that it asks for."""

from dataclasses import dataclass, replace

from ...training.plan import Plan
from ..core.actions import Action, update
from ..core.context import ViewContext
from ..core.navigation import Navigation
from ..views.graph.keys import descend
from ..views.prompt.keys import switch_head
from ..views.prompt.state import PromptState, prefix_of
from ..views.weights.state import Mode, WeightsState
from ..widgets.heads import AttentionState
from ..widgets.loss_chart import ChartState
from ..widgets.samples import SamplingState
from ..widgets.word import WordState


@dataclass(frozen=True)
class Stop:
    plan: Plan
    caption: str
    temperature: float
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
    axis: str = "plain"
    matrix: str = ""
    showing: str = Mode.VALUES
    replaces_inside: bool = False  # the stop zooms on Prompt's Inside pane, whose place Flow has taken

    @property
    def last_step(self) -> int:
        return self.play_to or self.step

    def actions(self) -> list[Action]:
        """They lead to its screen from one on which nothing has been chosen."""
        head = max(0, (self.head or self.head_off) - 1)
        actions: list[Action] = [
            Navigation(self.view, self.zoom),
            SamplingState(self.temperature, redraws=self.draws),
            ChartState(log_steps=self.axis == "log"),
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
        """In the Model view: the stop's word, or the letter that Inside showed."""
        off = context.state(PromptState).off
        if not self.replaces_inside:
            return WordState(self.word, off=off)
        letters = prefix_of(context).letters
        return WordState(letters, position=len(letters), off=off)

    def _show_matrix(self, context: ViewContext) -> Action:
        names = list(context.setup.layout.sizes)
        return WeightsState(names.index(self.matrix) if self.matrix in names else 0, Mode(self.showing))
