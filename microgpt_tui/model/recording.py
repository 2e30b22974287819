"""A model at one shape, recorded once: its tape, and the parts that are found in it."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field

from ..api import Shape
from ..engine.tape import Tape
from .contract import is_cross_entropy
from .labels import EMBEDDINGS, Head, find_heads, find_vectors
from .layout import WeightLayout
from .mistakes import Mistake
from .model import Model
from .tracing import Traced, trace


@dataclass(frozen=True, eq=False)
class Recording:
    model: Model
    shape: Shape
    layout: WeightLayout
    tape: Tape
    heads: tuple[Head, ...]
    vectors: tuple[str, ...]  # the labels of a token's vectors
    trains_on_cross_entropy: bool
    printed: str  # the end of what a user's model printed

    @property
    def heads_per_layer(self) -> int:
        return sum(head.layer == self.heads[0].layer for head in self.heads)

    @property
    def has_embeddings(self) -> bool:
        rows, _ = self.layout.sizes.get(EMBEDDINGS, (0, 0))
        return rows == self.shape.vocab_size


@dataclass(frozen=True)
class _Job:
    source: str
    is_built_in: bool
    shape: Shape
    is_cancelled: Callable[[], bool] = field(compare=False)


def record_model(model: Model, shape: Shape, is_cancelled: Callable[[], bool] = lambda: False) -> Recording:
    """A mistake in the model raises `UserError` with its file and line. A user's model may raise `Cancelled`."""
    try:
        matrices, tape, printed = _traced(_Job(model.source, model.is_built_in, shape, is_cancelled))
    except Mistake as mistake:
        raise mistake.in_file("gpt.py" if model.is_original else model.name) from None
    heads = find_heads(tape.graph)
    return Recording(
        model=model,
        shape=shape,
        layout=WeightLayout(matrices),
        tape=tape,
        heads=heads,
        vectors=find_vectors(tape.graph, heads),
        trains_on_cross_entropy=is_cross_entropy(tape.graph),
        printed=printed,
    )


@functools.lru_cache(maxsize=8)
def _traced(job: _Job) -> Traced:
    if job.is_built_in:
        return trace(job.source, job.shape)
    from .tracer_process import trace_apart  # slow to import, and seldom needed

    return trace_apart(job.source, job.shape, job.is_cancelled)
