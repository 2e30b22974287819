"""The operations of the graph. Each returns its result, and its local derivative for every input in order."""

import math
from collections.abc import Callable

Outcome = tuple[float, list[float]]
Rule = Callable[..., Outcome]


def add(a: float, b: float) -> Outcome:
    return a + b, [1.0, 1.0]


def multiply(a: float, b: float) -> Outcome:
    return a * b, [b, a]


def power(a: float, exponent: float) -> Outcome:
    slope = exponent * math.pow(a, exponent - 1) if exponent else 0.0
    return math.pow(a, exponent), [slope, 0.0]  # the exponent is a constant


def exp(a: float) -> Outcome:
    return math.exp(a), [math.exp(a)]


def log(a: float) -> Outcome:
    return math.log(a), [1 / a]


def relu(a: float) -> Outcome:
    return max(a, 0.0), [float(a > 0)]


def sqrt(a: float) -> Outcome:
    return math.sqrt(a), [0.5 / math.sqrt(a)]


def absolute(a: float) -> Outcome:
    return abs(a), [math.copysign(1.0, a) if a else 0.0]


def tanh(a: float) -> Outcome:
    return math.tanh(a), [1 - math.tanh(a) ** 2]


def sigmoid(a: float) -> Outcome:
    result = (1 + math.tanh(a / 2)) / 2  # 1 / (1 + exp(-a)), which would overflow
    return result, [result * (1 - result)]


def sin(a: float) -> Outcome:
    return math.sin(a), [math.cos(a)]


def cos(a: float) -> Outcome:
    return math.cos(a), [-math.sin(a)]


def erf(a: float) -> Outcome:
    return math.erf(a), [2 / math.sqrt(math.pi) * math.exp(-a * a)]


def detach(a: float) -> Outcome:
    return a, [0.0]


def rounded(a: float) -> Outcome:
    return float(round(a)), [0.0]


def less(a: float, b: float) -> Outcome:
    return float(a < b), [0.0, 0.0]


def at_most(a: float, b: float) -> Outcome:
    return float(a <= b), [0.0, 0.0]


def equal(a: float, b: float) -> Outcome:
    return float(a == b), [0.0, 0.0]


def keep_if(a: float, condition: float) -> Outcome:
    return (a, [1.0, 0.0]) if condition else (0.0, [0.0, 0.0])


def keep_unless(a: float, condition: float) -> Outcome:
    return keep_if(a, not condition)


def total(xs: list[float]) -> Outcome:
    return sum(xs), [1.0] * len(xs)


def dot(xs: list[float], ys: list[float]) -> Outcome:
    return sum(x * y for x, y in zip(xs, ys)), ys + xs


def largest(xs: list[float]) -> Outcome:
    return max(xs), _only(xs.index(max(xs)), len(xs))


def pick(xs: list[float], index: float) -> Outcome:
    return xs[int(index)], [*_only(int(index), len(xs)), 0.0]


def log_sum_exp(xs: list[float]) -> Outcome:
    peak = max(xs)
    result = peak + math.log(sum(math.exp(x - peak) for x in xs))
    return result, [math.exp(x - result) for x in xs]


def rank(xs: list[float], index: float) -> Outcome:
    """Count the numbers that come before xs[index] if the largest is first. Of equals, the earlier comes first."""
    own = xs[int(index)]
    return float(sum(x > own or (x == own and i < index) for i, x in enumerate(xs))), [0.0] * (len(xs) + 1)


def _only(index: int, size: int) -> list[float]:
    return [float(i == index) for i in range(size)]
