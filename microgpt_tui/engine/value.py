"""A number that remembers how it was computed, so that the chain rule can run backwards through it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from graphlib import TopologicalSorter
from typing import NoReturn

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
    def __abs__(self) -> Value: return apply(rules.absolute, self)

    def __neg__(self) -> Value: return self * -1
    def __sub__(self, other: Value | float) -> Value: return self + -other
    def __truediv__(self, other: Value | float) -> Value: return self * other**-1
    def __rsub__(self, other: float) -> Value: return -self + other
    def __rpow__(self, base: float) -> Value: return (self * math.log(base)).exp()
    def __pos__(self) -> Value: return self
    def __rtruediv__(self, other: float) -> Value: return self**-1 * other
    __radd__ = (__add__)
    __rmul__ = (__mul__)
    # fmt: on

    def _refuse_test(self, *_: object) -> NoReturn:
        raise TypeError("a Value is a node of a graph, not a number: compare or test its .data")

    # Python would otherwise find every Value true, and unequal to every number.
    __bool__ = __eq__ = _refuse_test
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
    data, slopes = rule(*numbers)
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
