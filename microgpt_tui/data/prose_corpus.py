"""The corpus of running text. Its documents are windows, and its boundary token is the line break."""

from functools import cached_property, lru_cache

import numpy as np

from ..arrays import Documents, Ints, ranges
from .baselines import baselines
from .copies import CopyIndex
from .corpus import ALL_OVERLAP, Corpus, Sizes, counted, length_counts
from .overlap import NO_OVERLAP, Overlap
from .repeats import without_repeats
from .text import Text
from .tokenizer import Tokenizer

MIN_FOR_HOLDOUT = 1000  # A text with fewer characters has none held out by default.
MIN_TRAINED = 2  # Each file keeps a character to read, and one to predict.
EVALUATED_CHARACTERS = 8192
FINAL_EVALUATED_CHARACTERS = 500_000
BASELINE_CHARACTERS = 2_000_000
CHUNK = 1 << 20
EXAMPLE_LENGTHS = range(16, 41)


class ProseCorpus(Corpus):
    def __init__(
        self,
        text: Text,
        holdout: int,
        block_size: int,
        seed: int,
        is_legacy: bool = False,
        overlap: Overlap = NO_OVERLAP,
    ) -> None:
        """Hold out `holdout` characters in all, taking the same share from the end of each file.

        With `is_legacy`, those that are also trained on are scored too, as releases up to 0.2.0 did.
        """
        super().__init__(text, block_size)
        self.holdout = holdout
        self._seed = abs(seed)
        self.tokens, self._trained, held = _cut(text, holdout)
        self.n_trained = int(self._trained.ends[-1]) + 1
        self.sizes = Sizes(text.size, self.n_trained, text.size - self.n_trained)
        scored = held
        if not is_legacy:
            scored = _never_trained_on(text, holdout)
            self.n_left_out = count_repeated(text, holdout)
        unseen = overlap.removed_from(scored, held, text)
        self.n_overlapping = int((scored.lengths + 1).sum() - (unseen.lengths + 1).sum())
        windows = _windows(unseen, block_size)
        self.held_out = _spread(windows, EVALUATED_CHARACTERS)
        self.final_held_out = _spread(windows, FINAL_EVALUATED_CHARACTERS)

    def training_documents(self, first: int, count: int) -> Documents:
        """Draw windows.

        Each lies in a file that is drawn by its length, and may start anywhere that leaves it whole.
        """
        bits = np.random.PCG64(self._seed).advance(first).random_raw(count)  # NumPy promises never to change these.
        places = (bits >> np.uint64(11)) * 2.0**-53 * self.n_trained
        files = self._trained.select(np.searchsorted(self._trained.starts, places, side="right") - 1)
        share = (places - files.starts) / (files.lengths + 1)
        n_starts = (files.lengths - self.block_size + 1).clip(min=1)
        starts = files.starts + (share * n_starts).astype(np.int64)
        return Documents(self.tokens, starts, np.minimum(starts + self.block_size, files.ends))

    def comparable_tokens(self, first: int, count: int) -> Ints:
        return self.training_documents(first, count).lengths

    @property
    def has_sharp_attention(self) -> bool:
        return True

    @property
    def tokens_per_document(self) -> float:
        return min(self.n_trained / self._trained.size, self.block_size)

    @property
    def held_out_amount(self) -> str:
        return f"{self.final_held_out.lengths.sum():,} held-out characters"

    @property
    def why_none_held_out(self) -> str:
        if self.n_overlapping:
            return ALL_OVERLAP
        if self.n_left_out:
            return "the text repeats itself"
        if self.text.size < MIN_FOR_HOLDOUT:
            return f"fewer than {MIN_FOR_HOLDOUT:,} characters"
        return "too little of each file" if self.holdout else "--holdout is 0"

    @cached_property
    def length_counts(self) -> Ints:
        """Count the lines of each length in the first million characters."""
        return length_counts(self.tokens[: min(CHUNK, self.n_trained)], self.tokenizer.boundary)

    @cached_property
    def counts(self) -> Ints:
        # Without chunks, NumPy would copy all the tokens at twice the width.
        chunks = np.split(self.tokens, range(CHUNK, len(self.tokens), CHUNK))
        counts: Ints = np.sum([np.bincount(chunk, minlength=self.tokenizer.size) for chunk in chunks], axis=0)
        return counts

    @cached_property
    def baselines(self) -> dict[str, float]:
        trained = _spread(_windows(self._trained, self.block_size), BASELINE_CHARACTERS)
        return baselines(trained, self.final_held_out, self.tokenizer.size, self.block_size)

    @cached_property
    def example(self) -> str:
        """Return the start of an early line, in whole words."""
        room = min(EXAMPLE_LENGTHS[-1], self.block_size - 1)
        lines = [line.strip() for line in self.text.documents[0][:20_000].split("\n")]
        line = next((line for line in lines if len(line) >= EXAMPLE_LENGTHS[0]), max(lines, key=len))
        if len(line) <= room:
            return line
        words, _, _ = line[: room + 1].rpartition(" ")
        return words if len(words) > room // 2 else line[:room]

    @cached_property
    def copies(self) -> CopyIndex:
        return CopyIndex(self.tokens[: self.n_trained])

    def summary(self) -> list[str]:
        n_files = len(self.text.documents)
        in_files = f" in {n_files:,} files" if n_files > 1 else ""
        if self.held_out.size:
            held_out = f"the last {self.sizes.held_out:,} held out"
            held_out += ", a share of each" if n_files > 1 else ""
        else:
            held_out = f"none held out ({self.why_none_held_out})"
        left_out = f"{self.n_left_out:,} left out of the evaluation, as they are also trained on"
        return [
            f"{counted(self.text.size, 'character')} of prose{in_files}",
            counted(int(self.counts[self.tokenizer.boundary]), "line"),
            held_out,
            *([left_out] if self.n_left_out else []),
            *self.overlap_facts,
            self.symbols_fact,
        ]


