"""Answer questions off the screen's thread. The newest request wins, and nothing is worked out twice."""

import threading
import time
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from .. import faults
from ..training.snapshot import Snapshot
from ..training.worker import Status


class Question(NamedTuple):
    probe: Callable[..., Any]  # takes a snapshot, then the arguments
    arguments: tuple[Any, ...] = ()
    patience: float = 0.0  # while playing, an answer about an earlier step will do for this many seconds
    slow: bool = False  # the frame does not wait for it
    lingers: bool = False  # until a slow answer comes, the one to the question before will do


class Failure(NamedTuple):
    message: str

    @classmethod
    def of(cls, error: Exception) -> "Failure":
        return cls(faults.record(error))


@dataclass(frozen=True)
class Frame:
    status: Status
    questions: Mapping[Hashable, Question]
    answers: Mapping[Hashable, Any]


class Prober:
    def __init__(self, deliver: Callable[[], object], always: bool) -> None:
        """Calls `deliver` when a frame has answers or, with `always`, after every request."""
        self.frame = Frame(Status(), {}, {})
        self.idle = True
        self._deliver = deliver
        self._always = always
        self._request: tuple[Status, Mapping[Hashable, Question]] | None = None
        self._asked = threading.Condition()
        self._known: dict[Hashable, tuple[Snapshot, Question, float, Any]] = {}
        self._closed = False
        threading.Thread(target=self._serve, name="probes", daemon=True).start()

    def ask(self, status: Status, questions: Mapping[Hashable, Question]) -> None:
        with self._asked:
            self._request = (status, questions)
            self.idle = False
            self._asked.notify()

    def close(self) -> None:
        with self._asked:
            self._closed = True
            self._asked.notify()

    def _serve(self) -> None:
        while True:
            with self._asked:
                self._asked.wait_for(lambda: self._request or self._closed)
                if self._closed or not self._request:
                    return
                (status, questions) = self._request
                self._request = None
            answers = {key: self._answer(key, status, question) for key, question in questions.items()}
            self._known = {key: self._known[key] for key in answers}
            self.frame = Frame(status, questions, answers)
            with self._asked:
                self.idle = self._request is None
            if answers or self._always:
                self._deliver()

    def _answer(self, key: Hashable, status: Status, question: Question) -> Any:
        snapshot = status.snapshot
        now = time.monotonic()
        assert snapshot
        try:
            if key in self._known:
                about, asked, when, answer = self._known[key]
                same_run = about.setup is snapshot.setup and about.schedule is snapshot.schedule
                recent = status.playing and about.step <= snapshot.step and now - when < question.patience
                if asked == question and same_run and (about.step == snapshot.step or recent):
                    return answer
            answer = question.probe(snapshot, *question.arguments)
        except Exception as error:  # shown in its pane, while the rest goes on
            answer = Failure.of(error)
        self._known[key] = snapshot, question, now, answer
        return answer
