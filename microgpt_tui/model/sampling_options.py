"""How the next token is chosen."""

from typing import NamedTuple


class SamplingOptions(NamedTuple):
    temperature: float  # 0 is greedy
    top_k: int = 0  # 0 keeps every token
    top_p: float = 1.0
