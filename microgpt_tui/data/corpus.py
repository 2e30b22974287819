"""A tokenised text, with a part to train on and a part that is held out."""

import abc
import itertools
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Documents, Floats, Ints
from .tasks import Task
from .text import Text
from .tokenizer import Tokenizer

LAYOUT_TOKENS = 200_000  # `letter_layout` reads this much of the text.
LAYOUT_RANKS = 32  # It tells this many following tokens apart, and the last stands for all rarer ones.
ALL_OVERLAP = "the parent trained on this text"


class Sizes(NamedTuple):
    """The sizes of a corpus and its parts, in documents for a list and in characters for prose."""

    whole: int
    trained: int
    held_out: int


class Corpus(abc.ABC):
    held_out: Documents  # The evaluations during training read these.
    final_held_out: Documents  # The evaluation of the last step reads these.
    sizes: Sizes
    tokens: Ints  # Those that are trained on come first.
    n_left_out = 0  # This many held-out characters of prose are not scored, because they are also trained on.
    n_overlapping = 0  # This many held-out documents or characters are not scored, because a parent trained on them.
    answer_only = False  # If it is true, only the answers of a task are trained on and scored.

    def __init__(self, text: Text, block_size: int, task: Task | None = None) -> None:
        self.text = text
        self.block_size = block_size
        self.task = task
        self.tokenizer = Tokenizer(text.symbols, text.is_prose)

    @property
    def is_prose(self) -> bool:
        return self.text.is_prose

    @property
    def loss_name(self) -> str:
        """Name the loss by the tokens that it covers, if those are not all."""
        return "loss on the answers" if self.answer_only else "loss"

    @property
    @abc.abstractmethod
    def has_sharp_attention(self) -> bool:
        """Tell whether a model of this data learns attention that is far from even."""

    @abc.abstractmethod
    def training_documents(self, first: int, count: int) -> Documents:
        """Return `count` documents from number `first`, in the order in which training reads them.

        They never run out.
        """

    @abc.abstractmethod
    def comparable_tokens(self, first: int, count: int) -> Ints:
        """Count, for each of those training documents, the tokens that go into the charted training loss."""

    @property
    @abc.abstractmethod
    def tokens_per_document(self) -> float: ...

    @property
    @abc.abstractmethod
    def held_out_amount(self) -> str:
        """Say how much is held out, such as "1,000 held-out documents"."""

    @property
    @abc.abstractmethod
    def why_none_held_out(self) -> str: ...

    @property
    @abc.abstractmethod
    def length_counts(self) -> Ints:
        """Count the lines of 1 character, of 2, and so on."""

    @property
    @abc.abstractmethod
    def counts(self) -> Ints:
        """Count how often each token is the one to predict."""

    @property
    @abc.abstractmethod
    def baselines(self) -> dict[str, float]: ...

    @property
    @abc.abstractmethod
    def example(self) -> str:
        """Return a short piece of the data for the views to show."""

    @abc.abstractmethod
    def summary(self) -> list[str]:
        """List the facts about the data, as short phrases."""

    @cached_property
    def by_count(self) -> list[int]:
        """List the tokens, with the commonest first."""
        return list(np.argsort(-self.counts, kind="stable").tolist())

    @cached_property
    def letters_by_count(self) -> list[int]:
        """List the tokens that stand for a character, with the commonest first."""
        return [token for token in self.by_count if token < len(self.tokenizer.alphabet)]

    @cached_property
    def rare_symbols(self) -> str:
        """Return the symbols that occur under ten times, and far less than most. They are often typos or strays."""
        counts = self.counts[:-1]
        threshold = min(10, counts[counts > 0].mean() / 10)
        is_rare = (counts > 0) & (counts < threshold)
        return "".join(itertools.compress(self.text.symbols, is_rare))

    @property
    def symbols_fact(self) -> str:
        borrowed = f", {len(self.text.borrowed):,} only in the parent's data" if self.text.borrowed else ""
        return f"{counted(len(self.tokenizer.alphabet), 'symbol')}, {len(self.rare_symbols):,} rare{borrowed}"

    @property
    def overlap_facts(self) -> list[str]:
        fact = f"{self.n_overlapping:,} left out of the evaluation, as the parent trained on them"
        return [fact] if self.n_overlapping else []

    @cached_property
    def letter_layout(self) -> Floats:
        """Give each token a fixed point in the plane, close to those that are followed by the same common tokens."""
        counts = self._following_counts()
        totals = counts.sum(axis=1, keepdims=True).clip(min=1)
        features = np.sqrt(counts / totals)
        centred = features - features.mean(axis=0)
        components, _, _ = np.linalg.svd(centred, full_matrices=False)
        layout: Floats = components[:, :2]
        # The sign of a component is arbitrary, so make its largest entry positive.
        largest_at = np.abs(layout).argmax(axis=0)
        return layout * np.sign(layout[largest_at, [0, 1]])

    def _following_counts(self) -> Ints:
        """Count how often each token is followed by the commonest one, by the next commonest, and so on."""
        stream = self.tokens[:LAYOUT_TOKENS]
        size = self.tokenizer.size
        rank = np.minimum(np.argsort(self.by_count), LAYOUT_RANKS - 1)
        pairs = stream[:-1] * LAYOUT_RANKS + rank[stream[1:]]
        counts = np.bincount(pairs, minlength=size * LAYOUT_RANKS)
        return counts.reshape(size, LAYOUT_RANKS)


def counted(count: int, noun: str) -> str:
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {noun}s"


def length_counts(tokens: Ints, boundary: int) -> Ints:
    """Count the stretches between boundaries that have 1 token, 2, and so on."""
    edges = np.concatenate([[-1], np.flatnonzero(tokens == boundary), [len(tokens)]])
    return np.bincount(np.diff(edges) - 1, minlength=2)[1:]
