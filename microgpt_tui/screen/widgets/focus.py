"""What a tour's caption speaks of. On stage, the rest is left out."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

from ..core.context import ViewContext
from ..core.state import State

T = TypeVar("T")


@dataclass(frozen=True)
class Focus(State):
    facts: frozenset[str] = frozenset()  # the names that it quotes


def in_focus(context: ViewContext, by_fact: Mapping[str, T]) -> dict[str, T]:
    """Those that it quotes; all, if it quotes none or this is no stage."""
    quoted = {name: item for name, item in by_fact.items() if name in context.state(Focus).facts}
    return quoted or dict(by_fact)
