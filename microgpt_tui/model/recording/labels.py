"""The labels that a model gives to its vectors with `named`, and the heads and layers that they reveal."""

import re
from typing import NamedTuple

from ...caching import weak_lru_cache
from ...engine.graph import OUTPUT, Graph
from .sight import Sight, find_sights

LOGITS = "logits"
ATTENTION = ".attention"  # after a head's label: its shares, one for each position that it sees
HEAD_OUTPUT = ".out"  # after a head's label: what switching it off sets to zero
MLP_OUTPUT = ".mlp_out"  # after a layer's label: what switching its MLP off sets to zero
EMBEDDING = "embedding"  # what the residual stream starts as
EMBEDDING_TABLE = "wte"
TOKEN_TABLES = (EMBEDDING_TABLE, "lm_head")  # matrices with a row for each token
NO_HEADS = "This model has no attention to show: none is labelled, and none was found where a transformer has it."
NO_EMBEDDINGS = (
    f"This model has no letter embeddings to show: it has no matrix {EMBEDDING_TABLE} with a row for each token."
)
USUAL_HEAD = re.compile(r"layer(\d+)\.head(\d+)")


class Head(NamedTuple):
    name: str  # as the screen calls it
    label: str  # such as layer0.head1
    sight: Sight

    @property
    def layer(self) -> str:
        return layer_of(self.label)

    @property
    def attention(self) -> str:
        return self.label + ATTENTION

    @property
    def output(self) -> str:
        return self.label + HEAD_OUTPUT


PartsOff = frozenset[str]
"""The labels of the vectors that are set to zero."""


def layer_of(label: str) -> str:
    """Return the layer that a label belongs to, or "" if it belongs to none, as the logits' does."""
    return label.rpartition(".")[0]


@weak_lru_cache(maxsize=4)
def find_heads(graph: Graph) -> tuple[Head, ...]:
    """Find the heads of attention, in the order in which they are computed."""
    sights = find_sights(graph, [label for label in graph.names if label.endswith(ATTENTION)])
    labels = [label.removesuffix(ATTENTION) for label in sights]
    n_layers = len({layer_of(label) for label in labels})
    return tuple(Head(_head_name(label, n_layers), label, sights[label + ATTENTION]) for label in labels)


def find_switches(graph: Graph, heads: tuple[Head, ...]) -> frozenset[str]:
    """Find the outputs of the heads and MLPs that can be switched off."""
    outputs = [head.output for head in heads] + [label for label in graph.names if label.endswith(MLP_OUTPUT)]
    return frozenset(label for label in outputs if _can_zero(graph, label))


def _can_zero(graph: Graph, label: str) -> bool:
    """Tell whether a label has only computed values. Zeroing a weight or a constant would last."""
    return label in graph.names and set(graph.group[graph.named_nodes(label)].tolist()) <= graph.rule_of.keys()


def find_vectors(graph: Graph, heads: tuple[Head, ...]) -> tuple[str, ...]:
    """Find the labels of a token's vectors, in the order of their work and without those of single heads."""
    within_heads = tuple(f"{head.label}." for head in heads)
    return tuple(label for label in graph.names if label != OUTPUT and not label.startswith(within_heads))


def _head_name(label: str, n_layers: int) -> str:
    """Name a head for the screen. Heads count from 1, and a layer keeps the number that its weights have."""
    usual = USUAL_HEAD.fullmatch(label)
    if not usual:
        return label
    layer, index = usual.groups()
    number = int(index) + 1
    return f"head {number}" if n_layers == 1 else f"L{layer} H{number}"
