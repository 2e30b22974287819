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
        if not re.fullmatch(self.pattern, question):
            return False
        return answer == self.answer(question)


def _words() -> list[str]:
    """Distinct words of five letters, the same on every machine."""
    rng = random.Random(0)
    letters = str.maketrans("0123456789", "abcdefghij")
    numbers = [1234]  # abcde
    numbers += [int(rng.random() * 100_000) for _ in range(2 * CASES)]
    distinct = list(dict.fromkeys(numbers))
    return [f"{number:05}".translate(letters) for number in distinct[:CASES]]


def _words_to_sort() -> list[str]:
    """Last first, and without abcde, which is in order already."""
    words = _words()[1:]
    return words[::-1]


def _sums() -> list[str]:
    """Every pair of two-digit numbers."""
    sums = [f"{a:02}+{b:02}" for a in range(100) for b in range(100)]
    first = sums.index("47+58")  # it has carries, so it makes a good example
    return sums[first:] + sums[:first]


def _add(question: str) -> str:
    a, b = question.split("+")
    return f"{int(a) + int(b):03}"


TASKS = {
    "reverse": Task(
        about="five letters backwards: abcde=edcba",
        pattern="[a-j]{5}",
        questions=_words,
        answer=lambda word: word[::-1],
    ),
    "sort": Task(
        about="five letters in order: hcaec=acceh",
        pattern="[a-j]{5}",
        questions=_words_to_sort,
        answer=lambda word: "".join(sorted(word)),
    ),
    "addition": Task(about="two-digit sums: 47+58=105", pattern=r"\d\d\+\d\d", questions=_sums, answer=_add),
}
