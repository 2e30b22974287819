"""Generated tasks, in which every document is `question=answer` and attention has real work to do."""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass

CASES = 20_000


@dataclass(frozen=True)
class Task:
    about: str
    pattern: str  # of a well-formed question
    questions: Callable[[], list[str]]
    answer: Callable[[str], str]

    def lines(self) -> list[str]:
        return [f"{question}={self.answer(question)}" for question in self.questions()]

    def is_right(self, text: str) -> bool:
        question, _, answer = text.partition("=")
        return bool(re.fullmatch(self.pattern, question)) and answer == self.answer(question)


def _words() -> list[str]:
    """Distinct words of five letters, the same on every machine."""
    rng = random.Random(0)
    letters = str.maketrans("0123456789", "abcdefghij")
    numbers = dict.fromkeys([1234, *(int(rng.random() * 100_000) for _ in range(2 * CASES))])
    return [f"{number:05}".translate(letters) for number in list(numbers)[:CASES]]


def _sums() -> list[str]:
    return [f"{n // 100:02}+{n % 100:02}" for n in (*range(4758, 10_000), *range(4758))]  # the first has carries


TASKS = {
    "reverse": Task("five letters backwards: abcde=edcba", "[a-j]{5}", _words, lambda word: word[::-1]),
    "sort": Task(
        "five letters in order: hcaec=acceh", "[a-j]{5}", lambda: _words()[:0:-1], lambda w: "".join(sorted(w))
    ),
    "addition": Task(
        "two-digit sums: 47+58=105", r"\d\d\+\d\d", _sums, lambda terms: f"{int(terms[:2]) + int(terms[3:]):03}"
    ),
}
