"""Element-wise kernels that the original model does not use. They are compiled apart, so they cost it nothing."""

import math

from . import tape as t
from .elementwise import add_into, exp
from .jit import inline, kernel
from .lanes import Lanes, Pointer, if_less, load, splat, sqrt, store, width


@kernel
def forward(op: int, out: Pointer, a: Pointer, b: Pointer, count: int) -> None:
    """Compute `count` nodes. It may write a vector too many."""
    if op < t.POWER:
        for i in range(0, count, width(out)):
            store(out + i, _of_vector(op, load(a + i)))
    else:
        for i in range(count):
            out[i] = _of_number(op, a[i], b[i])


@kernel
def backward(op: int, out: Pointer, a: Pointer, b: Pointer, g: Pointer, ga: Pointer, count: int) -> None:
    if op < t.POWER:
        for i in range(0, count, width(out)):
            add_into(ga + i, load(g + i) * _vector_slope(op, load(a + i), load(out + i)), count - i)
    else:
        for i in range(count):
            ga[i] += g[i] * _number_slope(op, a[i], b[i])


@inline
def _of_vector(op: int, x: Lanes) -> Lanes:
    if op == t.SQUARE:
        return x * x
    if op == t.CUBE:
        return x * x * x
    if op == t.SQUARE_ROOT:
        return sqrt(x)
    if op == t.ABSOLUTE:
        return if_less(x, splat(x, 0.0), 0.0 - x, x)
    logistic = 1.0 / (1.0 + exp(x * (-2.0 if op == t.TANH else -1.0)))
    return 2.0 * logistic - 1.0 if op == t.TANH else logistic


@inline
def _vector_slope(op: int, x: Lanes, y: Lanes) -> Lanes:
    zero = splat(x, 0.0)
    if op == t.SQUARE:
        return 2.0 * x
    if op == t.CUBE:
        return 3.0 * x * x
    if op == t.SQUARE_ROOT:
        return 0.5 / y
    if op == t.ABSOLUTE:
        return if_less(x, zero, splat(x, -1.0), if_less(zero, x, splat(x, 1.0), zero))
    return 1.0 - y * y if op == t.TANH else y * (1.0 - y)


@inline
def _of_number(op: int, x: float, exponent: float) -> float:
    if op == t.LOG:
        return math.log(x)
    if op == t.SIN:
        return math.sin(x)
    if op == t.COS:
        return math.cos(x)
    power: float = x**exponent
    return power


@inline
def _number_slope(op: int, x: float, exponent: float) -> float:
    if op == t.LOG:
        return 1 / x
    if op == t.SIN:
        return math.cos(x)
    if op == t.COS:
        return -math.sin(x)
    slope: float = exponent * x ** (exponent - 1) if exponent != 0 else 0.0
    return slope
