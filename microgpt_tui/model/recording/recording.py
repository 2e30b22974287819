"""A model at one shape, recorded once: its tape, and the parts that are found in it."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from ...api import Shape
from ...engine.tape import Tape
from ..model import Model
from . import draws
from .contract import is_cross_entropy
from .findings import Finding
from .labels import EMBEDDING_TABLE, Head, find_heads, find_switches, find_vectors
from .layout import WeightLayout
from .mistakes import Mistake
from .recorded_model import RecordedModel
from .repeatability import record_repeatable
from .source_to_tape import RecordedSource, record_source
from .tape_cache import TapeCache
from .unread_names import unread_names
from .unused_matrices import unused_matrices

T = TypeVar("T")
SLOW_FROM_NODES = 400_000
_TAPES = TapeCache()


@dataclass(frozen=True, eq=False)
class Recording:
    model: Model
    shape: Shape
    layout: WeightLayout
    recorded: RecordedSource
    heads: tuple[Head, ...]
    vectors: tuple[str, ...]  # the labels of a token's vectors
    switches: frozenset[str]  # the labels of the parts that can be switched off
    trains_on_cross_entropy: bool

    @property
    def tape(self) -> Tape:
        return self.recorded.tape

    @property
    def printed(self) -> str:
        """The end of what a user's model printed."""
        return self.recorded.printed

    @functools.cached_property
    def findings(self) -> tuple[Finding, ...]:
        """What has no effect in a user's file, by line. The built-in models have nothing of the kind."""
        if self.model.is_built_in:
            return ()
        source = self.model.source
        found = unread_names(source) + unused_matrices(self.tape.graph, self.layout, source)
        return tuple(sorted(found, key=lambda finding: finding.line or 0))

    @property
    def heads_per_layer(self) -> int:
        return sum(head.layer == self.heads[0].layer for head in self.heads)

    @property
    def has_limited_heads(self) -> bool:
        """Tell whether a head cannot see some earlier position, or its own."""
        return not all(head.sight.is_whole for head in self.heads)

    @property
    def has_embeddings(self) -> bool:
        rows, _ = self.layout.sizes.get(EMBEDDING_TABLE, (0, 0))
        return rows == self.shape.vocab_size

    @property
    def is_slow_to_trace(self) -> bool:
        """Tell whether tracing the model's lines takes long enough to hold up the screen."""
        return len(self.tape.graph.group) > SLOW_FROM_NODES


def record_model(model: Model, shape: Shape) -> Recording:
    """Record a model at a shape, or find that recording again.

    A mistake in the model raises `UserError` with its file and line. A user's model may raise `Cancelled`.
    """
    key = model.source, model.is_built_in, model.is_legacy, shape  # the file's name makes no difference
    try:
        recorded = (
            model.recorded if isinstance(model, RecordedModel) else _TAPES.get(key, lambda: _recorded(model, shape))
        )
    except Mistake as mistake:
        raise mistake.in_file(file_name_of(model)) from None
    graph = recorded.tape.graph
    heads = find_heads(graph)
    return Recording(
        model=model,
        shape=shape,
        layout=WeightLayout(recorded.matrices),
        recorded=recorded,
        heads=heads,
        vectors=find_vectors(graph, heads),
        switches=find_switches(graph, heads),
        trains_on_cross_entropy=is_cross_entropy(graph),
    )


def _recorded(model: Model, shape: Shape) -> RecordedSource:
    if model.is_built_in or model.is_legacy:
        return run_source(functools.partial(record_source, model.source, shape, model.is_legacy), model, shape)
    return run_source(functools.partial(record_repeatable, model.source, shape), model, shape)


def run_source(work: Callable[[], T], model: Model, shape: Shape) -> T:
    """Do `work`, which runs the model's source. For a user's model it must pickle, to go to a child process."""
    if model.is_built_in:
        return work()
    from .child_process import run_apart  # slow to import, and seldom needed

    return run_apart(work if model.is_legacy else functools.partial(draws.as_noise, work), shape)


def file_name_of(model: Model) -> str:
    return "gpt.py" if model.is_original else model.name
