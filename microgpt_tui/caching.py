"""Remember results without keeping alive what they were worked out from."""

import functools
import weakref
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar

Owner = TypeVar("Owner")
T = TypeVar("T")
P = ParamSpec("P")

_MISSING = object()


def weak_lru_cache(maxsize: int) -> Callable[[Callable[Concatenate[Owner, P], T]], Callable[Concatenate[Owner, P], T]]:
    """Cache as `functools.lru_cache` does, but drop a result as soon as the call's first argument is freed.

    A result must not refer to that argument. Each step is one operation on a dict, so threads need no lock.
    """

    def decorate(function: Callable[Concatenate[Owner, P], T]) -> Callable[Concatenate[Owner, P], T]:
        results: dict[object, Any] = {}

        @functools.wraps(function)
        def cached(owner: Owner, /, *arguments: P.args, **keywords: P.kwargs) -> T:
            others = arguments, *keywords.items()
            key = weakref.ref(owner, lambda dead: results.pop((dead, others), None)), others
            result: Any = results.pop(key, _MISSING)
            if result is _MISSING:
                result = function(owner, *arguments, **keywords)
            results[key] = result
            if len(results) > maxsize:
                results.pop(list(results)[0], None)  # noqa: RUF015 (another thread may change the dict meanwhile)
            found: T = result
            return found

        return cached

    return decorate
