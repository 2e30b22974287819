"""A call of one of the script's functions, kept so that it can be made again."""

import functools
import gc
import inspect
import types
from collections.abc import Callable
from typing import Any

from .variables import copied


class Call:
    def __init__(self, frame: types.FrameType) -> None:
        """Keep the arguments of a frame that has just begun."""
        self.code = frame.f_code
        self._scope = frame.f_globals
        self.arguments = {name: copied(frame.f_locals[name]) for name in parameters_of(self.code)}

    @functools.cached_property
    def function(self) -> Callable[..., Any]:
        """Find the function, which a frame does not refer to."""
        known = self._scope.get(self.code.co_name)
        if isinstance(known, types.FunctionType) and known.__code__ is self.code:
            return known
        return next(each for each in gc.get_referrers(self.code) if isinstance(each, types.FunctionType))


def parameters_of(code: types.CodeType) -> tuple[str, ...]:
    return code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]


def is_plain_function(code: types.CodeType) -> bool:
    """Tell a function from a comprehension, a generator, or the body of a class or module."""
    is_function = code.co_flags & inspect.CO_OPTIMIZED and not code.co_flags & inspect.CO_GENERATOR
    return bool(is_function) and not code.co_name.startswith("<")
