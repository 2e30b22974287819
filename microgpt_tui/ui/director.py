"""From the worker's status and the user's choices to a finished canvas. No Textual here."""

from __future__ import annotations

import time
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any

from ..charts.canvas import Canvas, Rect
from ..charts.palette import Palette
from ..training.run import divergence_message
from ..training.worker import Status, Worker
from . import chrome, composition
from .controls import Controls
from .prober import Prober, Question
from .scene import Scene

if TYPE_CHECKING:
    from .tour.guide import Guide

MESSAGE_SECONDS = 8.0


class Director:
    def __init__(self, worker: Worker, temperature: float, guide: Guide | None, deliver: Callable[[], object]) -> None:
        """`deliver` is called, from another thread, when there are new answers to draw."""
        self.worker, self.guide, self.controls = worker, guide, Controls(temperature)
        self._quick, self._slow = Prober(deliver, always=True), Prober(deliver, always=False)
        self._asked: Status | None = None
        self._message, self._message_is_bad, self._message_until = "", False, 0.0

    def close(self) -> None:
        self._quick.close()
        self._slow.close()

    @property
    def scene(self) -> Scene | None:
        """What is on the screen."""
        return self._scene(self._quick.frame.status)

    @property
    def behind(self) -> bool:
        return self._asked is not self.worker.status or 0 < self._message_until < time.monotonic()

    @property
    def answering(self) -> bool:
        return not self._quick.idle

    @property
    def settled(self) -> bool:
        return self._quick.idle and self._slow.idle and not self.behind

    def say(self, message: str, bad: bool = False, seconds: float = MESSAGE_SECONDS) -> None:
        self._message, self._message_is_bad = message, bad
        self._message_until = time.monotonic() + seconds if message else 0.0

    def ask(self, width: int, height: int) -> None:
        """Put the questions of what is in sight, about the newest snapshot."""
        status, before = self.worker.status, self._asked
        self._asked = status
        if 0 < self._message_until < time.monotonic():
            self.say("")
        if before and before.snapshot and status.snapshot and before.snapshot.origin is not status.snapshot.origin:
            old, new = before.snapshot.origin, status.snapshot.origin
            if (old.shape, old.corpus.text.sha256) != (new.shape, new.corpus.text.sha256):
                self.controls = self.controls.for_another_model()
        if self.guide:
            self.controls = self.guide.controls_for(status) or self.controls
        questions: dict[Hashable, Question] = {}
        if scene := self._scene(status):
            questions = composition.questions(scene, self._area(width, height))
            questions |= self.guide.questions(scene) if self.guide else {}
        self._slow.ask(status, {key: question for key, question in questions.items() if question.slow})
        self._quick.ask(status, {key: question for key, question in questions.items() if not question.slow})

    def draw(self, width: int, height: int, ink: Palette, press: Callable[[str], object]) -> Canvas:
        canvas, status = Canvas(width, height, ink), self.worker.status
        scene = self.scene
        if scene is None:
            canvas.centre(height // 2 - 1, "microgpt-tui", ink.key)
            canvas.centre(height // 2 + 1, "" if status.error else f"{status.busy or 'starting'}…", ink.dim)
            canvas.line(1, height - 1, ("q", ink.key), (" quit", ink.dim))
        else:
            area = self._area(width, height)
            composition.draw(canvas.part(*area), scene, lambda key, question: self._answer(scene, key, question))
            if self.guide:
                self.guide.draw(canvas.part(y=area.height), self._quick.frame.answers)
            if not self.guide or scene.controls.typing:
                canvas.part(y=height - 1).clear()
                chrome.footer(canvas.part(y=height - 1), scene, press)
        if self._message:
            chrome.message(canvas, self._message, self._message_is_bad)
        elif status.error:
            chrome.message(canvas, f"training stopped: {status.error}", bad=True)
        elif scene and status.busy:
            chrome.message(canvas, f"{status.busy}…", bad=False)
        elif scene and scene.diverged and not scene.controls.typing:
            chrome.message(canvas, f"{divergence_message(scene.snapshot.step + 1)}: ← winds back, f forks", bad=True)
        return canvas

    def _scene(self, status: Status) -> Scene | None:
        if not (status.run and status.snapshot):
            return None
        on_tour = self.guide is not None
        return Scene(status, status.run, status.snapshot, self.controls, self.worker, on_tour)

    def _area(self, width: int, height: int) -> Rect:
        return Rect(0, 0, width, max(0, height - (self.guide.height(width) if self.guide else 1)))

    def _answer(self, scene: Scene, key: Hashable, question: Question) -> Any:
        """A quick answer is about the scene's snapshot. A slow one may be about an earlier step of the same run."""
        frame = (self._slow if question.slow else self._quick).frame
        asked = frame.questions.get(key)
        if asked is None or asked.probe is not question.probe or frame.status.run is not scene.run:
            return None
        return None if question.slow and asked != question and not question.lingers else frame.answers[key]
