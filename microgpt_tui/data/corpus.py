"""A text shuffled, tokenised and parted into documents to train on and documents held out."""

import itertools
import math
import random
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .. import glyphs
from ..arrays import Floats, Ints
from .baselines import baselines
from .tasks import TASKS
from .text import Text
from .tokenizer import Tokenizer

MIN_FOR_HOLDOUT = 100


class Corpus:
    def __init__(self, text: Text, rng: random.Random, holdout: int, block_size: int, split: bool) -> None:
        """Lines that outgrow the context are split into pieces, or else cut short as in the original."""
        self.text = text
        self.block_size = block_size
        self.holdout = holdout
        self.task = TASKS.get(text.source)
        self.tokenizer = Tokenizer(text.symbols)
        lines = text.lines.copy()
        rng.shuffle(lines)
        trained = lines[: len(lines) - holdout]
        held = lines[len(lines) - holdout :]
        room = block_size - 1 if split else block_size
        too_long = sum(len(line) > room for line in lines) if text.longest > room else 0
        self.n_split, self.n_cut = (too_long, 0) if split else (0, too_long)
        if self.n_split:
            trained, held = (_pieces(part, room) for part in (trained, held))
        self.n_train = len(trained)
        self.texts = trained + held
        self.first_index = _first_indices(self.texts)
        self.held_out_texts = [line for line in held if self.first_index[line] >= self.n_train]
        if self.n_cut:  # the model never sees past the cut, so lines that agree up to it are the same to it
            seen = {line[:room] for line in trained}
            self.held_out_texts = [line for line in self.held_out_texts if line[:room] not in seen]
        self.train = self.tokenizer.documents(trained)
        self.held_out = self.tokenizer.documents(self.held_out_texts)

    @property
    def why_none_held_out(self) -> str:
        if self.holdout:
            return "the same texts are trained on"
        return f"fewer than {MIN_FOR_HOLDOUT} documents" if len(self.text.lines) < MIN_FOR_HOLDOUT else "--holdout is 0"

    @cached_property
    def length_counts(self) -> Ints:
        """How many documents have 1 character, 2, and so on."""
        return np.bincount(np.diff(np.flatnonzero(self._stream == self.tokenizer.boundary)))[2:]

    @cached_property
    def counts(self) -> Ints:
        """How often each token is the one to predict."""
        return np.bincount(self._stream[1:], minlength=self.tokenizer.size)

    @cached_property
    def by_count(self) -> list[int]:
        """The tokens, the commonest first."""
        return list(np.argsort(-self.counts, kind="stable").tolist())

    @property
    def _stream(self) -> Ints:
        rest = self.tokenizer.documents(self.texts[self.n_train :])
        return np.concatenate([self.train.tokens, rest.tokens[1:]])

    @cached_property
    def baselines(self) -> dict[str, float]:
        return baselines(self.train, self.held_out, self.tokenizer.size, self.block_size)

    def comparable_tokens_from(self, first: int, shape: tuple[int, ...]) -> Ints:
        """For consecutive training documents, going round as training does."""
        documents = np.arange(first, first + math.prod(shape)) % self.n_train
        return self._comparable_tokens[documents].reshape(shape)

    @cached_property
    def _comparable_tokens(self) -> Ints:
        """[training document] how many of its tokens count towards the training loss that is charted.

        The held-out loss leaves out texts that are trained on, which are the common and easy ones. To compare with it,
        the training loss leaves out texts that are trained on more than once.
        """
        tokens: Ints = np.diff(self.train.starts).clip(max=self.block_size)
        if not self.held_out.size:
            return tokens
        is_repeated = self._is_repeated()
        return tokens if is_repeated.all() else np.where(is_repeated, 0, tokens)

    def _is_repeated(self) -> NDArray[np.bool_]:
        """[training document] whether the model sees the same text in another."""
        texts = self.texts[: self.n_train]
        first_index = self.first_index
        if self.n_cut:
            texts = [text[: self.block_size] for text in texts]
            first_index = _first_indices(texts)
        is_repeated = np.ones(len(self.texts), bool)
        is_repeated[np.fromiter(first_index.values(), np.int64)] = False
        repeats = np.flatnonzero(is_repeated[: self.n_train]).tolist()
        is_repeated[[first_index[texts[place]] for place in repeats]] = True
        return is_repeated[: self.n_train]

    @cached_property
    def letter_layout(self) -> Floats:
        """[token, 2] a fixed place for each token, close to those that are followed by the same common tokens."""
        stream = self.train.tokens[:200_000]
        size = self.tokenizer.size
        rank = np.minimum(np.argsort(self.by_count), 31)
        following = np.bincount(stream[:-1] * 32 + rank[stream[1:]], minlength=size * 32).reshape(size, 32)
        shares = np.sqrt(following / following.sum(axis=1, keepdims=True).clip(1))
        layout: Floats = np.linalg.svd(shares - shares.mean(axis=0), full_matrices=False)[0][:, :2]
        return layout * np.sign(layout[np.abs(layout).argmax(axis=0), [0, 1]])

    @cached_property
    def example(self) -> str:
        """A word to look at: an early one that is long enough to show a pattern, and fits a small screen."""
        early = itertools.islice(self.text.lines, 200)
        word = self.text.lines[0] if self.task else min(early, key=lambda line: abs(len(line) - 5))
        return word[: min(16, self.block_size - 1)]

    @cached_property
    def usual_width(self) -> int:
        """In terminal cells: nine in ten documents are no wider."""
        return int(np.percentile([glyphs.width(text[: self.block_size]) for text in self.texts[:300]], 90))

    def summary(self) -> list[str]:
        """The facts about the data, as short phrases."""
        lengths = np.flatnonzero(self.length_counts) + 1
        rare = len(self.rare_symbols)
        mean = np.average(lengths, weights=self.length_counts[lengths - 1])
        facts = [
            _counted(len(self.texts), "document"),
            _counted(len(self.texts) - len(self.first_index), "duplicate"),
            f"{self.held_out.size:,} held out" if self.held_out.size else f"none held out ({self.why_none_held_out})",
            f"lengths {lengths.min()} to {lengths.max()}, mean {mean:.1f}",
            f"{_counted(len(self.text.symbols), 'symbol')}, {rare:,} rare",
        ]
        if self.n_split:
            facts.append(f"{_counted(self.n_split, 'line')} split to fit the context of {self.block_size}")
        if self.n_cut:
            facts.append(f"{_counted(self.n_cut, 'line')} cut at the context of {self.block_size}")
        return facts

    @cached_property
    def rare_symbols(self) -> str:
        """Seen under ten times, and far less than most: often a typo or a stray character."""
        counts = self.counts[:-1]
        return "".join(itertools.compress(self.text.symbols, counts < min(10, counts.mean() / 10)))


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _pieces(lines: list[str], size: int) -> list[str]:
    return [line[start : start + size] for line in lines for start in range(0, len(line), size)]


def _first_indices(texts: list[str]) -> dict[str, int]:
    return dict(zip(reversed(texts), range(len(texts) - 1, -1, -1)))
