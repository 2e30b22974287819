"""The lines under a tour's picture: its progress, and the stop's words with the run's own figures in them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ... import glyphs
from ...charts.canvas import Canvas, wrap
from ...probes.facts import Conditions, facts
from ..core.context import ViewContext
from ..core.questions import Question, question
from ..frame.keymap import QUIT
from ..views.prompt.state import heads_off
from ..widgets.samples import SamplingState
from .stop import Stop

PLACEHOLDER = re.compile(r"\{(\w+)\}")
MAX_WIDTH = 120


@dataclass(frozen=True, eq=False)
class Caption:
    stops: Sequence[Stop]
    index: int
    next_hint: str

    @property
    def stop(self) -> Stop:
        return self.stops[self.index]

    def height(self, width: int) -> int:
        """The same at every stop, so that the panes hold still."""
        texts = (PLACEHOLDER.sub("00000", stop.caption) for stop in self.stops)
        return 1 + max(len(wrap(text, min(MAX_WIDTH, width - 2))) for text in texts)

    def draw(self, canvas: Canvas, context: ViewContext) -> None:
        palette = canvas.palette
        number = self.index + 1
        count = len(self.stops)
        canvas.put(0, 0, "━" * canvas.width, palette.faint)
        canvas.put(0, 0, "━" * (canvas.width * number // count), palette.accent)
        if self.stop.title:
            canvas.put(1, 0, f" {glyphs.shorten(self.stop.title, canvas.width - 30)} ", palette.key)
        hint = f"{QUIT.label} quits" if number == count else self.next_hint
        canvas.right(0, (f" {number}/{count} · {hint} ", palette.dim), margin=1)
        figures: dict[str, str] = {}
        try:
            figures = context.answer_if_ready(self.ask) or {}
        finally:  # the words are shown even if the figures fail
            text = PLACEHOLDER.sub(lambda match: figures.get(match[1], "…"), self.stop.caption)
            canvas.part(1, 1, min(MAX_WIDTH, canvas.width - 2)).paragraph(0, text, palette.strong)

    def ask(self, context: ViewContext) -> Question[dict[str, str]] | None:
        if context.setup.settings != self.stop.plan.settings:  # the speaker has started a run of their own
            return None
        sampling = context.state(SamplingState)
        off = heads_off(context)
        conditions = Conditions(sampling.temperature, sampling.redraws, off, context.status.playing)
        return question(facts, tuple(PLACEHOLDER.findall(self.stop.caption)), conditions)
