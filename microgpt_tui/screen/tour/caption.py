"""The lines under a tour's picture: its progress, and the stop's words with the run's own figures in them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ... import glyphs
from ...charts.canvas import Canvas, wrap
from ...probes.facts import Conditions, facts
from ..core.context import ViewContext
from ..core.navigation import Navigation
from ..core.questions import Question, question
from ..frame.keymap import QUIT
from ..views.prompt.state import heads_off
from ..widgets.samples import SamplingState
from .stop import PLACEHOLDER, Stop

MAX_WIDTH = 120
OFF_SCRIPT = "This run is your own, beside the talk's. The next click goes on with the talk."


@dataclass(frozen=True, eq=False)
class Caption:
    stops: Sequence[Stop]
    index: int
    next_hint: str

    @property
    def stop(self) -> Stop:
        return self.stops[self.index]

    def height(self, width: int) -> int:
        """Return the rows that the tallest caption needs. Every stop gets as many, so that the panes hold still."""
        texts = (PLACEHOLDER.sub("00000", stop.caption) for stop in self.stops)
        return 1 + max(len(wrap(text, min(MAX_WIDTH, width - 2))) for text in texts)

    def shows_text(self, context: ViewContext) -> bool:
        """Tell whether the stop's text takes the place of a picture, as it does until the speaker opens a view."""
        return bool(self.stop.text) and replace(context.state(Navigation), typing=None) == self.stop.navigation

    def draw(self, canvas: Canvas, context: ViewContext | None) -> None:
        palette = canvas.palette
        number = self.index + 1
        count = len(self.stops)
        canvas.put(0, 0, "━" * canvas.width, palette.faint)
        canvas.put(0, 0, "━" * (canvas.width * number // count), palette.accent)
        if self.stop.title:
            canvas.put(1, 0, f" {glyphs.shorten(self.stop.title, canvas.width - 30)} ", palette.key)
        hint = f"{QUIT.label} quits" if number == count else self.next_hint
        canvas.right(0, (f" {number}/{count} · {hint} ", palette.dim), margin=1)
        text = PLACEHOLDER.sub("…", self.stop.caption)
        try:
            if context:
                text = self.filled(self.stop.caption, context) if context.run.kind.is_of_tour else OFF_SCRIPT
        finally:  # The words are shown even if the figures fail.
            canvas.part(1, 1, min(MAX_WIDTH, canvas.width - 2)).paragraph(0, text, palette.strong)

    def filled(self, text: str, context: ViewContext | None) -> str:
        figures = (context and context.answer_if_ready(self.ask)) or {}

        def figure(match: re.Match[str]) -> str:
            return figures.get(match[1], "…")

        return PLACEHOLDER.sub(figure, text)

    def ask(self, context: ViewContext) -> Question[dict[str, str]] | None:
        if not context.run.kind.is_of_tour:
            return None
        sampling = context.state(SamplingState)
        off = heads_off(context)
        conditions = Conditions(sampling.temperature, sampling.redraws, off, context.status.playing)
        return question(facts, tuple(PLACEHOLDER.findall(f"{self.stop.words} {self.stop.notes}")), conditions)
