"""The sizes that set one model apart from another."""

from typing import NamedTuple


class Shape(NamedTuple):
    vocab_size: int
    n_layer: int = 1
    n_embd: int = 16
    n_head: int = 4
    block_size: int = 16

    def head_name(self, index: int) -> str:
        """Of a head counted from 0 through all layers. A layer has the number in its weights' names: L0 is layer0."""
        layer, head = divmod(index, self.n_head)
        if self.n_layer == 1:
            return f"head {head + 1}"
        return f"L{layer} H{head + 1}"

    @property
    def recording_bytes(self) -> int:
        """About how much memory recording the graph takes at its peak, known before any is taken."""
        vocab, layers, width, heads, block = self
        weights = width * (2 * vocab + block + 12 * layers * width)
        pairs = layers * block * (block + 1) // 2  # a token, and one that it looks at
        nodes = weights + block * (vocab + 4 * width + 20 * layers * width) + 5 * heads * pairs
        return 190 * nodes + 24 * width * pairs
