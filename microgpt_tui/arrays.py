"""The kinds of array that the layers hand to each other."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.signedinteger[Any]]
Flags = NDArray[np.bool_]

DTYPES = {32: np.float32, 64: np.float64}  # by precision


class Documents(NamedTuple):
    """Stretches of one stream of tokens. The model reads from a start, and predicts as far as the end."""

    tokens: Ints  # int32
    starts: Ints  # int64 [document] the first token that is read
    ends: Ints  # int64 [document] the last token that is predicted
    # int64 [document] how many of its first predictions do not count in the loss. If it is empty, all count.
    skipped: Ints = np.empty(0, np.int64)

    @classmethod
    def single(cls, tokens: Ints) -> "Documents":
        return cls(tokens, np.array([0]), np.array([len(tokens) - 1]))

    @property
    def size(self) -> int:
        return len(self.starts)

    @property
    def lengths(self) -> Ints:
        """Count the tokens that each document has to predict."""
        return self.ends - self.starts

    def scored_ranges(self, block_size: int) -> tuple[Ints, Ints]:
        """Return the first position of each document that counts in the loss, and how many count from there."""
        first = self.skipped if len(self.skipped) else np.zeros(self.size, np.int64)
        return first, self.lengths.clip(max=block_size) - first

    def select(self, which: Ints | slice) -> "Documents":
        skipped = self.skipped[which] if len(self.skipped) else self.skipped
        return Documents(self.tokens, self.starts[which], self.ends[which], skipped)

    def tokens_of(self, document: int) -> Ints:
        return self.tokens[self.starts[document] : self.ends[document] + 1]


def ranges(starts: Ints | int, lengths: Ints) -> Ints:
    """Return the ranges of these lengths from these starts, joined end to end."""
    offsets = lengths.cumsum() - lengths
    joined: Ints = np.repeat(starts - offsets, lengths) + np.arange(lengths.sum())
    return joined
