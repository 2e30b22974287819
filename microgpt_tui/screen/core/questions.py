"""Questions, which are probes with their arguments. Other threads answer them, so drawing never runs the model."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Concatenate, Generic, ParamSpec, TypeVar, cast

from ... import faults
from ...training.snapshot import Snapshot
from ...worker.status import Status

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)
P = ParamSpec("P")


@dataclass(frozen=True)
class Question(Generic[T_co]):
    probe: Callable[..., T_co]
    arguments: tuple[object, ...]
    keywords: Mapping[str, object]
    max_age: float = 0.0  # While playing, an answer about an earlier step will do for this many seconds.
    is_slow: bool = False  # The frame does not wait for a slow question.
    keep_stale: bool = False  # Until a slow answer comes, the answer to the question before will do.

    def with_max_age(self, seconds: float) -> Question[T_co]:
        return replace(self, max_age=seconds)

    def slow(self, keep_stale: bool = False) -> Question[T_co]:
        return replace(self, is_slow=True, keep_stale=keep_stale)

    def put_to(self, snapshot: Snapshot) -> T_co:
        return self.probe(snapshot, *self.arguments, **self.keywords)


def question(probe: Callable[Concatenate[Snapshot, P], T], *arguments: P.args, **keywords: P.kwargs) -> Question[T]:
    return Question(probe, arguments, keywords)


class NotAnswered(Exception):
    """The exception that says that a pane's answer is still being worked out."""


class Absent(Exception):
    """The exception that says that the run lacks a part which a pane shows. Its message is for the screen."""


class Failure(Exception):
    """A fault that has been logged. The message is for the screen."""

    @classmethod
    def describe(cls, error: Exception) -> str:
        """Return the screen's message for an error, and log the error unless it is a `Failure` or an `Absent`."""
        return str(error) if isinstance(error, cls | Absent) else faults.record(error)


@dataclass(frozen=True)
class Answers:
    """The answers to one set of questions. Each stands under a key that says who asked."""

    status: Status = field(default_factory=Status)
    questions: Mapping[Hashable, Question[object]] = field(default_factory=dict)
    results: Mapping[Hashable, object] = field(default_factory=dict)

    def get(self, key: Hashable, wanted: Question[T]) -> T | None:
        """Return the answer under a key.

        It may answer the same probe with other arguments, so that a pane does not go blank after each key press.
        """
        asked = self.questions.get(key)
        if asked is None or asked.probe is not wanted.probe:
            return None
        if wanted.is_slow and not wanted.keep_stale and asked != wanted:
            return None
        result = self.results[key]
        if isinstance(result, Failure | Absent):
            raise type(result)(*result.args)
        return cast(T, result)

    def exactly(self, wanted: Question[T]) -> T | None:
        """Return the answer to this very question, whoever asked it."""
        key = next((key for key, asked in self.questions.items() if asked == wanted), None)
        return None if key is None else self.get(key, wanted)
