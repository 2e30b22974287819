"""A cache of results that does not keep alive what they were worked out from."""

import functools
import weakref
from collections.abc import Callable
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

Owner = TypeVar("Owner")
T = TypeVar("T")
P = ParamSpec("P")

_MISSING = object()


class CachedFunction(Generic[Owner, P, T]):
    """A function with its latest results. Each step is one operation on a dict, so threads need no lock."""

    def __init__(self, function: Callable[Concatenate[Owner, P], T], maxsize: int) -> None:
        functools.update_wrapper(self, function)
        self._function = function
        self._maxsize = maxsize
        self._results: dict[object, Any] = {}

    def __call__(self, owner: Owner, /, *arguments: P.args, **keywords: P.kwargs) -> T:
        results = self._results
        others = arguments, *keywords.items()
        key = weakref.ref(owner, lambda dead: results.pop((dead, others), None)), others
        result: Any = results.pop(key, _MISSING)
        if result is _MISSING:
            result = self._function(owner, *arguments, **keywords)
        results[key] = result
        if len(results) > self._maxsize:
            for oldest in list(results)[:1]:  # Another thread may change or empty the dict meanwhile.
                results.pop(oldest, None)
        found: T = result
        return found

    def cache_clear(self) -> None:
        self._results.clear()


def weak_lru_cache(maxsize: int) -> Callable[[Callable[Concatenate[Owner, P], T]], CachedFunction[Owner, P, T]]:
    """Cache as `functools.lru_cache` does, but drop a result as soon as the call's first argument is freed.

    A result must not refer to that argument.
    """
    return lambda function: CachedFunction(function, maxsize)
