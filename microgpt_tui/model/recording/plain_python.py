"""What Python's own forms and functions do in a model's file when they meet a `Value`."""

import builtins
import functools
import math
import sys
import types
from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from typing import Any

import numpy as np

from ...engine.choices import where
from ...engine.graph import RecordingError
from ...engine.recorder import Symbol
from ...engine.value import Value, dot, largest, pick, total
from . import side_effects

NAME = "__plain_python__"  # under which rewritten code finds this module
NUMBERS = (Value, int, float, np.number, np.bool_)
LISTS = (list, tuple, np.ndarray)
Side = Callable[[], Any]
token_order: ContextVar[Sequence[int]] = ContextVar("token_order", default=())
"""A script's own number for each token, if it numbers them otherwise."""


def scope() -> dict[str, Any]:
    """Return the built-in names of a model's file."""
    ours = {"sum": _sum, "max": _max, "min": _min, "__import__": _import, NAME: sys.modules[__name__]}
    return vars(builtins) | ours


def item(container: Any, index: Any) -> Any:
    """Do `container[index]`, where the index may be a token."""
    if type(index) is not Symbol or not isinstance(container, LISTS):
        return container[index]
    if isinstance(container[0], LISTS):
        return [item(column, index) for column in zip(*container, strict=True)]
    if not isinstance(container[0], NUMBERS):
        raise RecordingError(f"a token can choose a number or a row from a list, but not a {_kind(container[0])}")
    order = token_order.get()
    return pick([container[i] for i in order] if order else tuple(container), index)


def sum_of_products(function: Callable[..., Any], pairs: Iterable[tuple[Any, Any]], *start: Any) -> Any:
    """Do `function(a * b for a, b in pairs)`, as one dot product if that is a sum of `Value`s."""
    pairs = list(pairs)
    if pairs and function in (_sum, total):
        lefts, rights = zip(*pairs)
        if (_are(lefts, Value) and _are(rights, NUMBERS)) or (_are(rights, Value) and _are(lefts, NUMBERS)):
            return _plus(dot(lefts, rights), *start)
    return function([left * right for left, right in pairs], *start)


def choose(condition: Any, if_true: Side, if_false: Side, has_calls: bool) -> Any:
    """Do `if_true() if condition else if_false()`. For a recorded condition, record both and choose in the graph."""
    if type(condition) is not Symbol:
        return if_true() if condition else if_false()
    run = side_effects.refused if has_calls else lambda side: side()
    return merged(condition, run(if_true), run(if_false))


def both(first: Any, second: Side, has_calls: bool) -> Any:
    """Do `first and second()`."""
    return choose(first, second, lambda: first, has_calls)


def either(first: Any, second: Side, has_calls: bool) -> Any:
    """Do `first or second()`."""
    return choose(first, lambda: first, second, has_calls)


def negation(x: Any) -> Any:
    return x == 0 if type(x) is Symbol else not x


def merged(condition: Value, if_true: Any, if_false: Any) -> Any:
    """Choose between two numbers, or between two lists or dicts of them, item by item."""
    if if_true is if_false:
        return if_true
    if isinstance(if_true, NUMBERS) and isinstance(if_false, NUMBERS):
        return where(condition, if_true, if_false)  # type: ignore[arg-type]
    if isinstance(if_true, list | tuple) and isinstance(if_false, list | tuple) and len(if_true) == len(if_false):
        items = [merged(condition, *pair) for pair in zip(if_true, if_false)]
        return tuple(items) if type(if_true) is tuple else items
    if isinstance(if_true, dict) and isinstance(if_false, dict) and if_true.keys() == if_false.keys():
        return if_true | {key: merged(condition, item, if_false[key]) for key, item in if_true.items()}
    raise RecordingError(
        "a choice by a Value must be between numbers, or between lists of equal length, "
        f"and not between a {_kind(if_true)} and a {_kind(if_false)}"
    )


def _kind(thing: object) -> str:
    if isinstance(thing, list | tuple):
        return f"list of {len(thing)}"
    return "number" if isinstance(thing, NUMBERS) else type(thing).__name__


def _are(things: Sequence[Any], kinds: Any) -> bool:
    return all(issubclass(kind, kinds) for kind in set(map(type, things)))


def _plus(value: Value, start: Any = 0) -> Any:
    is_plain_zero = not isinstance(start, Value) and start == 0
    return value if is_plain_zero else start + value


def _sum(items: Iterable[Any], /, start: Any = 0) -> Any:
    """Sum as Python does, but make one node of `Value`s. A chain of + would be right too, but far slower."""
    items = list(items)
    return _plus(total(items), start) if items and _are(items, Value) else sum(items, start)


def _extreme(function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
    is_one_list = len(arguments) == 1
    items = list(arguments[0]) if is_one_list else arguments
    if "key" in keywords or not any(type(each) is Symbol for each in items):
        return function(items, **keywords)
    if is_one_list:
        return largest(items) if function is max else -largest([-each for each in items])
    return functools.reduce(lambda best, x: where(x > best if function is max else x < best, x, best), items)


_max = functools.partial(_extreme, max)
_min = functools.partial(_extreme, min)


def _import(name: str, *arguments: Any, **keywords: Any) -> types.ModuleType:
    module = builtins.__import__(name, *arguments, **keywords)
    return _math() if module is math else module


@functools.cache
def _math() -> types.ModuleType:
    """Make a copy of `math` whose functions also take a `Value`, and keep its gradient."""
    on_values: dict[str, Callable[..., Value]] = {
        **{name: getattr(Value, name) for name in ("exp", "sqrt", "tanh", "sin", "cos", "erf")},
        "log": lambda x, base=None: x.log() / math.log(base) if base else x.log(),
        "fabs": abs,
        "pow": pow,
    }

    def extended(name: str) -> Callable[..., Any]:
        def function(*numbers: Any) -> Any:
            has_value = any(isinstance(number, Value) for number in numbers)
            return (on_values[name] if has_value else getattr(math, name))(*numbers)

        return function

    module = types.ModuleType("math")
    vars(module).update(vars(math) | {name: extended(name) for name in on_values})
    return module
