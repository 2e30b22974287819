"""Find a script's weights and documents among its variables, whatever they are called."""

from collections import deque
from collections.abc import Iterator
from types import FrameType
from typing import Any

from ..engine.value import Value

MAX_DEPTH = 5
MAX_ITEMS = 256  # of a list or dict that may hold other containers


def is_value(thing: object) -> bool:
    """Tell whether this is a scalar of the script's own autograd."""
    return (
        not isinstance(thing, type | Value)
        and isinstance(getattr(thing, "data", None), int | float)
        and hasattr(thing, "grad")
    )


def is_vector(thing: Any) -> bool:
    return isinstance(thing, list | tuple) and len(thing) > 0 and is_value(thing[0]) and is_value(thing[-1])


def values_in(thing: Any) -> list[Any]:
    """List the scalars of a scalar, a vector or a matrix. Anything else has none."""
    if is_value(thing):
        return [thing]
    if is_vector(thing):
        return list(thing)
    if isinstance(thing, list | tuple) and thing and all(map(is_vector, thing)):
        return [value for row in thing for value in row]
    return []


def weights_of(frame: FrameType) -> dict[str, list[Any]]:
    """Name the weights that a call can reach as it begins, by matrix."""
    return {name: [value for row in rows for value in row] for name, rows in matrices_of(frame).items()}


def matrices_of(frame: FrameType) -> dict[str, list[list[Any]]]:
    """Name the same weights, as rows. A vector is one row."""
    found = [(name, thing, is_held) for name, thing, is_held in _variables(frame) if values_in(thing)]
    # A matrix also goes by the names of loop variables, and its weights also stand in one long list.
    found.sort(key=lambda each: (not each[2], is_vector(each[1])))
    matrices: dict[str, list[list[Any]]] = {}
    named: set[int] = set()
    for name, thing, _ in found:
        if new := [value for value in values_in(thing) if id(value) not in named]:
            is_whole = not is_value(thing) and not is_vector(thing) and len(new) == len(thing) * len(thing[0])
            matrices[name + "'" * (name in matrices)] = [list(row) for row in thing] if is_whole else [new]
            named.update(map(id, new))
    return matrices


def variables_of(frame: FrameType) -> list[tuple[str, Any]]:
    """List by name the variables of the script's running functions, and what those hold."""
    return [(name, thing) for name, thing, _ in _variables(frame)]


def document_lists(frame: FrameType) -> list[list[Any]]:
    """List the lists that may hold a script's documents, as texts or as lists of tokens."""

    def is_document(thing: Any) -> bool:
        is_tokens = isinstance(thing, list) and len(thing) > 1 and type(thing[0]) is int
        return is_tokens or (isinstance(thing, str) and len(thing) > 1)

    lists = [thing for _, thing, _ in _variables(frame) if type(thing) is list and len(thing) > 1]
    return [each for each in lists if 2 * sum(map(is_document, each[:100])) > len(each[:100])]


def copied(thing: Any) -> Any:
    """Copy the lists and dicts of an argument, such as an empty cache of keys, but share the scalars in them."""
    if isinstance(thing, dict):
        copy = thing.copy()
        copy.update({key: copied(item) for key, item in thing.items()})
        return copy
    if type(thing) in (list, tuple):
        return type(thing)(map(copied, thing))
    return thing


def _variables(frame: FrameType) -> Iterator[tuple[str, Any, bool]]:
    """Yield the variables of the script's running functions, and what those hold, with whether they are so held."""
    waiting: deque[tuple[str, Any, int]] = deque()
    scope = frame.f_globals
    caller: FrameType | None = frame
    while caller:
        if caller.f_globals is scope or caller.f_globals.get("__name__") == "__main__":
            waiting += [(name, thing, 0) for name, thing in caller.f_locals.items() if not name.startswith("__")]
        caller = caller.f_back
    waiting += [(name, thing, 0) for name, thing in scope.items() if not name.startswith("__")]
    seen = set()
    while waiting:
        name, thing, depth = waiting.popleft()
        yield name, thing, depth > 0
        if id(thing) not in seen and depth < MAX_DEPTH and not values_in(thing):
            seen.add(id(thing))
            prefix = f"{name}." if depth or not isinstance(thing, dict) else ""
            waiting += [(f"{prefix}{key}", item, depth + 1) for key, item in _items(thing, scope)]


def _items(thing: Any, scope: dict[str, Any]) -> list[tuple[object, Any]]:
    if isinstance(thing, dict):
        return list(thing.items())[: MAX_ITEMS**2]
    if isinstance(thing, list | tuple):
        return list(enumerate(thing)) if len(thing) <= MAX_ITEMS else []
    is_own_object = type(thing).__module__ in ("__main__", scope.get("__name__"))
    return list(getattr(thing, "__dict__", {}).items()) if is_own_object else []
