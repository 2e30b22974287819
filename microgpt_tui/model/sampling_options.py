"""How the next token is chosen, and which heads take part."""

from typing import NamedTuple

Head = tuple[int, int]  # layer, head
HeadsOff = frozenset[Head]


class SamplingOptions(NamedTuple):
    temperature: float  # 0 is greedy
    top_k: int = 0  # 0 keeps every token
    top_p: float = 1.0
