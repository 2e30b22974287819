"""Kernels for dot products that share their operands: matrix times matrix, and matrix times vector.

`n & -4` is n rounded down to a multiple of 4: the part of a row that fills whole vectors.
"""

from .jit import inline, kernel
from .lanes import Pointer, load, load16, load_rows, row_totals, splat, store, store16, total, zeros16


@kernel
def multiply(out: Pointer, matrix: Pointer, vectors: Pointer, count: int, rows: int, width: int) -> None:
    """out[p, r] = matrix[r] . vectors[p], in tiles of four rows by two vectors. `width` is a multiple of 4."""
    for tile in range(0, rows, 4):
        r = min(tile, rows - 4)  # the last tile may overlap the one before
        w = matrix + r * width
        for p in range(0, count - 1, 2):
            x = vectors + p * width
            upper = zeros16()
            lower = zeros16()
            for k in range(0, width, 4):
                block = load_rows(w + k, width)
                upper += block * load_rows(x + k, 0)
                lower += block * load_rows(x + width + k, 0)
            store(out + p * rows + r, row_totals(upper))
            store(out + (p + 1) * rows + r, row_totals(lower))
        if count & 1:  # an odd vector is left
            x = vectors + (count - 1) * width
            upper = zeros16()
            for k in range(0, width, 4):
                upper += load_rows(w + k, width) * load_rows(x + k, 0)
            store(out + (count - 1) * rows + r, row_totals(upper))


@kernel
def accumulate(
    into: Pointer, count: int, factors: Pointer, across: int, along: int, source: Pointer, terms: int, width: int
) -> None:
    """into[i] += the sum over j of factors[i * across + j * along] * source[j], for rows of `width`."""
    whole = width & -16  # rounded down to a multiple of 16
    for i in range(0, count - 1, 2):
        row = into + i * width
        f = factors + i * across
        for k in range(0, whole, 16):
            upper = load16(row + k)
            lower = load16(row + width + k)
            for j in range(terms):
                block = load16(source + j * width + k)
                upper += f[j * along] * block
                lower += f[j * along + across] * block
            store16(row + k, upper)
            store16(row + width + k, lower)
    if count & 1:  # an odd row is left
        row = into + (count - 1) * width
        f = factors + (count - 1) * across
        for k in range(0, whole, 16):
            upper = load16(row + k)
            for j in range(terms):
                upper += f[j * along] * load16(source + j * width + k)
            store16(row + k, upper)
    for k in range(whole, width, 4):
        for i in range(count):
            part = load(into + i * width + k)
            for j in range(terms):
                part += factors[i * across + j * along] * load(source + j * width + k)
            store(into + i * width + k, part)


@inline
def dot(x: Pointer, y: Pointer, length: int) -> float:
    whole = length & -4
    parts = splat(0.0)
    for k in range(0, whole, 4):
        parts += load(x + k) * load(y + k)
    result: float = total(parts)
    for k in range(whole, length):
        result += x[k] * y[k]
    return result


@inline
def mix(out: Pointer, factors: Pointer, matrix: Pointer, rows: int, stride: int, width: int) -> None:
    """out = the sum of factors[r] * matrix[r]."""
    whole = width & -4
    for k in range(0, whole, 4):
        parts = splat(0.0)
        for r in range(rows):
            parts += factors[r] * load(matrix + r * stride + k)
        store(out + k, parts)
    for k in range(whole, width):
        result = 0.0
        for r in range(rows):
            result += factors[r] * matrix[r * stride + k]
        out[k] = result


@inline
def matvec_backward(g: Pointer, matrix: Pointer, x: Pointer, rows: int, stride: int, width: int, grad: int) -> None:
    """For out[r] = matrix[r] . x, where `g` is the gradient of out."""
    whole = width & -4
    for k in range(0, whole, 4):
        part = load(x + k)
        gx = splat(0.0)
        for r in range(rows):
            at = matrix + r * stride + k
            gx += g[r] * load(at)
            store(at + grad, load(at + grad) + g[r] * part)
        store(x + grad + k, load(x + grad + k) + gx)
    for k in range(whole, width):
        for r in range(rows):
            x[grad + k] += g[r] * matrix[r * stride + k]
            matrix[grad + r * stride + k] += g[r] * x[k]


@inline
def mix_backward(g: Pointer, factors: Pointer, matrix: Pointer, rows: int, stride: int, width: int, grad: int) -> None:
    """For `mix`, where `g` is the gradient of out."""
    whole = width & -4
    for k in range(0, whole, 4):
        part = load(g + k)
        for r in range(rows):
            at = matrix + r * stride + k
            factors[grad + r] += total(part * load(at))
            store(at + grad, load(at + grad) + factors[r] * part)
    for k in range(whole, width):
        for r in range(rows):
            factors[grad + r] += g[k] * matrix[r * stride + k]
            matrix[grad + r * stride + k] += g[k] * factors[r]
