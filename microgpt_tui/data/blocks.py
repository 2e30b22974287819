"""Hash short blocks of tokens, and find them again in a large text."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ..arrays import Ints

BLOCK = 16
FACTORS = np.random.PCG64(0).random_raw(BLOCK).astype(np.int64) | 1
CHUNK = 1 << 14  # This many blocks are hashed at once.
PLACE_BITS = 23  # These are enough to number the blocks of the largest text.
PLACE_MASK = (1 << PLACE_BITS) - 1


def block_hashes(tokens: Ints) -> Ints:
    """Hash the blocks that follow each other from the first token."""
    blocks = tokens[: len(tokens) // BLOCK * BLOCK].reshape(-1, BLOCK)
    # Without chunks, NumPy would copy all the tokens at twice the width.
    chunks = np.split(blocks, range(CHUNK, len(blocks), CHUNK))
    return np.concatenate([chunk @ FACTORS for chunk in chunks])


def window_hashes(tokens: Ints, size: int = BLOCK) -> Ints:
    """Hash the block that starts at each token."""
    if len(tokens) < size:
        return np.empty(0, np.int64)
    hashes: Ints = sliding_window_view(tokens.astype(np.int64, copy=False), size) @ FACTORS[:size]
    return hashes


class HashIndex:
    """Hashes in sorted order, each with its place in the array that they came from.

    The place replaces the low bits of its hash, because sorting plain numbers is several times quicker than `argsort`.
    Two hashes may therefore match by chance, once in two trillion pairs.
    """

    def __init__(self, hashes: Ints) -> None:
        self._keys = hashes & ~PLACE_MASK
        self._keys |= np.arange(len(hashes))
        self._keys.sort()

    def places(self, ranks: Ints) -> Ints:
        """Return where the hashes with these ranks in the sorted order came from."""
        return self._keys[ranks] & PLACE_MASK

    def ranks(self, hashes: Ints) -> tuple[Ints, Ints]:
        """Return the first rank of each hash, and how often it occurs."""
        firsts = np.searchsorted(self._keys, hashes & ~PLACE_MASK)
        return firsts, np.searchsorted(self._keys, hashes | PLACE_MASK, side="right") - firsts

    def find(self, hashes: Ints) -> tuple[Ints, Ints]:
        """Return the places in `hashes` of those that occur here, and the first rank of each."""
        wanted = HashIndex(hashes)._keys  # A search in sorted order stays within the CPU's cache.
        ranks = np.searchsorted(self._keys, wanted & ~PLACE_MASK)
        is_found = self._have_hashes_of(ranks, wanted)
        return wanted[is_found] & PLACE_MASK, ranks[is_found]

    def recur_within(self, ranks: Ints, distance: int) -> NDArray[np.bool_]:
        """Tell for each rank whether the same hash comes again within so many places."""
        keys = self._keys[ranks]
        following = self._keys.take(ranks + 1, mode="clip")
        return self._have_hashes_of(ranks + 1, keys) & (following - keys <= distance)

    def _have_hashes_of(self, ranks: Ints, keys: Ints) -> NDArray[np.bool_]:
        is_same = ranks < len(self._keys)
        is_same[is_same] = (self._keys[ranks[is_same]] ^ keys[is_same]) >> PLACE_BITS == 0
        return is_same
