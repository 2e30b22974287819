"""Record code that branches on a `Value`, by running it once for each way through its branches."""

from collections.abc import Callable
from typing import TypeVar

from .graph import RecordingError
from .recorder import Symbol

T = TypeVar("T")
MAX_PATHS = 256


class _Undecided(BaseException):
    def __init__(self, condition: Symbol) -> None:
        self.condition = condition


class Paths:
    """The decisions of the path that is being run. Its recorder must make one node of equal expressions."""

    def __init__(self) -> None:
        self._decisions: dict[int, bool] = {}  # by the node of the condition

    def decide(self, condition: Symbol) -> bool:
        if condition.node not in self._decisions:
            raise _Undecided(condition)
        return self._decisions[condition.node]

    def merged(self, run: Callable[[], T], merge: Callable[[Symbol, T, T], T], advice: str) -> T:
        """Run every path, and join their results with `merge(condition, if_true, if_false)`."""
        outer = self._decisions
        n_branches = 0

        def explore(decisions: dict[int, bool]) -> T:
            nonlocal n_branches
            self._decisions = decisions
            try:
                return run()
            except _Undecided as branch:
                n_branches += 1
                if n_branches >= MAX_PATHS:
                    error = RecordingError(f"there are over {MAX_PATHS} paths through this; {advice}")
                    raise error.with_traceback(branch.__traceback__) from None
                condition = branch.condition
            finally:
                self._decisions = outer
            return merge(condition, *(explore(decisions | {condition.node: taken}) for taken in (True, False)))

        return explore(outer)
