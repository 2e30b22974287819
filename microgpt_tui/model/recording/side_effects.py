"""Both sides of a choice are recorded, so neither may change anything but its own result."""

import collections
import contextlib
import operator
import types
from collections.abc import Callable
from typing import Any

from ...engine.graph import RecordingError
from ...engine.recorder import Row, Symbol

HAS_EFFECT = (
    "one side of this choice changes a list, a dict or a variable, which would then happen whichever side is taken; "
    "do that before the choice, and choose only between the results"
)


def refused(side: Callable[[], Any]) -> Any:
    """Return what a lambda of the model gives, and raise if it changes anything that it can reach."""
    before = _reachable(side)
    result = side()
    after = _reachable(side)
    if len(before) != len(after) or any(map(operator.is_not, before, after)):
        raise RecordingError(HAS_EFFECT)
    return result


def _reachable(side: Any) -> list[object]:
    """List what a function can reach through its closure and its file's variables, in a fixed order."""
    found = [side, *(thing for name, thing in side.__globals__.items() if not name.startswith("__"))]
    seen = set()
    for thing in found:
        if type(thing) not in (Symbol, Row) and id(thing) not in seen:
            seen.add(id(thing))
            found += _contents(thing, side.__module__)
    return found


def _contents(thing: Any, module: str) -> list[object]:
    if isinstance(thing, dict):
        return list(thing.values())
    if isinstance(thing, list | tuple | set | collections.deque):
        return list(thing)
    if getattr(thing, "__module__", None) != module:
        return []
    contents = list(getattr(thing, "__dict__", {}).values())
    if isinstance(thing, types.FunctionType):
        for cell in thing.__closure__ or ():
            with contextlib.suppress(ValueError):  # the variable has no value yet
                contents.append(cell.cell_contents)
    return contents
