"""The sizes that set one model apart from another."""

from typing import NamedTuple

MAX_RECORDING_BYTES = 2e9
BYTES_PER_NODE = 190


class Shape(NamedTuple):
    vocab_size: int
    n_layer: int = 1
    n_embd: int = 16
    n_head: int = 4
    block_size: int = 16

    @property
    def recording_bytes(self) -> int:
        """Estimate the peak memory that recording the original model takes, before any is taken."""
        vocab, layers, width, heads, block = self
        weights = width * (2 * vocab + block + 12 * layers * width)
        pairs = layers * block * (block + 1) // 2  # A pair is a token and one that it looks at.
        nodes = weights + block * (vocab + 4 * width + 20 * layers * width) + 5 * heads * pairs
        return BYTES_PER_NODE * nodes + 24 * width * pairs
