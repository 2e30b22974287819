"""The state of what the user looks at. Each view defines its own frozen part, and none of it touches the run."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Self, TypeVar, cast

T = TypeVar("T")


class State:
    """One part of what the user has chosen. A subclass is a frozen dataclass whose fields all have defaults."""

    def for_other_data(self) -> Self:
        """Return what still means the same once the data or the shape has changed. By default, nothing does."""
        return type(self)()

    def for_edited_model(self) -> Self:
        """Return what still means the same once only the model has changed. By default, all does."""
        return self


S = TypeVar("S", bound=State)


class States:
    """An immutable collection with one state of each kind."""

    def __init__(self, states: Iterable[State] = ()) -> None:
        self._by_kind = {type(state): state for state in states}

    def get(self, kind: type[S]) -> S:
        return cast(S, self._by_kind.get(kind) or kind())

    def with_state(self, state: State) -> States:
        return States([*self._by_kind.values(), state])

    def for_other_data(self) -> States:
        return States(state.for_other_data() for state in self._by_kind.values())

    def for_edited_model(self) -> States:
        return States(state.for_edited_model() for state in self._by_kind.values())


def following(value: T, cycle: Sequence[T]) -> T:
    """Return the item after `value` in `cycle`, or the first item after the last."""
    if value not in cycle:
        return cycle[0]
    return cycle[(cycle.index(value) + 1) % len(cycle)]
