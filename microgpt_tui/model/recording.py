"""A model at one shape, recorded once: its tape, and the parts that are found in it."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from ..api import Shape
from ..engine.tape import Tape
from .contract import is_cross_entropy
from .labels import EMBEDDING_TABLE, Head, find_heads, find_switches, find_vectors
from .layout import WeightLayout
from .mistakes import Mistake
from .model import Model
from .tracing import Traced, trace

T = TypeVar("T")
SLOW_FROM_NODES = 400_000


@dataclass(frozen=True, eq=False)
class Recording:
    model: Model
    shape: Shape
    layout: WeightLayout
    tape: Tape
    heads: tuple[Head, ...]
    vectors: tuple[str, ...]  # the labels of a token's vectors
    switches: frozenset[str]  # the labels of the parts that can be switched off
    trains_on_cross_entropy: bool
    printed: str  # the end of what a user's model printed

    @property
    def heads_per_layer(self) -> int:
        return sum(head.layer == self.heads[0].layer for head in self.heads)

    @property
    def has_embeddings(self) -> bool:
        rows, _ = self.layout.sizes.get(EMBEDDING_TABLE, (0, 0))
        return rows == self.shape.vocab_size

    @property
    def is_slow_to_trace(self) -> bool:
        """Whether following its lines takes long enough to hold up the screen."""
        return len(self.tape.graph.group) > SLOW_FROM_NODES


@dataclass(frozen=True)
class _Job:
    source: str
    is_built_in: bool
    shape: Shape
    model: Model = field(compare=False)  # the same source gives the same tape, whatever its file is called
    is_cancelled: Callable[[], bool] = field(compare=False)


def record_model(model: Model, shape: Shape, is_cancelled: Callable[[], bool] = lambda: False) -> Recording:
    """A mistake in the model raises `UserError` with its file and line. A user's model may raise `Cancelled`."""
    try:
        matrices, tape, printed = _traced(_Job(model.source, model.is_built_in, shape, model, is_cancelled))
    except Mistake as mistake:
        raise mistake.in_file(file_name_of(model)) from None
    heads = find_heads(tape.graph)
    return Recording(
        model=model,
        shape=shape,
        layout=WeightLayout(matrices),
        tape=tape,
        heads=heads,
        vectors=find_vectors(tape.graph, heads),
        switches=find_switches(tape.graph, heads),
        trains_on_cross_entropy=is_cross_entropy(tape.graph),
        printed=printed,
    )


@functools.lru_cache(maxsize=8)
def _traced(job: _Job) -> Traced:
    return run_source(functools.partial(trace, job.source, job.shape), job.model, job.shape, job.is_cancelled)


def run_source(
    work: Callable[[], T], model: Model, shape: Shape, is_cancelled: Callable[[], bool] = lambda: False
) -> T:
    """`work` runs the model's source. For a user's model it must pickle, since it runs in a process of its own."""
    if model.is_built_in:
        return work()
    from .tracer_process import run_apart  # slow to import, and seldom needed

    return run_apart(work, shape, is_cancelled)


def file_name_of(model: Model) -> str:
    return "gpt.py" if model.is_original else model.name
