"""The corpus of a list, whose documents are its lines."""

import copy
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .. import glyphs
from ..arrays import Documents, Ints
from .baselines import baselines
from .cases import Cases
from .corpus import ALL_OVERLAP, Corpus, Sizes, counted, length_counts
from .overlap import NO_OVERLAP, Overlap
from .questions import Questions
from .split import Split
from .tasks import Task, check_answer_only
from .text import Text

MIN_FOR_HOLDOUT = 100
MAX_TRAINED_CASES = 1000


class ListCorpus(Corpus):
    def __init__(
        self,
        text: Text,
        lines: Split,
        block_size: int,
        split: bool,
        task: Task | None = None,
        answer_only: bool = False,
        overlap: Overlap = NO_OVERLAP,
    ) -> None:
        """Tokenise the lines. Those that outgrow the context are split into pieces, or else cut as in the original."""
        super().__init__(text, block_size, task)
        if answer_only:  # A resumed run may have been given the same lines under a name that is no task's.
            check_answer_only(text, task, block_size)
        self.answer_only = answer_only
        self.holdout = len(lines.held)
        trained, held = lines
        self.n_split = 0
        self.n_cut = 0
        piece_size = block_size - 1  # This leaves a position to predict the boundary.
        if split:
            self.n_split = _count_longer(text, piece_size)
        else:
            self.n_cut = _count_longer(text, block_size)
        if self.n_split:
            trained = _pieces(trained, piece_size)
            held = _pieces(held, piece_size)
        self.n_train = len(trained)
        self.texts = trained + held
        self.first_index = _first_indices(self.texts)
        overlapping = overlap.lines_of(text)
        unseen = [line for line in lines.held if line not in overlapping]
        self.held_out_texts = self._never_trained_on(_pieces(unseen, piece_size) if self.n_split else unseen)
        self.n_overlapping = len(self._never_trained_on(held)) - len(self.held_out_texts)
        self.train = self.tokenizer.documents(trained)
        self.held_out = self.tokenizer.documents(self.held_out_texts)
        if answer_only:
            self.train = self._without_questions(self.train, trained)
            self.held_out = self._without_questions(self.held_out, self.held_out_texts)
        self.final_held_out = self.held_out
        self.sizes = Sizes(len(self.texts), self.n_train, self.held_out.size)
        self.tokens = self.train.tokens

    def _without_questions(self, documents: Documents, texts: list[str]) -> Documents:
        assert self.task, "only a task has questions"
        return documents._replace(skipped=self.task.question_lengths(texts))

    def evaluated_on_answers(self) -> "ListCorpus":
        """Return a corpus that trains as this one does, and whose held-out loss covers only the answers."""
        corpus = copy.copy(self)
        corpus.held_out = self._without_questions(self.held_out, self.held_out_texts)
        corpus.final_held_out = corpus.held_out
        vars(corpus).pop("baselines", None)  # Any that are cached were scored on the questions too.
        return corpus

    @cached_property
    def questions(self) -> Questions:
        assert self.task, "only a task has questions"
        return Questions(self.task, self.held_out_texts, self.texts[: self.n_train], self.block_size)

    def _never_trained_on(self, lines: list[str]) -> list[str]:
        if not self.n_cut:
            return [line for line in lines if self.first_index[line] >= self.n_train]
        # The model never sees past the cut, so lines that agree up to it are the same to it.
        seen = {line[: self.block_size] for line in self.texts[: self.n_train]}
        return [line for line in lines if line[: self.block_size] not in seen]

    @cached_property
    def trained_cases(self) -> Cases:
        """Return the first cases of a task that are trained on."""
        return self._cases(self.texts[: min(self.n_train, MAX_TRAINED_CASES)])

    @cached_property
    def held_out_cases(self) -> Cases:
        return self._cases(self.held_out_texts)

    def _cases(self, texts: list[str]) -> Cases:
        assert self.task, "only a task has cases"
        return Cases(texts, self.task, self.tokenizer, self.block_size)

    @property
    def has_sharp_attention(self) -> bool:
        return self.task is not None  # On a plain list, attention stays close to even.

    @property
    def tokens_per_document(self) -> float:
        return min(len(self.tokens) / self.n_train, self.block_size)

    @property
    def held_out_amount(self) -> str:
        return f"{self.held_out.size:,} held-out documents"

    @property
    def why_none_held_out(self) -> str:
        if self.n_overlapping:
            return ALL_OVERLAP
        if self.holdout:
            return "the same texts are trained on"
        if len(self.text.documents) < MIN_FOR_HOLDOUT:
            return f"fewer than {MIN_FOR_HOLDOUT} documents"
        return "--holdout is 0"

    @cached_property
    def length_counts(self) -> Ints:
        return length_counts(self._stream, self.tokenizer.boundary)

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self._stream[1:], minlength=self.tokenizer.size)

    @property
    def _stream(self) -> Ints:
        rest = self.tokenizer.documents(self.texts[self.n_train :])
        return np.concatenate([self.train.tokens, rest.tokens[1:]])

    @cached_property
    def baselines(self) -> dict[str, float]:
        return baselines(self.train, self.held_out, self.tokenizer.size, self.block_size)

    def training_documents(self, first: int, count: int) -> Documents:
        return self.train.select(self._going_round(first, count))

    def comparable_tokens(self, first: int, count: int) -> Ints:
        return self._comparable_tokens[self._going_round(first, count)]

    def _going_round(self, first: int, count: int) -> Ints:
        return np.arange(first, first + count) % self.n_train

    @cached_property
    def _comparable_tokens(self) -> Ints:
        """Count, for each training document, the tokens that go into the charted training loss.

        The held-out loss leaves out texts that are trained on, which are the common and easy ones. To compare with it,
        the training loss leaves out texts that are trained on more than once.
        """
        _, tokens = self.train.scored_ranges(self.block_size)
        if not self.held_out.size:
            return tokens
        is_repeated = self._is_repeated()
        if is_repeated.all():
            return tokens
        return np.where(is_repeated, 0, tokens)

    def _is_repeated(self) -> NDArray[np.bool_]:
        """Tell for each training document whether the model sees the same text in another."""
        texts = self.texts[: self.n_train]
        first_index = self.first_index
        if self.n_cut:
            texts = [text[: self.block_size] for text in texts]
            first_index = _first_indices(texts)
        is_repeated = np.ones(len(self.texts), bool)
        firsts = np.fromiter(first_index.values(), np.int64)
        is_repeated[firsts] = False
        later_copies = np.flatnonzero(is_repeated[: self.n_train]).tolist()
        originals = [first_index[texts[index]] for index in later_copies]
        is_repeated[originals] = True
        return is_repeated[: self.n_train]

    @cached_property
    def example(self) -> str:
        """Choose an early word that is long enough to show a pattern, and fits a small screen."""
        early = self.text.documents[:200]
        if self.task:
            return min(early, key=len)[: self.block_size - 1]
        word = min(early, key=lambda line: abs(len(line) - 5))
        longest = min(16, self.block_size - 1)
        return word[:longest]

    @cached_property
    def usual_width(self) -> int:
        """Return the width in terminal cells that nine in ten documents fit into."""
        widths = [glyphs.width(text[: self.block_size]) for text in self.texts[:300]]
        return int(np.percentile(widths, 90))

    def summary(self) -> list[str]:
        lengths = np.flatnonzero(self.length_counts) + 1
        mean = np.average(lengths, weights=self.length_counts[lengths - 1])
        if self.held_out.size:
            held_out = f"{self.held_out.size:,} held out"
        else:
            held_out = f"none held out ({self.why_none_held_out})"
        facts = [
            counted(len(self.texts), "document"),
            counted(len(self.texts) - len(self.first_index), "duplicate"),
            held_out,
            *self.overlap_facts,
            f"lengths {lengths.min()} to {lengths.max()}, mean {mean:.1f}",
            self.symbols_fact,
        ]
        if self.n_split:
            facts.append(f"{counted(self.n_split, 'line')} split to fit the context of {self.block_size}")
        if self.n_cut:
            facts.append(f"{counted(self.n_cut, 'line')} cut at the context of {self.block_size}")
        return facts


def as_list(corpus: Corpus) -> ListCorpus:
    """Narrow a corpus to a list, for a caller that needs what only lists and tasks have."""
    assert isinstance(corpus, ListCorpus), "prose has no list of documents"
    return corpus


def _count_longer(text: Text, length: int) -> int:
    if text.longest <= length:  # This saves a pass over the lines.
        return 0
    return sum(1 for line in text.documents if len(line) > length)


def _pieces(lines: list[str], size: int) -> list[str]:
    return [line[start : start + size] for line in lines for start in range(0, len(line), size)]


def _first_indices(texts: list[str]) -> dict[str, int]:
    """Find where each text first occurs. Going backwards, an earlier index replaces a later one."""
    indices = range(len(texts))
    return dict(zip(reversed(texts), reversed(indices)))
