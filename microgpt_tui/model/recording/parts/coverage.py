"""Tell from a model's labels and sizes alone that there is nothing left to find, as in gpt.py."""

from ....engine.graph import Graph
from ....engine.recorder import Sizes
from ..labels import ATTENTION, EMBEDDING, HEAD_OUTPUT, LOGITS, MLP_OUTPUT
from .roles import ATTENTION_OUTPUT, HIDDEN, KEYS, QUERIES, VALUES

# Each of these labels accounts for one matrix.
ATTENTION_VECTORS = (QUERIES, KEYS, VALUES, ATTENTION_OUTPUT)
MLP_VECTORS = (HIDDEN, MLP_OUTPUT)
MOST_TOKEN_TABLES = 2
MOST_POSITION_TABLES = 1


def is_fully_labelled(graph: Graph, vocab_size: int, sizes: Sizes) -> bool:
    """Tell whether each labelled block has all its labels, and no matrices are left for another block."""

    def owners(suffix: str) -> set[str]:
        return {label.removesuffix(suffix) for label in graph.names if label.endswith(suffix)}

    def width(suffix: str) -> int:
        return sum(len(graph.names[owner + suffix].get(graph.n_positions - 1, ())) for owner in owners(suffix))

    for kind in (ATTENTION_VECTORS, MLP_VECTORS, (ATTENTION, HEAD_OUTPUT)):
        if any(owners(suffix) != owners(kind[0]) for suffix in kind):
            return False
    has_all_heads = width(HEAD_OUTPUT) == width(VALUES)
    heights = [rows for rows, columns in sizes.values() if rows > 1 and columns > 1]
    n_tables = min(heights.count(vocab_size), MOST_TOKEN_TABLES) + MOST_POSITION_TABLES
    n_labelled = sum(len(owners(suffix)) for suffix in ATTENTION_VECTORS + MLP_VECTORS)
    return {EMBEDDING, LOGITS} <= graph.names.keys() and has_all_heads and len(heights) <= n_tables + n_labelled