def as_prose(corpus: Corpus) -> ProseCorpus:
    """Narrow a corpus to prose, for a caller that needs what only prose has."""
    assert isinstance(corpus, ProseCorpus), "a list has no running text"
    return corpus


@lru_cache(maxsize=1)
def _cut(text: Text, holdout: int) -> tuple[Ints, Documents, Documents]:
    """Return the tokens, the part of each file to train on, and the part of each that is held out.

    All the trained parts come first in the tokens. The result is cached, so that runs on other seeds share it.
    """
    tokenizer = Tokenizer(text.symbols, is_prose=True)
    sizes = np.array([len(file) for file in text.documents])
    held = np.diff(holdout * sizes.cumsum() // text.size, prepend=0)
    cuts = (sizes - held).clip(min=MIN_TRAINED)
    ends = np.concatenate([cuts, sizes - cuts]).cumsum()
    starts = np.concatenate([[0], ends[:-1]])
    tokens = np.empty(text.size, np.int32)
    for i, file in enumerate(text.documents):
        for part, first in ((i, 0), (len(sizes) + i, cuts[i])):
            room = tokens[starts[part] : ends[part]]
            for at in range(0, len(room), CHUNK):
                chunk = room[at : at + CHUNK]
                chunk[:] = tokenizer.tokens(file[first + at : first + at + len(chunk)])
    parts = Documents(tokens, starts, ends - 1)
    return tokens, parts.select(slice(len(sizes))), parts.select(slice(len(sizes), None))


@lru_cache(maxsize=1)
def _never_trained_on(text: Text, holdout: int) -> Documents:
    tokens, trained, held = _cut(text, holdout)
    return without_repeats(tokens[: trained.ends[-1] + 1], held)


def count_repeated(text: Text, holdout: int) -> int:
    """Count the held-out characters that lie in long passages which are also trained on."""
    _, _, held = _cut(text, holdout)
    new = _never_trained_on(text, holdout)
    return int((held.lengths + 1).sum() - (new.lengths + 1).sum())


def _windows(parts: Documents, size: int) -> Documents:
    """Cut the parts into consecutive windows, so that every token but a part's first is predicted once."""
    counts = -(-parts.lengths.clip(min=0) // size)
    starts = np.repeat(parts.starts, counts) + size * ranges(0, counts)
    return Documents(parts.tokens, starts, np.minimum(starts + size, np.repeat(parts.ends, counts)))


def _spread(windows: Documents, most_tokens: int) -> Documents:
    """Keep all the windows or, if they hold more than `most_tokens`, some at even distances."""
    total = int(windows.lengths.sum())
    if total <= most_tokens:
        return windows
    count = max(1, windows.size * most_tokens // total)
    return windows.select(np.arange(count) * windows.size // count)
