"""Kernels that compute each node from one or two others, a vector at a time."""

import math

from . import tape as t
from .jit import inline
from .lanes import (
    Lanes,
    Pointer,
    first,
    if_equal,
    if_less,
    is_single,
    load,
    low_bits_as_exponent,
    splat,
    sqrt,
    store,
    width,
)

LN2_HIGH = 0.693359375  # the leading bits of ln 2, so few that k times it is exact
LN2_LOW = -2.1219444005469058e-4  # the rest of ln 2
# Adding one of these rounds to a whole k, and leaves the exponent of 2 ** (k - 1) in the low bits.
ROUNDER = 1.5 * 2**52 + 1022
SINGLE_ROUNDER = 1.5 * 2**23 + 126


@inline
def exp(x: Lanes) -> Lanes:
    """Compute exp(x) as 2 ** k * exp(r) with |r| < 0.35.

    There the series is exact to the last bit or two, with 8 terms in float32 and 14 in float64.
    """
    single = is_single(x)
    lowest = splat(x, -87.3 if single else -708.5)
    highest = splat(x, 89.0 if single else 710.0)
    rounder = SINGLE_ROUNDER if single else ROUNDER
    capped = if_less(highest, x, highest, x)
    x = if_less(capped, lowest, lowest, capped)
    rounded = x * (1 / math.log(2.0)) + rounder
    k = rounded - rounder
    r = x - k * LN2_HIGH - k * LN2_LOW
    r2 = r * r
    r4 = r2 * r2
    low = r + r2 * (1 / 2 + r * (1 / 6))
    rest = 1 / 24 + r * (1 / 120) + r2 * (1 / 720 + r * (1 / 5040))
    if not single:
        high = 1 / 40320 + r * (1 / 362880) + r2 * (1 / 3628800 + r * (1 / 39916800))
        last = 1 / 479001600 + r * (1 / 6227020800)
        rest += r4 * (high + r4 * last)
    series = low + r4 * rest  # exp(r) - 1
    return (2.0 + 2.0 * series) * low_bits_as_exponent(rounded)


@inline
def add_into(at: Pointer, x: Lanes, count: int) -> None:
    store(at, load(at) + first(count, x))


@inline
def chained(g: Lanes, slope: Lanes) -> Lanes:
    """Multiply a gradient by a slope. A gradient of 0 stays 0, so that a NaN on a side not taken cannot spread."""
    return if_equal(g, splat(g, 0.0), g, g * slope)


@inline
def forward(op: int, out: Pointer, a: Pointer, b: Pointer, count: int) -> None:
    """Compute `count` nodes. It may write a vector too many, into later positions or the padding."""
    zero = splat(out, 0.0)
    lanes = width(out)
    if op == t.ADD:
        for i in range(0, count, lanes):
            store(out + i, load(a + i) + load(b + i))
    elif op == t.MULTIPLY:
        for i in range(0, count, lanes):
            store(out + i, load(a + i) * load(b + i))
    elif op == t.AFFINE:
        factor = b[0]
        offset = b[1]
        for i in range(0, count, lanes):
            store(out + i, load(a + i) * factor + offset)
    elif op == t.RELU:
        for i in range(0, count, lanes):
            store(out + i, if_less(load(a + i), zero, zero, load(a + i)))
    elif op == t.EXP:
        for i in range(0, count, lanes):
            store(out + i, exp(load(a + i)))
    elif op == t.RECIPROCAL:
        for i in range(0, count, lanes):
            store(out + i, 1.0 / load(a + i))
    else:
        for i in range(0, count, lanes):
            store(out + i, 1.0 / sqrt(load(a + i)))


@inline
def backward(op: int, out: Pointer, a: Pointer, b: Pointer, g: Pointer, ga: Pointer, gb: Pointer, count: int) -> None:
    """Pass the gradients `g` of `out` on to `ga` and `gb`, which hold those of `a` and `b`."""
    zero = splat(out, 0.0)
    lanes = width(out)
    if op == t.ADD:
        for i in range(0, count, lanes):
            add_into(ga + i, load(g + i), count - i)
            add_into(gb + i, load(g + i), count - i)
    elif op == t.MULTIPLY:
        for i in range(0, count, lanes):
            add_into(ga + i, chained(load(g + i), load(b + i)), count - i)
            add_into(gb + i, chained(load(g + i), load(a + i)), count - i)
    elif op == t.AFFINE:
        factor = b[0]
        for i in range(0, count, lanes):
            add_into(ga + i, load(g + i) * factor, count - i)
    elif op == t.RELU:
        for i in range(0, count, lanes):
            add_into(ga + i, if_less(zero, load(out + i), load(g + i), zero), count - i)
    elif op == t.EXP:
        for i in range(0, count, lanes):
            add_into(ga + i, chained(load(g + i), load(out + i)), count - i)
    else:
        for i in range(0, count, lanes):
            y = load(out + i)
            factor = splat(y, -1.0) if op == t.RECIPROCAL else y * -0.5
            add_into(ga + i, chained(chained(chained(load(g + i), y), y), factor), count - i)
