"""A model's tape for a shape, recorded once."""

import functools

from ..engine.graph import record
from ..engine.lowering import lower
from ..engine.tape import Tape
from .model import Model
from .shape import Shape


@functools.lru_cache(maxsize=8)
def tape_for(model: Model, shape: Shape) -> Tape:
    graph = record(lambda w, tokens: model.losses(w, shape, tokens), model.matrices(shape), shape.block_size + 1)
    return lower(graph)
