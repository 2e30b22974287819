"""Kernels that compute each node from one or two others, four at a time."""

import math

from . import tape as t
from .jit import inline
from .lanes import Lanes, Pointer, first, if_less, load, low_bits_as_exponent, splat, sqrt, store

LN2_HIGH = 0.6931471803691238  # the leading bits of ln 2, so few that k times it is exact
LN2_LOW = 1.9082149292705877e-10  # the rest of ln 2
ROUNDER = 1.5 * 2**52 + 1022  # adding it rounds to a whole k, and leaves the exponent of 2 ** (k - 1) in the low bits


@inline
def exp(x: Lanes) -> Lanes:
    """exp(x) = 2 ** k * exp(r) with |r| < 0.35, where 14 terms of the series are exact to the last bit or two."""
    lowest = splat(-708.5)
    highest = splat(710.0)
    capped = if_less(highest, x, highest, x)
    x = if_less(x, lowest, lowest, capped)
    rounded = x * (1 / math.log(2.0)) + ROUNDER
    k = rounded - ROUNDER
    r = x - k * LN2_HIGH - k * LN2_LOW
    r2 = r * r
    r4 = r2 * r2
    low = r + r2 * (1 / 2 + r * (1 / 6))
    middle = 1 / 24 + r * (1 / 120) + r2 * (1 / 720 + r * (1 / 5040))
    high = 1 / 40320 + r * (1 / 362880) + r2 * (1 / 3628800 + r * (1 / 39916800))
    last = 1 / 479001600 + r * (1 / 6227020800)
    series = low + r4 * (middle + r4 * (high + r4 * last))  # exp(r) - 1
    return (2.0 + 2.0 * series) * low_bits_as_exponent(rounded)


@inline
def add_into(at: Pointer, x: Lanes, count: int) -> None:
    store(at, load(at) + first(count, x))


@inline
def forward(op: int, out: Pointer, a: Pointer, b: Pointer, count: int) -> None:
    """May write up to three slots too many. They belong to later positions, or to the padding."""
    zero = splat(0.0)
    if op == t.ADD:
        for i in range(0, count, 4):
            store(out + i, load(a + i) + load(b + i))
    elif op == t.MULTIPLY:
        for i in range(0, count, 4):
            store(out + i, load(a + i) * load(b + i))
    elif op == t.RELU:
        for i in range(0, count, 4):
            store(out + i, if_less(load(a + i), zero, zero, load(a + i)))
    elif op == t.EXP:
        for i in range(0, count, 4):
            store(out + i, exp(load(a + i)))
    elif op == t.RECIPROCAL:
        for i in range(0, count, 4):
            store(out + i, 1.0 / load(a + i))
    else:
        for i in range(0, count, 4):
            store(out + i, 1.0 / sqrt(load(a + i)))


@inline
def backward(op: int, out: Pointer, a: Pointer, b: Pointer, count: int, grad: int) -> None:
    """A slot's gradient lies `grad` slots after it."""
    g = out + grad
    ga = a + grad
    gb = b + grad
    zero = splat(0.0)
    if op == t.ADD:
        for i in range(0, count, 4):
            add_into(ga + i, load(g + i), count - i)
            add_into(gb + i, load(g + i), count - i)
    elif op == t.MULTIPLY:
        for i in range(0, count, 4):
            add_into(ga + i, load(g + i) * load(b + i), count - i)
            add_into(gb + i, load(g + i) * load(a + i), count - i)
    elif op == t.RELU:
        for i in range(0, count, 4):
            add_into(ga + i, if_less(zero, load(out + i), load(g + i), zero), count - i)
    elif op == t.EXP:
        for i in range(0, count, 4):
            add_into(ga + i, load(g + i) * load(out + i), count - i)
    else:
        for i in range(0, count, 4):
            y = load(out + i)
            into = ga + i
            scaled = load(g + i) * y * y
            factor = splat(-1.0) if op == t.RECIPROCAL else y * -0.5
            add_into(into, scaled * factor, count - i)
