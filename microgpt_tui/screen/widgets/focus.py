"""The facts that a tour's caption quotes, so that a slide can leave out the rest."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

from ..core.context import ViewContext
from ..core.state import State

T = TypeVar("T")


@dataclass(frozen=True)
class Focus(State):
    facts: frozenset[str] = frozenset()  # the names that the caption quotes


def in_focus(context: ViewContext, by_fact: Mapping[str, T]) -> dict[str, T]:
    """Return the items whose facts the caption quotes, or all of them if it quotes none."""
    quoted = {name: item for name, item in by_fact.items() if name in context.state(Focus).facts}
    return quoted or dict(by_fact)
