"""The model's tape for a shape, recorded once."""

import functools

from ..engine.graph import record
from ..engine.lowering import lower
from ..engine.tape import Tape
from . import gpt
from .shape import Shape


@functools.lru_cache(maxsize=8)
def tape_for(shape: Shape) -> Tape:
    return lower(record(lambda w, tokens: gpt.losses(w, shape, tokens), gpt.matrices(shape), shape.block_size + 1))
