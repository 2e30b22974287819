"""The actions that a key or a click can bring about. They are values, and only the dispatcher carries them out."""

from __future__ import annotations

import enum
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeAlias, TypeVar

from ...worker.commands import Command
from .context import ViewContext
from .questions import Question
from .state import S, State

T = TypeVar("T")
MESSAGE_SECONDS = 8.0
UNTIL_NEXT_KEY = 3600.0


@dataclass(frozen=True)
class Say:
    """A message to show over the footer."""

    text: str
    is_bad: bool = False
    seconds: float = MESSAGE_SECONDS


class Request(enum.Enum):
    """Something that only the app around the screen can do."""

    NEW_RUN_FORM = enum.auto()
    FORK_FORM = enum.auto()
    COMMAND_PALETTE = enum.auto()
    EDIT_MODEL = enum.auto()
    SAVE = enum.auto()
    EXPORT = enum.auto()
    OTHER_THEME = enum.auto()
    REPAINT = enum.auto()
    SUSPEND = enum.auto()
    QUIT = enum.auto()  # In a tour, quitting asks first.
    EXIT = enum.auto()


@dataclass(frozen=True)
class Ask(Generic[T]):
    """An action that runs a probe on another thread, and goes on with its answer. Later keys wait for it."""

    question: Question[T]
    then: Callable[[ViewContext, T], Action]

    def resume(self, context: ViewContext) -> Action | NotYet:
        answer = context.answers_for(self.question).exactly(self.question)
        return NotYet() if answer is None else self.then(context, answer)


class NotYet:
    pass


Handler: TypeAlias = Callable[[ViewContext], "Action"]
Action: TypeAlias = "State | Command | Say | Request | Ask[Any] | Handler | tuple[Action, ...] | None"
"""An action that is a state replaces the one of its kind, and a command goes to the worker. A handler
chooses an action from the context."""


def update(kind: type[S], change: Callable[[S], S]) -> Handler:
    return lambda context: change(context.state(kind))
