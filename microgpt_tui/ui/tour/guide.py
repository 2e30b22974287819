"""Lead from stop to stop, and show the caption."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from ... import glyphs
from ...charts.canvas import Canvas, wrap
from ...probes.facts import facts
from ...training.worker import Status, Worker
from ..controls import Controls
from ..prober import Question
from ..scene import Scene
from ..views.graph import descend
from .script import PLACEHOLDER, Stop

CLICKER = {"pagedown": 1, "pageup": -1}
ARROWS = {"right": 1, "down": 1, "left": -1, "up": -1}
WIDEST = 120


class Guide:
    def __init__(self, stops: Sequence[Stop], worker: Worker, arrows: bool) -> None:
        self.stops = stops
        self._worker = worker
        self._arrows = arrows
        self.index = 0  # of the stop on the screen
        self._wanted = self._cue = self._arrived = 0
        for plan in dict.fromkeys(stop.plan for stop in stops):
            worker.prepare(plan, max(stop.last_step for stop in stops if stop.plan is plan))
        self._go(play=True)

    def direction(self, key: str, on_stage: bool) -> int:
        return CLICKER.get(key) or (ARROWS.get(key, 0) if self._arrows and on_stage else 0)

    def move(self, direction: int) -> None:
        """Going back shows a stop as it ended, without playing it again."""
        wanted = min(len(self.stops) - 1, max(0, self._wanted + direction))
        play = wanted > self._wanted
        self._wanted = wanted
        self._go(play)

    def _go(self, play: bool) -> None:
        stop = self.stops[self._wanted]
        self._cue = self._cue + 1
        start = stop.step if play else stop.last_step
        pace = (stop.last_step - stop.step) / stop.seconds
        self._worker.show(stop.plan, start, stop.last_step if start < stop.last_step else None, pace, self._cue)

    def controls_for(self, status: Status) -> Controls | None:
        """Those of the wanted stop, once, when the worker has got there: so the whole screen changes at one time."""
        if status.cue != self._cue or self._arrived == self._cue or not (status.run and status.snapshot):
            return None
        self._arrived = self._cue
        self.index = self._wanted
        stop = self.stops[self.index]
        controls = stop.controls()
        if stop.node == "weight":
            descend(Scene(status, status.run, status.snapshot, controls, self._worker, on_tour=True))
        return controls

    def height(self, width: int) -> int:
        """The same at every stop, so that the panes hold still."""
        captions = (PLACEHOLDER.sub("00000", stop.caption) for stop in self.stops)
        return 1 + max(len(wrap(caption, min(WIDEST, width - 2))) for caption in captions)

    def questions(self, scene: Scene) -> dict[Hashable, Question]:
        stop = self.stops[self.index]
        controls = scene.controls
        if scene.snapshot.setup.settings is not stop.plan.settings:
            return {}
        arguments = PLACEHOLDER.findall(stop.caption), controls.temperature, controls.redraws, controls.off
        return {facts: Question(facts, (*arguments, scene.status.playing))}

    def draw(self, canvas: Canvas, answers: Mapping[Hashable, Any]) -> None:
        palette = canvas.palette
        stop = self.stops[self.index]
        known = answers.get(facts)
        canvas.put(0, 0, "━" * canvas.width, palette.faint)
        canvas.put(0, 0, "━" * (canvas.width * (self.index + 1) // len(self.stops)), palette.accent)
        canvas.put(1, 0, f" {glyphs.shorten(stop.title, canvas.width - 30)} " * bool(stop.title), palette.key)
        hint = "q quits" if self.index + 1 == len(self.stops) else "→ next" if self._arrows else "pagedown"
        canvas.right(0, (f" {self.index + 1}/{len(self.stops)} · {hint} ", palette.dim), margin=1)
        caption = PLACEHOLDER.sub(
            lambda match: known.get(match[1], "…") if isinstance(known, dict) else "…", stop.caption
        )
        canvas.part(1, 1, min(WIDEST, canvas.width - 2)).paragraph(0, caption, palette.strong)
