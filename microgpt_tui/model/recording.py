"""A model at one shape, recorded once: its tape, and the parts that are found in it."""

import functools
from dataclasses import dataclass

from ..engine.graph import record
from ..engine.lowering import lower
from ..engine.tape import Tape
from .labels import Head, find_heads, find_vectors
from .layout import WeightLayout
from .model import Model
from .shape import Shape


@dataclass(frozen=True, eq=False)
class Recording:
    model: Model
    shape: Shape
    layout: WeightLayout
    tape: Tape
    heads: tuple[Head, ...]
    vectors: tuple[str, ...]  # the labels of a token's vectors

    @property
    def heads_per_layer(self) -> int:
        return sum(head.layer == self.heads[0].layer for head in self.heads)


@functools.lru_cache(maxsize=8)
def record_model(model: Model, shape: Shape) -> Recording:
    layout = WeightLayout(model.matrices(shape))
    graph = record(lambda w, tokens: model.losses(w, shape, tokens), layout.sizes, shape.block_size + 1)
    heads = find_heads(graph)
    return Recording(model, shape, layout, lower(graph), heads, find_vectors(graph, heads))
