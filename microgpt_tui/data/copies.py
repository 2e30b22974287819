"""Find the long stretches of a passage that also stand in a large text."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ..arrays import Ints, ranges

BLOCK = 16
LONG = 2 * BLOCK  # a stretch of this length holds a whole block of the text, wherever it starts
MAX_PLACES = 200  # that are tried for one block. Only such blocks as indentation stand in more
FACTORS = np.random.PCG64(0).random_raw(BLOCK).astype(np.int64) | 1
CHUNK = 1 << 16  # blocks


class CopyIndex:
    """The text's blocks, sorted by their hashes."""

    def __init__(self, tokens: Ints) -> None:
        self._tokens = tokens
        blocks = tokens[: len(tokens) // BLOCK * BLOCK].reshape(-1, BLOCK)
        hashes = np.concatenate([chunk @ FACTORS for chunk in np.split(blocks, range(CHUNK, len(blocks), CHUNK))])
        self._order = np.argsort(hashes)
        self._hashes = hashes[self._order]

    def are_copied(self, passage: Ints) -> NDArray[np.bool_]:
        """[token] whether it lies in a stretch of at least `LONG` that the text has too."""
        is_copied = np.zeros(len(passage), bool)
        if len(passage) < LONG:
            return is_copied
        in_passage, in_text = self._matching_blocks(passage)
        offsets = np.arange(-BLOCK, 2 * BLOCK)
        ours = in_passage[:, None] + offsets
        theirs = in_text[:, None] + offsets
        agrees = passage.take(ours, mode="clip") == self._tokens.take(theirs, mode="clip")
        agrees &= (ours >= 0) & (ours < len(passage)) & (theirs >= 0) & (theirs < len(self._tokens))
        before = np.logical_and.accumulate(agrees[:, BLOCK - 1 :: -1], axis=1)[:, ::-1]
        onwards = np.logical_and.accumulate(agrees[:, BLOCK:], axis=1)
        in_stretch = np.hstack([before, onwards])
        is_long = in_stretch.sum(axis=1) >= LONG
        is_copied[ours[is_long][in_stretch[is_long]]] = True
        return is_copied

    def _matching_blocks(self, passage: Ints) -> tuple[Ints, Ints]:
        """Where each pair of blocks with one hash starts: in the passage, and in the text."""
        hashes = sliding_window_view(passage, BLOCK) @ FACTORS
        firsts = np.searchsorted(self._hashes, hashes, side="left")
        counts = (np.searchsorted(self._hashes, hashes, side="right") - firsts).clip(max=MAX_PLACES)
        in_passage = np.repeat(np.arange(len(hashes)), counts)
        return in_passage, self._order[ranges(firsts, counts)] * BLOCK
