"""A thread that answers questions for the screen. The newest request wins, and nothing is worked out twice."""

import threading
import time
from collections.abc import Callable, Hashable, Mapping
from typing import NamedTuple

from .. import faults, progress
from ..errors import UserError
from ..probes.scratch import release_scratch_network
from ..worker.status import RunId, Status
from .core.questions import Absent, Answers, Failure, Question

Questions = Mapping[Hashable, Question[object]]


class _Cached(NamedTuple):
    question: Question[object]
    run_id: RunId | None
    step: int
    time: float
    result: object


class ProbeRunner:
    def __init__(self, on_answers: Callable[[Answers], object]) -> None:
        """Start the runner's thread, which calls `on_answers` with each new set of answers."""
        self.answers = Answers()
        self.idle = True
        self._on_answers = on_answers
        self._request: tuple[Status, Questions] | None = None
        self._changed = threading.Condition()
        self._cache: dict[Hashable, _Cached] = {}
        self._is_closed = False
        threading.Thread(target=self._serve, name="probes", daemon=True).start()

    def ask(self, status: Status, questions: Questions) -> None:
        with self._changed:
            self._request = status, questions
            self.idle = False
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify()

    def _serve(self) -> None:
        while request := self._next_request():
            status, questions = request
            if status.run_id != self.answers.status.run_id:
                release_scratch_network()  # The earlier run may have been dropped.
            try:
                self._cache = {key: self._answer(key, status, question) for key, question in questions.items()}
            except progress.Cancelled:  # A newer request has cancelled this one, and comes next.
                continue
            self.answers = Answers(status, questions, {key: cached.result for key, cached in self._cache.items()})
            with self._changed:
                self.idle = self._request is None
            self._on_answers(self.answers)

    def _next_request(self) -> tuple[Status, Questions] | None:
        with self._changed:
            self._changed.wait_for(lambda: self._request or self._is_closed)
            request = self._request
            self._request = None
            return None if self._is_closed else request

    def _answer(self, key: Hashable, status: Status, question: Question[object]) -> _Cached:
        snapshot = status.snapshot
        assert snapshot
        now = time.monotonic()
        cached = self._cache.get(key)
        try:
            if cached and cached.question == question and cached.run_id == status.run_id:
                is_recent = status.playing and cached.step <= snapshot.step and now - cached.time < question.max_age
                if cached.step == snapshot.step or is_recent:
                    return cached
            with progress.cancelled_when(lambda: not self._is_wanted(question, status)):
                result = question.put_to(snapshot)
        except UserError as error:
            result = Absent(str(error))
        except Exception as error:  # The fault is shown in its pane, while the rest goes on.
            result = Failure(faults.record(error))
        return _Cached(question, status.run_id, snapshot.step, now, result)

    def _is_wanted(self, question: Question[object], status: Status) -> bool:
        """Tell whether the newest request has this probe on this run. Its long work serves other arguments too."""
        if newer := self._request:
            newer_status, questions = newer
            has_probe = any(each.probe is question.probe for each in questions.values())
            return has_probe and newer_status.run_id == status.run_id
        return not self._is_closed
