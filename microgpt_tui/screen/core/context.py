"""The context, which is all that a pane or a key can see. It is frozen, so drawing can only read."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar, cast

from ...data.corpus import Corpus
from ...model.recording.labels import Head
from ...training.history import History
from ...training.setup import RunSetup
from ...training.snapshot import Snapshot
from ...worker.status import RunSummary, Status
from .questions import Answers, NotAnswered, Question
from .state import S, States

T = TypeVar("T")


class Size(NamedTuple):
    width: int
    height: int


@dataclass(frozen=True)
class ViewContext:
    status: Status
    run: RunSummary
    snapshot: Snapshot
    states: States
    on_tour: bool = False
    quick_answers: Answers = field(default_factory=Answers)
    slow_answers: Answers = field(default_factory=Answers)  # These may be about an earlier step.
    measurements: Mapping[type, object] = field(default_factory=dict)  # what the last drawing reported
    pane_size: Size = Size(0, 0)  # inside the border, while a pane asks or draws  # noqa: RUF009
    is_zoomed: bool = False  # whether that pane fills the view

    def state(self, kind: type[S]) -> S:
        return self.states.get(kind)

    def measured(self, kind: type[T]) -> T | None:
        return cast(T | None, self.measurements.get(kind))

    def answer(self, ask: Callable[[ViewContext], Question[T] | None]) -> T:
        """Return the answer to one of the pane's `questions`. Until it has come, the pane says that it is working."""
        answer = self.answer_if_ready(ask)
        if answer is None:
            raise NotAnswered
        return answer

    def answer_if_ready(self, ask: Callable[[ViewContext], Question[T] | None]) -> T | None:
        wanted = ask(self)
        if wanted is None:
            return None
        return self.answers_for(wanted).get(ask, wanted)

    def answers_for(self, wanted: Question[object]) -> Answers:
        """Return the answers at hand that could hold this question's. Answers about another run are left out."""
        answers = self.slow_answers if wanted.is_slow else self.quick_answers
        return answers if answers.status.run_id == self.run.id else Answers()

    def history_of(self, run: RunSummary) -> History:
        """Return a run's history. In a tour, which has trained ahead, it stops at the step shown to hide the ending."""
        return run.history.until(self.step) if self.on_tour else run.history

    @property
    def step(self) -> int:
        return self.snapshot.step

    @property
    def setup(self) -> RunSetup:
        return self.snapshot.setup

    @property
    def corpus(self) -> Corpus:
        return self.setup.corpus

    @property
    def heads(self) -> tuple[Head, ...]:
        return self.setup.recording.heads

    @property
    def history(self) -> History:
        return self.history_of(self.run)

    @property
    def diverged(self) -> bool:
        """Tell whether the run can go no further than the step shown."""
        return self.run.diverges_at == self.step + 1


Asker = Callable[[ViewContext], Question[object] | None]
