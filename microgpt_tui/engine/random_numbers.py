"""Fill a tape's noise. Each number follows from a key and its own index, so no order of work changes it."""

import numpy as np

from ..arrays import Floats, Ints
from .jit import inline, kernel

IS_TRAINING, DRAWS, TRAINING_DRAWS = range(3)  # the rows of `Tape.noise`
# The constants of SplitMix64, by Steele, Lea and Flood.
GAMMA = np.uint64(0x9E3779B97F4A7C15)
FIRST_FACTOR = np.uint64(0xBF58476D1CE4E5B9)
SECOND_FACTOR = np.uint64(0x94D049BB133111EB)
BITS = 24  # of each draw, so that it is the same number in both precisions


@inline
def mixed(key: int, index: int) -> int:
    """Return a new key, or 64 random bits."""
    bits = np.uint64(key) + (np.uint64(index) + np.uint64(1)) * GAMMA
    bits = (bits ^ (bits >> np.uint64(30))) * FIRST_FACTOR
    bits = (bits ^ (bits >> np.uint64(27))) * SECOND_FACTOR
    return np.int64(bits ^ (bits >> np.uint64(31)))  # type: ignore[return-value]


@kernel
def fill(values: Floats, noise: Ints, length: int, key: int, is_training: bool) -> None:
    """Fill the noise of the first `length` positions."""
    for slot in range(noise[IS_TRAINING, 0], noise[IS_TRAINING, length]):
        values[slot] = is_training
    for kind in range(DRAWS, TRAINING_DRAWS + is_training):
        first = noise[kind, 0]
        own_key = mixed(key, kind)
        for i in range(0, noise[kind, length] - first, 2):  # the row has room for one too many
            bits = mixed(own_key, i)
            values[first + i] = (bits & (2**BITS - 1)) / 2**BITS
            values[first + i + 1] = (bits >> 32 & (2**BITS - 1)) / 2**BITS
