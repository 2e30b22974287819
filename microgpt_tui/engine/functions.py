"""Element-wise kernels that the original model does not use. They are compiled apart, so they cost it nothing."""

import math

from . import tape as t
from .elementwise import add_into, chained, exp
from .jit import inline, kernel
from .lanes import (
    Lanes,
    Pointer,
    if_at_most,
    if_equal,
    if_less,
    lane,
    load,
    rounded,
    splat,
    sqrt,
    store,
    width,
    with_lane,
)


@kernel
def forward(op: int, out: Pointer, a: Pointer, b: Pointer, count: int) -> None:
    """Compute `count` nodes. It may write a vector too many."""
    if op == t.SCRUB:
        return
    if op < t.POWER:
        for i in range(0, count, width(out)):
            store(out + i, of_vector(op, load(a + i), load(b + i)))
    else:
        for i in range(count):
            out[i] = _of_number(op, a[i], b[i])


@kernel
def backward(op: int, out: Pointer, a: Pointer, b: Pointer, g: Pointer, ga: Pointer, count: int) -> None:
    zero = splat(out, 0.0)
    if op < t.ROUND:
        for i in range(0, count, width(out)):
            add_into(ga + i, chained(load(g + i), _vector_slope(op, load(a + i), load(out + i))), count - i)
    elif op == t.KEEP_IF or op == t.KEEP_UNLESS:
        for i in range(0, count, width(out)):
            add_into(ga + i, of_vector(op, load(g + i), load(b + i)), count - i)
    elif op == t.SCRUB:
        for i in range(0, count, width(out)):
            x = load(out + i)
            store(out + i, if_equal(x - x, zero, x, zero))
    elif op >= t.POWER:
        for i in range(count):
            if g[i] != 0:
                ga[i] += g[i] * _number_slope(op, a[i], b[i])


@inline
def of_vector(op: int, x: Lanes, y: Lanes) -> Lanes:
    if op >= t.ROUND:
        return _choice(op, x, y)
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
def _choice(op: int, x: Lanes, y: Lanes) -> Lanes:
    zero = splat(x, 0.0)
    one = splat(x, 1.0)
    if op == t.ROUND:
        return rounded(x)
    if op == t.DETACH:
        return x
    if op == t.LESS:
        return if_less(x, y, one, zero)
    if op == t.AT_MOST:
        return if_at_most(x, y, one, zero)
    if op == t.EQUAL:
        return if_equal(x, y, one, zero)
    return if_equal(y, zero, zero, x) if op == t.KEEP_IF else if_equal(y, zero, x, zero)


@inline
def of_each_lane(op: int, x: Lanes, y: Lanes) -> Lanes:
    """Apply to a vector one of the operations that take one number at a time."""
    for i in range(width(x)):
        x = with_lane(x, i, _of_number(op, lane(x, i), lane(y, i)))
    return x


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
    if op == t.ERF:
        return math.erf(x)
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
    if op == t.ERF:
        return 2 / math.sqrt(math.pi) * math.exp(-x * x)
    slope: float = exponent * x ** (exponent - 1) if exponent != 0 else 0.0
    return slope
