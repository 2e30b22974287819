"""From the worker's status and the user's choices to a finished canvas. No Textual here."""

from __future__ import annotations

import contextlib
import functools
import time
from collections.abc import Callable, Hashable, Iterator
from typing import TYPE_CHECKING, Any

from .. import faults
from ..charts.canvas import Canvas, Rect
from ..charts.palette import Palette
from ..training.run import divergence_message
from ..training.worker import Status, Worker
from . import chrome, composition
from .controls import Controls
from .prober import Failure, Prober, Question
from .scene import Scene

if TYPE_CHECKING:
    from .tour.guide import Guide

MESSAGE_SECONDS = 8.0


class Director:
    def __init__(self, worker: Worker, temperature: float, guide: Guide | None, deliver: Callable[[], object]) -> None:
        """`deliver` is called, from another thread, when there are new answers to draw."""
        self.worker = worker
        self.guide = guide
        self.controls = Controls(temperature)
        self._quick = Prober(deliver, always=True)
        self._slow = Prober(deliver, always=False)
        self._asked: Status | None = None
        self._message = ""
        self._message_is_bad = False
        self._message_until = 0.0
        self._not_shown = ""  # what failed in the frame being drawn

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

    @property
    def up_to_date(self) -> bool:
        """Whether the worker has done all that it was told, and the scene shows that."""
        if not self.worker.idle:
            return False
        newest = self.worker.status
        shown = self._quick.frame.status
        return shown is newest or (shown.run is newest.run and shown.playing and newest.playing)

    @contextlib.contextmanager
    def surviving(self, what: str) -> Iterator[None]:
        """A fault in here becomes a message."""
        try:
            yield
        except Exception as error:
            self.say(f"{what} failed: {faults.record(error)}", bad=True, seconds=30)

    def say(self, message: str, bad: bool = False, seconds: float = MESSAGE_SECONDS) -> None:
        self._message = message
        self._message_is_bad = bad
        self._message_until = time.monotonic() + seconds if message else 0.0

    def ask(self, width: int, height: int) -> None:
        """Put the questions of what is in sight, about the newest snapshot."""
        status = self.worker.status
        before = self._asked
        self._asked = status
        if status.notice and not (before and before.notice is status.notice):
            self.say(status.notice.text, status.notice.is_bad)
        if 0 < self._message_until < time.monotonic():
            self.say("")
        if before and before.snapshot and status.snapshot and before.snapshot.setup is not status.snapshot.setup:
            old = before.snapshot.setup
            new = status.snapshot.setup
            if (old.shape, old.corpus.text.sha256) != (new.shape, new.corpus.text.sha256):
                self.controls = self.controls.for_another_model()
        if self.guide:
            with self.surviving("this stop"):
                self.controls = self.guide.controls_for(status) or self.controls
        questions: dict[Hashable, Question] = {}
        if scene := self._scene(status):
            with self._showing("this view"):
                questions |= composition.questions(scene, self._area(width, height))
            with self._showing("the caption"):
                questions |= self.guide.questions(scene) if self.guide else {}
        self._slow.ask(status, {key: question for key, question in questions.items() if question.slow})
        self._quick.ask(status, {key: question for key, question in questions.items() if not question.slow})

    def draw(self, width: int, height: int, palette: Palette, press: Callable[[str], object]) -> Canvas:
        canvas = Canvas(width, height, palette)
        status = self.worker.status
        scene = self.scene
        if scene is None:
            canvas.centre(height // 2 - 1, "microgpt-tui", palette.key)
            canvas.centre(height // 2 + 1, "" if status.error else f"{status.busy or 'starting'}…", palette.dim)
            canvas.line(1, height - 1, ("q", palette.key), (" quit", palette.dim))
        else:
            self._draw_scene(canvas, scene, press)
        if self._message:
            chrome.message(canvas, self._message, self._message_is_bad)
        elif status.error:
            chrome.message(canvas, f"training stopped: {status.error}", bad=True)
        elif scene and status.busy:
            chrome.message(canvas, f"{status.busy}…", bad=False)
        elif scene and scene.diverged and not scene.controls.typing:
            chrome.message(
                canvas,
                f"{divergence_message(scene.snapshot.step + 1, scene.snapshot.schedule.steps)}: ← winds back, f forks",
                bad=True,
            )
        return canvas

    def _draw_scene(self, canvas: Canvas, scene: Scene, press: Callable[[str], object]) -> None:
        self._not_shown = ""
        area = self._area(canvas.width, canvas.height)
        composition.draw(canvas.part(*area), scene, functools.partial(self._answer, scene), self._showing)
        if self.guide:
            with self._showing("the caption"):
                answers = self._quick.frame.answers
                self.guide.draw(canvas.part(y=area.height), answers)
                for key in self.guide.questions(scene):
                    if isinstance(failure := answers.get(key), Failure):
                        self._not_shown = f"cannot show the caption's figures: {failure.message}"
        if not self.guide or scene.controls.typing:
            with self._showing("the footer"):
                canvas.part(y=canvas.height - 1).clear()
                chrome.footer(canvas.part(y=canvas.height - 1), scene, press)
        if self._not_shown:  # above the footer, because it may stay
            chrome.message(canvas.part(*area), self._not_shown, bad=True)
        canvas.hotspots = [spot._replace(press=functools.partial(self._click, spot.press)) for spot in canvas.hotspots]

    @contextlib.contextmanager
    def _showing(self, part: str) -> Iterator[None]:
        """A fault in here is told for as long as it lasts."""
        try:
            yield
        except Exception as error:
            self._not_shown = f"cannot show {part}: {faults.record(error)}"

    def _click(self, press: Callable[[int, int], object], x: int, y: int) -> None:
        with self.surviving("that click"):
            press(x, y)

    def _scene(self, status: Status) -> Scene | None:
        if not (status.run and status.snapshot):
            return None
        on_tour = self.guide is not None
        return Scene(status, status.run, status.snapshot, self.controls, self.worker, on_tour)

    def _area(self, width: int, height: int) -> Rect:
        below = 1
        if self.guide:
            with self._showing("the caption"):
                below = self.guide.height(width)
        return Rect(0, 0, width, max(0, height - below))

    def _answer(self, scene: Scene, key: Hashable, question: Question) -> Any:
        """A quick answer is about the scene's snapshot. A slow one may be about an earlier step of the same run."""
        frame = (self._slow if question.slow else self._quick).frame
        asked = frame.questions.get(key)
        if asked is None or asked.probe is not question.probe or frame.status.run is not scene.run:
            return None
        return None if question.slow and asked != question and not question.lingers else frame.answers[key]
