"""The real questions that are put to a model which has learned to write only answers."""

from functools import cached_property

from .tasks import Task


class Questions:
    def __init__(self, task: Task, held_out: list[str], trained: list[str], block_size: int) -> None:
        self._task = task
        self._held_out = self._distinct(held_out)
        self._trained_cases = trained
        self._block_size = block_size

    @property
    def title(self) -> str:
        """Say which questions are asked when there is no prefix."""
        return "held-out questions" if self._held_out else "trained questions"

    def beginning_with(self, prefix: str) -> list[str]:
        """List the questions to ask after a prefix: the held-out ones that begin with it, or else the trained ones.

        A prefix that has its separator, or that begins no real question, is itself the question.
        """
        if self._task.separator in prefix:
            return [prefix]
        return (
            _beginning_with(prefix, self._held_out) or _beginning_with(prefix, self._trained) or [self._ended(prefix)]
        )

    @cached_property
    def _trained(self) -> list[str]:
        return self._distinct(self._trained_cases)

    def _distinct(self, cases: list[str]) -> list[str]:
        return list(dict.fromkeys(map(self._task.question_of, cases)))

    def _ended(self, prefix: str) -> str:
        """Add what a prefix lacks of the separator, if the context has room for that."""
        separator = self._task.separator
        n_typed = max(size for size in range(len(separator)) if prefix.endswith(separator[:size]))
        question = prefix + separator[n_typed:]
        return question if len(question) < self._block_size else prefix


def _beginning_with(prefix: str, questions: list[str]) -> list[str]:
    return [question for question in questions if question.startswith(prefix)]
