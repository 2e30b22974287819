"""How a text that is longer than the context is read.

When the context is full, its newer half is read again from position 0. Sliding it by one token each time would read
all of it again for every token.
"""


def window_start(position: int, block_size: int) -> int:
    """Return the index of the first token in the context, while the token at `position` is read."""
    if position < block_size:
        return 0
    stride = block_size - block_size // 2
    return ((position - block_size) // stride + 1) * stride
