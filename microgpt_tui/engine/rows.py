"""Kernels over one row of consecutive slots."""

import math

from .elementwise import add_into, exp
from .jit import inline
from .lanes import Pointer, first, if_less, lane, load, splat, store, total


@inline
def row_total(row: Pointer, length: int) -> float:
    parts = splat(0.0)
    for k in range(0, length, 4):
        parts += first(length - k, load(row + k))
    result: float = total(parts)
    return result


@inline
def row_largest(row: Pointer, length: int) -> float:
    whole = length & -4  # rounded down to a multiple of 4
    peaks = splat(row[0])
    for k in range(0, whole, 4):
        part = load(row + k)
        peaks = if_less(peaks, part, part, peaks)
    result: float = lane(peaks, 0)
    for k in range(1, 4):
        result = lane(peaks, k) if lane(peaks, k) > result else result
    for k in range(whole, length):
        result = row[k] if row[k] > result else result
    return result


@inline
def row_index(row: Pointer, length: int, number: float) -> int:
    """Where `number` first stands; 0 if nowhere."""
    index = 0
    for k in range(length - 1, -1, -1):
        index = k if row[k] == number else index
    return index


@inline
def log_sum_exp(row: Pointer, length: int) -> float:
    peak = row_largest(row, length)
    parts = splat(0.0)
    for k in range(0, length, 4):
        parts += first(length - k, exp(load(row + k) - peak))
    return peak + math.log(total(parts))


@inline
def log_sum_exp_backward(row: Pointer, length: int, result: float, g: float, grad: int) -> None:
    for k in range(0, length, 4):
        add_into(row + grad + k, g * exp(load(row + k) - result), length - k)


@inline
def fill(row: Pointer, length: int, number: float) -> None:
    """May write up to three slots too many."""
    for k in range(0, length, 4):
        store(row + k, splat(number))


@inline
def copy(row: Pointer, source: Pointer, length: int) -> None:
    """May write up to three slots too many."""
    for k in range(0, length, 4):
        store(row + k, load(source + k))


@inline
def add_row(row: Pointer, source: Pointer, length: int) -> None:
    for k in range(0, length, 4):
        add_into(row + k, load(source + k), length - k)
