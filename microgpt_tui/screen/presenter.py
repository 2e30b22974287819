"""The presenter, which takes keys, puts questions, and draws what has been answered."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping

from ..charts.canvas import Canvas
from ..charts.palette import Palette
from ..progress import long_work
from ..worker.status import Status
from ..worker.worker import Worker
from . import drawing
from .core.actions import MESSAGE_SECONDS, Action, Say
from .core.context import Size, ViewContext
from .core.navigation import Navigation
from .core.questions import Answers
from .core.state import States
from .dispatcher import Dispatcher
from .frame import footer, keys
from .probe_runner import ProbeRunner
from .tour.caption import Caption
from .tour.player import TourPlayer
from .widgets.samples import SamplingState

POLL_SECONDS = 0.002
LETTERS_READ_A_SECOND = 15  # A long notice stays for as long as it takes to read.


class Presenter:
    """The link between the worker, the user and the canvas. Only the screen's thread may use it."""

    def __init__(
        self, worker: Worker, temperature: float, tour: TourPlayer | None = None, view: str = Navigation.view
    ) -> None:
        self.worker = worker
        self.tour = tour
        self.dispatcher = Dispatcher(States([SamplingState(temperature), Navigation(view)]), worker.send)
        self.on_answers: Callable[[], object] = lambda: None  # Another thread calls this.
        self._quick = ProbeRunner(lambda _: self.on_answers())
        self._slow = ProbeRunner(self._on_slow_answers)
        self._asked_about: Status | None = None
        self._measurements: Mapping[type, object] = {}
        self._shows_progress = False

    def close(self) -> None:
        self._quick.close()
        self._slow.close()

    @property
    def states(self) -> States:
        return self.dispatcher.states

    @property
    def context(self) -> ViewContext | None:
        """Return the context of what is on the screen, or None until there is a run."""
        answers = self._quick.answers
        return self._context_of(answers.status, answers)

    @property
    def needs_refresh(self) -> bool:
        """Tell whether the run has moved on, or a message has expired."""
        return self._asked_about is not self.worker.status or time.monotonic() > self.dispatcher.message_until

    @property
    def needs_drawing(self) -> bool:
        """Tell whether the progress of long work needs a new drawing, though no answer has changed."""
        return self._shows_progress or long_work() is not None

    @property
    def is_answering(self) -> bool:
        return not self._quick.idle

    @property
    def is_settled(self) -> bool:
        """Tell whether nothing more will change by itself."""
        return self._quick.idle and self._slow.idle and not (self.needs_refresh or self.dispatcher.waiting_for)

    @property
    def is_up_to_date(self) -> bool:
        """Tell whether the worker has done all that it was told, and the screen shows that."""
        if not self.worker.idle:
            return False
        newest = self.worker.status
        shown = self._quick.answers.status
        return shown is newest or (shown.run_id == newest.run_id and shown.playing and newest.playing)

    def press(self, key: str, character: str | None = None) -> None:
        self.dispatcher.say(None)
        if self.tour and self.tour.takes(key) and not (character and self.states.get(Navigation).typing):
            self.dispatch(self.tour.press(key))
        else:
            self.dispatch(lambda context: keys.action_for(context, key, character))

    def paste(self, text: str) -> None:
        """Paste text into the field that is being typed in. Without such a field, do nothing."""
        if field := self.states.get(Navigation).typing:
            self.dispatch(lambda context: field.paste(context, text))

    def dispatch(self, action: Action, what: str = "that key") -> None:
        if context := self.context:
            self.dispatcher.dispatch(action, context, what)

    def resume(self) -> bool:
        """Go on with an action that waited for an answer. Return whether it went on, so that there is more to ask."""
        context = self.context
        return context is not None and self.dispatcher.resume(context)

    def refresh(self, size: Size) -> None:
        """Put the questions of what is in sight, about the newest snapshot."""
        status = self.worker.status
        self._take_news(self._asked_about or Status(), status)
        self._asked_about = status
        questions = {}
        if context := self._context_of(status, Answers()):
            questions = drawing.questions(context, size, self._caption)
            if ask := self.dispatcher.waiting_for:
                questions["for the waiting action"] = ask.question
        self._slow.ask(status, {key: question for key, question in questions.items() if question.is_slow})
        self._quick.ask(status, {key: question for key, question in questions.items() if not question.is_slow})

    def settle(self, size: Size) -> None:
        """Wait until nothing more will change by itself. This is for a screen without an app to drive it."""
        self.refresh(size)
        while not (self.worker.idle and self.is_settled):
            if self.resume() or self.needs_refresh:
                self.refresh(size)
            time.sleep(POLL_SECONDS)

    def draw(self, size: Size, palette: Palette) -> Canvas:
        canvas = Canvas(size.width, size.height, palette)
        status = self.worker.status
        context = self.context
        for_messages = canvas
        if context:
            for_messages = drawing.draw_screen(canvas, context, self._caption)
        else:
            drawing.draw_start(canvas, status, self._caption)
        work = long_work()
        self._shows_progress = work is not None
        message = Say(work.text) if work else self.dispatcher.message
        if message := message or drawing.standing_message(status, context):
            footer.draw_message(for_messages, message.text, message.is_bad)
        self._measurements = canvas.measurements
        return canvas

    @property
    def _caption(self) -> Caption | None:
        return self.tour.caption if self.tour else None

    def _take_news(self, before: Status, status: Status) -> None:
        dispatcher = self.dispatcher
        if time.monotonic() > dispatcher.message_until:
            dispatcher.say(None)
        if status.notice and status.notice is not before.notice:
            seconds = max(MESSAGE_SECONDS, len(status.notice.text) / LETTERS_READ_A_SECOND)
            dispatcher.say(Say(status.notice.text, status.notice.is_bad, seconds))
        if status.model_report is not before.model_report and status.model_report:
            dispatcher.say(None)  # The message may be about an earlier version of the model.
        if before.run and status.run:
            if not before.run.setup.is_like(status.run.setup):
                dispatcher.start_over(dispatcher.states.for_other_data())
            elif before.run.setup.model != status.run.setup.model:
                dispatcher.start_over(dispatcher.states.for_edited_model())
        if self.tour and self.tour.arrives_with(status) and (context := self._context_of(status, Answers())):
            dispatcher.start_over(States())
            dispatcher.dispatch(self.tour.open_stop, context, what="this stop")
        elif self.tour and _has_left_the_script(before, status) and (context := self._context_of(status, Answers())):
            dispatcher.dispatch(self.tour.show_comparison, context, what="the comparison")

    def _context_of(self, status: Status, quick_answers: Answers) -> ViewContext | None:
        if not (status.run and status.snapshot):
            return None
        return ViewContext(
            status=status,
            run=status.run,
            snapshot=status.snapshot,
            states=self.states,
            on_tour=self.tour is not None,
            quick_answers=quick_answers,
            slow_answers=self._slow.answers,
            measurements=self._measurements,
        )

    def _on_slow_answers(self, answers: Answers) -> None:
        if answers.results:
            self.on_answers()


def _has_left_the_script(before: Status, status: Status) -> bool:
    """Tell whether the speaker has just begun a run of their own: a fork, an edited model, or a new run."""
    is_new = status.run_id not in [before.run_id, *(run.id for run in before.runs)]
    return is_new and status.run is not None and not status.run.kind.is_of_tour
