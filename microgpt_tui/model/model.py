"""A model as a value: its source, and the two functions that define it."""

import functools
import hashlib
import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from ..engine.graph import Weights
from ..engine.value import Value, Vector
from . import gpt
from .shape import Shape


@dataclass(frozen=True)
class Model:
    source: str
    matrices: Callable[[Shape], Mapping[str, tuple[int, int]]] = field(compare=False)
    losses: Callable[[Weights, Shape, Vector], Iterable[Value]] = field(compare=False)

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.source.encode()).hexdigest()


@functools.cache
def built_in() -> Model:
    return Model(inspect.getsource(gpt), gpt.matrices, gpt.losses)
