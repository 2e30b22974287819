"""Kernels over one row of consecutive slots. Those that write it may write a vector too many."""

import math

from .elementwise import add_into, chained, exp
from .jit import inline
from .lanes import (
    Lanes,
    Pointer,
    first,
    first_or,
    if_less,
    lane_of,
    largest,
    load,
    load_like,
    splat,
    store,
    total,
    width,
)


@inline
def row_total(row: Pointer, length: int) -> float:
    parts = first(length, load(row))
    for k in range(width(row), length, width(row)):
        parts += first(length - k, load(row + k))
    result: float = total(parts)
    return result


@inline
def row_largest(row: Pointer, length: int) -> float:
    peaks = first_or(length, load(row), splat(row, row[0]))
    for k in range(width(row), length, width(row)):
        part = first_or(length - k, load(row + k), peaks)
        peaks = if_less(peaks, part, part, peaks)
    result: float = largest(peaks)
    return result


@inline
def row_index(row: Pointer, length: int, number: float) -> int:
    """Return where `number` first stands, or 0 if it stands nowhere."""
    for k in range(0, length, width(row)):
        lane: int = lane_of(load(row + k), number)
        if lane < min(width(row), length - k):
            return k + lane
    return 0


@inline
def rank(row: Pointer, length: int, index: int) -> int:
    count = 0
    for k in range(length):
        count += row[k] > row[index] or (row[k] == row[index] and k < index)
    return count


@inline
def log_sum_exp(row: Pointer, length: int) -> float:
    peak = row_largest(row, length)
    parts = splat(row, 0.0)
    for k in range(0, length, width(row)):
        parts += first(length - k, exp(load(row + k) - peak))
    return peak + math.log(total(parts))


@inline
def log_sum_exp_backward(row: Pointer, row_grads: Pointer, length: int, result: float, g: float) -> None:
    for k in range(0, length, width(row)):
        add_into(row_grads + k, chained(splat(row, g), exp(load(row + k) - result)), length - k)


@inline
def fill(row: Pointer, length: int, number: float) -> None:
    for k in range(0, length, width(row)):
        store(row + k, splat(row, number))


@inline
def affine(row: Pointer, source: Pointer, length: int, factor: float, offset: float) -> None:
    for k in range(0, length, width(row)):
        store(row + k, load(source + k) * factor + offset)


@inline
def copy(row: Pointer, source: Pointer, length: int) -> None:
    for k in range(0, length, width(row)):
        store(row + k, load(source + k))


@inline
def add_row(row: Pointer, source: Pointer, length: int) -> None:
    for k in range(0, length, width(row)):
        add_into(row + k, load(source + k), length - k)


@inline
def add_numbers(zero: Lanes, rows: Pointer, step: int, length: int, numbers: Pointer, count: int) -> None:
    """Add each of the numbers to all of its own row."""
    for turn in range(count):
        i = evens_first(turn, count)
        for k in range(0, length, width(zero)):
            at = rows + i * step + k
            store(at, load_like(zero, at) + first(length - k, splat(zero, numbers[i])))


@inline
def evens_first(turn: int, count: int) -> int:
    """Visit the even rows and then the odd ones.

    The vectors of short neighbouring rows overlap, and a load has to wait for a store that it overlaps.
    """
    return 2 * turn if 2 * turn < count else 2 * turn - count | 1


@inline
def scale_backward(source: Pointer, source_grads: Pointer, g: Pointer, length: int, factor: float) -> float:
    """Pass on the gradient `g` of row = source * factor, and return the factor's gradient."""
    parts = splat(g, 0.0)
    for k in range(0, length, width(g)):
        parts += first(length - k, chained(load(g + k), load(source + k)))
        add_into(source_grads + k, chained(load(g + k), splat(g, factor)), length - k)
    result: float = total(parts)
    return result
