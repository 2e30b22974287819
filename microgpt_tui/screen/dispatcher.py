"""The one place where actions take effect."""

import math
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ..worker.commands import Command
from .core.actions import Action, Ask, NotYet, Request, Say
from .core.context import ViewContext
from .core.questions import Failure
from .core.state import State, States

FAULT_SECONDS = 30.0


class Dispatcher:
    def __init__(self, states: States, send: Callable[[Command], None]) -> None:
        self.states = states
        self.requests: deque[Request] = deque()  # The app takes these.
        self.waiting_for: Ask[Any] | None = None
        self.message: Say | None = None
        self.message_until = math.inf
        self._send = send

    def dispatch(self, action: Action, context: ViewContext, what: str = "that key") -> None:
        """Carry out an action. A fault in it becomes a message that begins with `what`."""
        try:
            self._carry_out(action, context)
        except Exception as error:
            self.tell_fault(what, error)

    def resume(self, context: ViewContext) -> bool:
        """Go on with the action that waits for an answer, and return whether the answer has come."""
        ask = self.waiting_for
        if ask is None:
            return False
        self.waiting_for = None
        self.dispatch(ask, context)
        return self.waiting_for is not ask

    def start_over(self, states: States) -> None:
        self.states = states
        self.waiting_for = None  # The waiting action was about what is no longer shown.

    def say(self, message: Say | None) -> None:
        self.message = message
        self.message_until = time.monotonic() + message.seconds if message else math.inf

    def tell_fault(self, what: str, error: Exception) -> None:
        self.say(Say(f"{what} failed: {Failure.describe(error)}", is_bad=True, seconds=FAULT_SECONDS))

    def _carry_out(self, action: Action, context: ViewContext) -> None:
        match action:
            case None:
                pass
            case State():
                self.states = self.states.with_state(action)
            case Command():
                self._send(action)
            case Say():
                self.say(action)
            case Request():
                self.requests.append(action)
            case Ask():
                outcome = action.resume(replace(context, states=self.states))
                if isinstance(outcome, NotYet):
                    self.waiting_for = action
                else:
                    self._carry_out(outcome, context)
            case tuple():
                for each in action:
                    self._carry_out(each, context)
            case handler:
                self._carry_out(handler(replace(context, states=self.states)), context)
