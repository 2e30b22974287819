"""Tasks, in which every document is a question and its answer, and attention has real work to do."""

import abc
import random
import re
import string
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .. import glyphs
from ..arrays import Ints
from ..errors import UserError
from .text import Text

CASES = 20_000
MODULUS = 31
RESIDUES = (string.digits + string.ascii_lowercase)[:MODULUS]  # Each number has one symbol.
MAX_QUOTED = 40


class Task(abc.ABC):
    separator = "="
    operands = ""  # If each question is a+b and their table fits a screen, these symbols run along its sides.

    def question_of(self, text: str) -> str:
        """Return the question of a document, with its separator if it has one."""
        question, separator, _ = text.partition(self.separator)
        return question + separator

    def question_lengths(self, texts: list[str]) -> Ints:
        """Count the predictions that come before each document's answer."""
        return np.array([len(self.question_of(text)) for text in texts], np.int64)

    @abc.abstractmethod
    def is_right(self, text: str) -> bool | None:
        """Tell whether a document's answer is right, or return None if the answer to its question is not known."""


@dataclass(frozen=True)
class GeneratedTask(Task):
    about: str
    pattern: str  # A well-formed question matches this.
    questions: Callable[[], list[str]]
    answer: Callable[[str], str]
    operands: str = ""

    def lines(self) -> list[str]:
        return [f"{question}={self.answer(question)}" for question in self.questions()]

    def is_right(self, text: str) -> bool:
        question, _, answer = text.partition("=")
        if not re.fullmatch(self.pattern, question):
            return False
        return answer == self.answer(question)


class ListedTask(Task):
    """A task of the user's own, of which nothing is known but its lines."""

    def __init__(self, lines: list[str], separator: str) -> None:
        self.separator = separator
        self._lines_by_question = defaultdict(list)
        for line in lines:
            self._lines_by_question[self.question_of(line)].append(line)

    def is_right(self, text: str) -> bool | None:
        if self.separator not in text:
            return False
        lines = self._lines_by_question.get(self.question_of(text))
        return None if lines is None else text in lines


def built_in_task(text: Text) -> Task | None:
    return None if text.is_prose else TASKS.get(text.source)


def has_table(task: Task | None) -> bool:
    return bool(task and task.operands)


def task_of(text: Text, separator: str | None) -> Task | None:
    generated = built_in_task(text)
    if separator is None or (generated and generated.separator == separator):
        return generated
    return ListedTask(text.documents, separator)


def check_separator(text: Text, separator: str) -> None:
    without = [line for line in text.documents if separator not in line]
    if without:
        raise UserError(
            f"--answer-after {separator!r} is missing from {len(without):,} of the lines of {text.name}, "
            f"such as {glyphs.shorten(without[0], MAX_QUOTED)!r}"
        )


def check_cases_fit(text: Text, block_size: int) -> None:
    if text.longest >= block_size:
        raise UserError(f"a case must fit the context whole, and the longest needs --block-size {text.longest + 1}")


def check_answer_only(text: Text, task: Task | None, block_size: int) -> None:
    """Refuse a loss on the answers alone where there are none, or where the context would cut them off."""
    if text.is_prose:
        raise UserError("--answer-only needs a task, with a case on each line, so it cannot go with --prose")
    if task is None:
        raise UserError(
            f"--answer-only needs a task, and {text.name} is none: say where its answers start with --answer-after, "
            f"or use one of {', '.join(TASKS)}"
        )
    check_cases_fit(text, block_size)


def mirrored(line: str) -> str:
    """Turn a+b=c into b+a=c."""
    question, _, answer = line.partition("=")
    return f"{question[::-1]}={answer}"


def _words() -> list[str]:
    """Make distinct words of five letters, which are the same on every machine."""
    rng = random.Random(0)
    letters = str.maketrans("0123456789", "abcdefghij")
    numbers = [1234]  # This spells abcde.
    numbers += [int(rng.random() * 100_000) for _ in range(2 * CASES)]
    distinct = list(dict.fromkeys(numbers))
    return [f"{number:05}".translate(letters) for number in distinct[:CASES]]


def _words_to_sort() -> list[str]:
    """Return the words in reverse order, without abcde, which is sorted already."""
    words = _words()[1:]
    return words[::-1]


def _sums() -> list[str]:
    """List the sums of every pair of two-digit numbers."""
    sums = [f"{a:02}+{b:02}" for a in range(100) for b in range(100)]
    first = sums.index("47+58")  # It has carries, so it makes a good example.
    return sums[first:] + sums[:first]


def _add(question: str) -> str:
    a, b = question.split("+")
    return f"{int(a) + int(b):03}"


def _modular_sums() -> list[str]:
    sums = [f"{a}+{b}" for a in RESIDUES for b in RESIDUES]
    first = sums.index("k+f")  # 20 + 15 wraps round, so it makes a good example.
    return sums[first:] + sums[:first]


def _add_modulo(question: str) -> str:
    a, b = question.split("+")
    return RESIDUES[(RESIDUES.index(a) + RESIDUES.index(b)) % MODULUS]


TASKS = {
    "reverse": GeneratedTask(
        about="five letters backwards: abcde=edcba",
        pattern="[a-j]{5}",
        questions=_words,
        answer=lambda word: word[::-1],
    ),
    "sort": GeneratedTask(
        about="five letters in order: hcaec=acceh",
        pattern="[a-j]{5}",
        questions=_words_to_sort,
        answer=lambda word: "".join(sorted(word)),
    ),
    "addition": GeneratedTask(about="two-digit sums: 47+58=105", pattern=r"\d\d\+\d\d", questions=_sums, answer=_add),
    "modular": GeneratedTask(
        about=f"sums modulo {MODULUS}, with a to u for 10 to 30: k+f=4",
        pattern=rf"[{RESIDUES}]\+[{RESIDUES}]",
        questions=_modular_sums,
        answer=_add_modulo,
        operands=RESIDUES,
    ),
}
