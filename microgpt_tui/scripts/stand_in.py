"""Let the engine's `Value` stand in for a script's own class, with the script's methods and slopes.

This changes `Value` for good, so it is only for a child process.
"""

import functools
import math
import types
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..engine.formula import Formula, record_formula
from ..engine.graph import RecordingError
from ..engine.recorder import Symbol
from ..engine.value import Value, lift, recorder

POINTS = np.array([-2.6, -1.3, -0.5, 0.2, 0.6, 1.7, 2.9, 7.3, 23.0])
DELTA = 1e-6
NOT_OPERATIONS = ("__init__", "__repr__", "__str__", "__hash__", "__eq__", "backward")


class StandIn:
    def __init__(self, kind: Any, backward: Callable[[Any], object], scope: dict[str, Any]) -> None:
        self.wrong_slopes: list[str] = []  # the methods whose slopes are not the true ones
        self._kind = kind
        self._backward = backward
        self._scope = scope
        self._is_within_method = False

    def install(self) -> None:
        methods = {name: each for name, each in vars(self._kind).items() if isinstance(each, types.FunctionType)}
        unlike = {
            name: each for name, each in methods.items() if name not in NOT_OPERATIONS and not self._is_alike(name)
        }
        if {"__add__", "__mul__"} & unlike.keys():
            raise RecordingError("its + or * is not right, so it cannot be recorded; microgpt-tui check shows how")
        for name, method in unlike.items():
            own = self._recorded(name, method) if "data" in method.__code__.co_names else method
            setattr(Value, name, self._outside_methods(own, getattr(Value, name, None)))
        setattr(Symbol, "data", property(Symbol.detach, vars(Symbol)["data"].fset))  # noqa: B010
        self._scope[self._kind.__name__] = self._constructor()

    def _is_alike(self, name: str) -> bool:
        """Tell whether the engine has this method, with the same values and slopes."""
        n_operands = getattr(self._kind, name).__code__.co_argcount - len(getattr(self._kind, name).__defaults__ or ())
        if not hasattr(Value, name) or n_operands > 2:
            return False
        for x in POINTS.tolist():
            for others in [()] if n_operands == 1 else [(2,), (-0.5,)]:
                theirs = _tried(self._kind, self._backward, name, x, others)
                ours = _tried(Value, Value.backward, name, x, others)
                if theirs and ours and not np.allclose(theirs, ours, rtol=1e-12, atol=0):
                    return False
        return True

    def _outside_methods(self, own: Callable[..., Any], engines: Any) -> Callable[..., Any]:
        """Within one of the script's methods a `Value` is a plain number, with the engine's arithmetic."""
        return lambda *arguments, **keywords: (engines if self._is_within_method else own)(*arguments, **keywords)

    def _recorded(self, name: str, method: Callable[..., Any]) -> Callable[..., Value]:
        """Record a method that works on `.data` once, with the slopes that the script's `backward` then gives."""

        @functools.cache
        def formula_for(plain: tuple[Any, ...], keywords: tuple[Any, ...]) -> tuple[Formula, bool]:
            def value_and_slopes(*numbers: Value) -> list[Any]:
                leaves = [self._kind(number) for number in numbers]
                remaining = iter(leaves)
                result = method(*(next(remaining) if each is Value else each for each in plain), **dict(keywords))
                self._backward(result)
                return [result.data, *(leaf.grad for leaf in leaves)]

            stand_in = self._scope[self._kind.__name__]
            self._scope[self._kind.__name__] = self._kind
            self._is_within_method = True
            try:
                formula = record_formula(value_and_slopes, plain.count(Value))
            finally:
                self._is_within_method = False
                self._scope[self._kind.__name__] = stand_in
            is_true = _has_true_slopes(formula)
            if not is_true and name not in self.wrong_slopes:
                self.wrong_slopes.append(name)
            return formula, is_true

        def call(*arguments: Any, **keywords: Any) -> Value:
            operands = [each for each in arguments if isinstance(each, Value)]
            plain = tuple(Value if isinstance(each, Value) else each for each in arguments)
            formula, is_true = formula_for(plain, tuple(keywords.items()))
            if is_true:
                return formula.on_values(operands, formula.results[:1])[0]
            value, *slopes = formula.on_values([each.detach() for each in operands], formula.results)
            return _with_slopes(value, operands, slopes)

        return call

    def _constructor(self) -> type:
        class Constructor(type):
            def __instancecheck__(cls, thing: object) -> bool:
                return isinstance(thing, Value)

            def __call__(cls, data: Any, *arguments: Any, **keywords: Any) -> Value:
                inputs, slopes, *_ = [*arguments, *keywords.values(), (), ()]
                if not inputs or isinstance(inputs, str):
                    return lift(data)
                if isinstance(slopes, str) or len(slopes) != len(inputs):
                    raise RecordingError(
                        "outside its class, a scalar can be made only from its inputs and their slopes"
                    )
                return _with_slopes(lift(data), inputs, slopes)

        return Constructor(self._kind.__name__, (), {})


def _with_slopes(value: Value, inputs: Sequence[Value], slopes: Sequence[Any]) -> Value:
    """Give a value, which passes no gradient itself, these slopes: add terms that are 0 and have them."""
    for source, slope in zip(inputs, slopes):
        if isinstance(slope, Symbol) or lift(slope).data:
            value = value + (source + source.detach() * -1) * slope
    return value


def _tried(kind: Any, backward: Callable[[Any], object], name: str, x: float, others: Any) -> list[float] | None:
    """Return a method's value and slope, or None where it is not defined."""
    token = recorder.set(None)
    try:
        leaf = kind(x)
        result = getattr(leaf, name)(*others)
        backward(result)
        found = [float(result.data), float(leaf.grad)]
    except Exception:
        return None
    finally:
        recorder.reset(token)
    return found if all(map(math.isfinite, found)) else None


def _has_true_slopes(formula: Formula) -> bool:
    points = [np.roll(POINTS, 3 * i) for i in range(len(formula.results) - 1)]
    _, *slopes = formula.apply(points)
    for i, slope in enumerate(slopes):
        lower, higher = (formula.apply([*points[:i], points[i] + by, *points[i + 1 :]])[0] for by in (-DELTA, DELTA))
        true = (higher - lower) / (2 * DELTA)
        if not np.allclose(slope[np.isfinite(true)], true[np.isfinite(true)], rtol=1e-6, atol=1e-7):
            return False
    return True
