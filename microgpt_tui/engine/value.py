"""A number that remembers how it was computed, so that the chain rule can run backwards through it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from graphlib import TopologicalSorter
from numbers import Real
from typing import Any

from . import rules


class Value:
    __slots__ = ("data", "grad", "inputs", "slopes")

    def __init__(self, data: float, inputs: Vector = (), slopes: Sequence[float] = ()) -> None:
        self.data = data
        self.grad = 0.0  # d loss / d self, once `backward` has run
        self.inputs = inputs
        self.slopes = slopes  # d self / d input, for each input

    def backward(self) -> None:
        """Give every value that led to this one its gradient."""
        graph: dict[Value, Vector] = {}
        unseen = [self]
        while unseen:
            if (value := unseen.pop()) not in graph:
                graph[value] = value.inputs
                unseen += value.inputs
        self.grad = 1.0
        for value in reversed([*TopologicalSorter(graph).static_order()]):
            for source, slope in zip(value.inputs, value.slopes):
                if slope and value.grad:  # or a NaN on a side that was not taken would spread
                    source.grad += slope * value.grad  # the chain rule

    # fmt: off
    def __add__(self, other: Value | float) -> Value: return apply(rules.add, self, lift(other))
    def __mul__(self, other: Value | float) -> Value: return apply(rules.multiply, self, lift(other))
    def __pow__(self, exponent: float) -> Value: return apply(rules.power, self, Value(float(exponent)))
    def exp(self) -> Value: return apply(rules.exp, self)
    def log(self) -> Value: return apply(rules.log, self)
    def relu(self) -> Value: return apply(rules.relu, self)
    def sqrt(self) -> Value: return apply(rules.sqrt, self)
    def tanh(self) -> Value: return apply(rules.tanh, self)
    def sigmoid(self) -> Value: return apply(rules.sigmoid, self)
    def sin(self) -> Value: return apply(rules.sin, self)
    def cos(self) -> Value: return apply(rules.cos, self)
    def erf(self) -> Value: return apply(rules.erf, self)
    def __abs__(self) -> Value: return apply(rules.absolute, self)

    # These pass no gradient. A comparison gives 1 or 0.
    def detach(self) -> Value: return apply(rules.detach, self)
    def round(self) -> Value: return apply(rules.rounded, self)
    def __lt__(self, other: Value | float) -> Value: return apply(rules.less, self, lift(other))
    def __gt__(self, other: Value | float) -> Value: return apply(rules.less, lift(other), self)
    def __le__(self, other: Value | float) -> Value: return apply(rules.at_most, self, lift(other))
    def __ge__(self, other: Value | float) -> Value: return apply(rules.at_most, lift(other), self)

    def __neg__(self) -> Value: return self * -1
    def __sub__(self, other: Value | float) -> Value: return self + -other
    def __truediv__(self, other: Value | float) -> Value: return self * other**-1
    def __rsub__(self, other: float) -> Value: return -self + other
    def __rpow__(self, base: float) -> Value: return (self * math.log(base)).exp() if base else lift(self == 0)
    def __pos__(self) -> Value: return self
    def __rtruediv__(self, other: float) -> Value: return self**-1 * other
    def __floor__(self) -> Value: return self // 1
    def __ceil__(self) -> Value: return -(-self // 1)
    def __mod__(self, other: Value | float) -> Value: return self - self // other * other
    __radd__ = (__add__)
    __rmul__ = (__mul__)
    # fmt: on

    def __floordiv__(self, other: Value | float) -> Value:
        nearest = (self / other).round()  # a product with 1 / other may fall just short of a whole number
        return nearest - ((nearest * other - self) * other > 0)

    def __round__(self, digits: int = 0) -> Value:
        return (self * 10**digits).round() / 10**digits if digits else self.round()

    def __eq__(self, other: object) -> Any:
        if not isinstance(other, Value | Real):
            return NotImplemented
        return apply(rules.equal, self, other if isinstance(other, Value) else Value(float(other)))

    def __ne__(self, other: object) -> Any:
        return 1 - (self == other) if isinstance(other, Value | Real) else NotImplemented

    def __bool__(self) -> bool:
        return bool(self.data)

    def __float__(self) -> float:
        raise TypeError("a Value would lose its gradient as a number: write x.exp(), not math.exp(x), or read .data")

    def __index__(self) -> int:
        return int(self.data)

    __hash__ = object.__hash__


Vector = Sequence[Value]
recorder: ContextVar[Callable[..., Value] | None] = ContextVar("recorder", default=None)


def apply(rule: rules.Rule, *operands: Value | Iterable[Value]) -> Value:
    """Make one node: compute it now or, while a graph is being recorded, only note it."""
    if note := recorder.get():
        return note(rule, *operands)
    numbers: list[float | list[float]] = []
    inputs: list[Value] = []
    for operand in operands:
        if isinstance(operand, Value):
            numbers.append(operand.data)
            inputs.append(operand)
        else:
            members = [lift(member) for member in operand]
            numbers.append([member.data for member in members])
            inputs += members
    try:
        data, slopes = rule(*numbers)
    except (ArithmeticError, ValueError):  # as the log of a negative number, which a replay gives as NaN
        data, slopes = math.nan, [math.nan] * len(inputs)
    return Value(data, inputs, slopes)


def lift(number: Value | float) -> Value:
    return number if isinstance(number, Value) else Value(number)


# Each of these is a single node with many inputs.


def total(xs: Iterable[Value]) -> Value:
    return apply(rules.total, xs)


def dot(xs: Vector, ys: Vector) -> Value:
    if len(xs) != len(ys):
        raise ValueError(f"a dot product needs equal lengths, not {len(xs)} and {len(ys)}")
    return apply(rules.dot, xs, ys)


def largest(xs: Vector) -> Value:
    return apply(rules.largest, xs)


def pick(xs: Vector, index: Value) -> Value:
    return apply(rules.pick, xs, lift(index))


def log_sum_exp(xs: Vector) -> Value:
    return apply(rules.log_sum_exp, xs)
