"""Find the long stretches of a passage that also stand in a large text."""

import numpy as np
from numpy.typing import NDArray

from ..arrays import Ints, ranges
from .blocks import BLOCK, HashIndex, block_hashes, window_hashes

LONG = 2 * BLOCK  # A stretch of this length holds a whole block of the text, wherever it starts.
MAX_PLACES = 200  # This many places are tried for one block. Only such blocks as indentation occur more often.


class CopyIndex:
    """An index of a text's blocks, sorted by their hashes."""

    def __init__(self, tokens: Ints) -> None:
        self._tokens = tokens
        self._blocks = HashIndex(block_hashes(tokens))

    def are_copied(self, passage: Ints) -> NDArray[np.bool_]:
        """Tell for each token whether it lies in a stretch of at least `LONG` that the text has too.

        A run of one token, such as indentation or a rule of dashes, counts as two at most.
        """
        is_copied = np.zeros(len(passage), bool)
        if len(passage) < LONG:
            return is_copied
        starts, ends = self._shared_stretches(passage)
        counts = np.ones(len(passage), bool)
        counts[2:] = (passage[2:] != passage[1:-1]) | (passage[2:] != passage[:-2])
        counted_before = np.concatenate([[0], counts.cumsum()])
        lengths = 2 + counted_before[ends] - counted_before[np.minimum(starts + 2, ends)]
        for start, end in set(zip(starts[lengths >= LONG].tolist(), ends[lengths >= LONG].tolist())):
            is_copied[start:end] = True
        return is_copied

    def _shared_stretches(self, passage: Ints) -> tuple[Ints, Ints]:
        """Return the starts and ends in the passage of the stretches that hold a whole block of the text."""
        in_passage, in_text = self._matching_blocks(passage)
        offsets = np.arange(-BLOCK, 2 * BLOCK)
        ours = in_passage[:, None] + offsets
        theirs = in_text[:, None] + offsets
        agrees = passage.take(ours, mode="clip") == self._tokens.take(theirs, mode="clip")
        agrees &= (ours >= 0) & (ours < len(passage)) & (theirs >= 0) & (theirs < len(self._tokens))
        starts = in_passage - np.logical_and.accumulate(agrees[:, BLOCK - 1 :: -1], axis=1).sum(axis=1)
        ends = in_passage + np.logical_and.accumulate(agrees[:, BLOCK:], axis=1).sum(axis=1)
        # Pieces that touch, at the same shift against the text, are one stretch.
        shifts = in_text - in_passage
        order = np.lexsort((in_passage, shifts))
        starts, ends, shifts = starts[order], ends[order], shifts[order]
        is_first = np.ones(len(order), bool)
        is_first[1:] = (shifts[1:] != shifts[:-1]) | (starts[1:] > ends[:-1])
        return starts[is_first], ends[np.roll(is_first, -1)]

    def _matching_blocks(self, passage: Ints) -> tuple[Ints, Ints]:
        """Return where each pair of blocks with one hash starts: in the passage, and in the text."""
        firsts, counts = self._blocks.ranks(window_hashes(passage))
        counts = counts.clip(max=MAX_PLACES)
        in_passage = np.repeat(np.arange(len(firsts)), counts)
        return in_passage, self._blocks.places(ranges(firsts, counts)) * BLOCK
