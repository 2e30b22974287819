"""Choose between `Value`s by their numbers, in ways that one graph can hold."""

from collections.abc import Iterable

from . import rules
from .value import Value, apply, lift


def where(condition: Value | bool, if_true: Value | float, if_false: Value | float) -> Value:
    """Take one of two numbers. The other affects no value and no gradient, even if it is NaN."""
    if not isinstance(condition, Value):
        return lift(if_true if condition else if_false)
    return apply(rules.keep_if, lift(if_true), condition) + apply(rules.keep_unless, lift(if_false), condition)


def top_k(xs: Iterable[Value], k: int) -> list[Value]:
    """Return a mask with 1 for each of the k largest, and 0 for the rest. Of equals, the earlier wins."""
    xs = list(xs)
    return [apply(rules.rank, xs, Value(i)) < k for i in range(len(xs))]


def detach(x: Value | float) -> Value:
    """Return the same number, through which no gradient passes."""
    return lift(x).detach()


def erf(x: Value | float) -> Value:
    return lift(x).erf()
