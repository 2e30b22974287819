"""Kernels for dot products that share their operands: matrix times matrix, and matrix times vector."""

from .jit import inline
from .lanes import Lanes, Pointer, first, load_like, splat, store, store_first, totals, transpose_square, width
from .lanes import zeros4, zeros8
from .tiles import MAX_ROWS, MAX_VECTORS, tile


def multiply(
    out: Pointer,
    rows: int,
    columns: int,
    factors: Pointer,
    across: int,
    along: int,
    source: Pointer,
    stride: int,
    terms: int,
    adds: int,
) -> None:
    """Row i of `out` becomes, or gains, the sum over j of factors[i * across + j * along] * row j of `source`."""
    lanes = width(out)
    column = 0
    while column < columns:
        n_vectors = _next_size((columns - column + lanes - 1) // lanes, MAX_VECTORS)
        last_lanes = columns - column - (n_vectors - 1) * lanes
        row = 0
        while row < rows:
            n_rows = _next_size(rows - row, MAX_ROWS)
            into = out + (row * columns + column)
            own = factors + row * across
            tile(n_rows, n_vectors, into, columns, own, across, along, source + column, stride, terms, last_lanes, adds)
            row += n_rows
        column += n_vectors * lanes


@inline
def _next_size(left: int, most: int) -> int:
    """The last two tiles share what is left, since a very small one is slow."""
    if left <= most:
        return left
    return most if left >= 2 * most else (left + 1) // 2


@inline
def transpose(into: Pointer, into_stride: int, matrix: Pointer, rows: int, columns: int) -> None:
    """Reads and writes whole squares, so `into` needs room for those."""
    lanes = width(into)
    for column in range(0, columns, lanes):
        for row in range(0, rows, lanes):
            transpose_square(into + column * into_stride + row, into_stride, matrix + row * columns + column, columns)


# A matrix whose rows are short, as a head's keys are, gets vectors that fit them.


@inline
def dots(out: Pointer, matrix: Pointer, x: Pointer, rows: int, stride: int, length: int, adds: bool) -> None:
    """out[r] = or += matrix[r] . x. May write up to three slots too many, unless it adds."""
    if length == 4:
        _dots(zeros4(x), out, matrix, x, rows, stride, 4, adds)
    elif length == 8:
        _dots(zeros8(x), out, matrix, x, rows, stride, 8, adds)
    else:
        _dots(splat(x, 0.0), out, matrix, x, rows, stride, length, adds)


@inline
def _dots(
    zero: Lanes, out: Pointer, matrix: Pointer, x: Pointer, rows: int, stride: int, length: int, adds: bool
) -> None:
    for r in range(0, rows, 4):
        row_a = matrix + r * stride
        row_b = matrix + min(r + 1, rows - 1) * stride
        row_c = matrix + min(r + 2, rows - 1) * stride
        row_d = matrix + min(r + 3, rows - 1) * stride
        a = b = c = d = zero
        for k in range(0, length, width(zero)):
            part = load_like(zero, x + k)
            a += first(length - k, part * load_like(zero, row_a + k))
            b += first(length - k, part * load_like(zero, row_b + k))
            c += first(length - k, part * load_like(zero, row_c + k))
            d += first(length - k, part * load_like(zero, row_d + k))
        four = totals(a, b, c, d)
        store(out + r, load_like(four, out + r) + first(rows - r, four) if adds else four)


@inline
def mix(out: Pointer, factors: Pointer, matrix: Pointer, rows: int, stride: int, length: int) -> None:
    """out = the sum of factors[r] * matrix[r]. May write a vector too many."""
    if length == 4:
        _mix(zeros4(out), out, factors, matrix, rows, stride, 4)
    elif length == 8:
        _mix(zeros8(out), out, factors, matrix, rows, stride, 8)
    else:
        _mix(splat(out, 0.0), out, factors, matrix, rows, stride, length)


@inline
def _mix(zero: Lanes, out: Pointer, factors: Pointer, matrix: Pointer, rows: int, stride: int, length: int) -> None:
    for k in range(0, length, width(zero)):
        store(out + k, _mixed(zero, factors, matrix + k, rows, stride))


@inline
def _mixed(zero: Lanes, factors: Pointer, column: Pointer, rows: int, stride: int) -> Lanes:
    """In two sums, since each addition waits for the one before."""
    even = factors[rows - 1] * load_like(zero, column + (rows - 1) * stride) if rows & 1 else zero
    odd = zero
    for r in range(0, rows - 1, 2):
        even += factors[r] * load_like(zero, column + r * stride)
        odd += factors[r + 1] * load_like(zero, column + (r + 1) * stride)
    return even + odd


@inline
def add_mix(out: Pointer, factors: Pointer, matrix: Pointer, rows: int, stride: int, length: int) -> None:
    if length == 4:
        _add_mix(zeros4(out), out, factors, matrix, rows, stride, 4)
    elif length == 8:
        _add_mix(zeros8(out), out, factors, matrix, rows, stride, 8)
    else:
        _add_mix(splat(out, 0.0), out, factors, matrix, rows, stride, length)


@inline
def _add_mix(zero: Lanes, out: Pointer, factors: Pointer, matrix: Pointer, rows: int, stride: int, length: int) -> None:
    for k in range(0, length, width(zero)):
        store(out + k, load_like(zero, out + k) + first(length - k, _mixed(zero, factors, matrix + k, rows, stride)))


@inline
def add_outer(matrix: Pointer, factors: Pointer, x: Pointer, rows: int, stride: int, length: int) -> None:
    """matrix[r] += factors[r] * x."""
    if length == 4:
        _add_outer(zeros4(x), matrix, factors, x, rows, stride, 4)
    elif length == 8:
        _add_outer(zeros8(x), matrix, factors, x, rows, stride, 8)
    else:
        _add_outer(splat(x, 0.0), matrix, factors, x, rows, stride, length)


@inline
def _add_outer(zero: Lanes, matrix: Pointer, factors: Pointer, x: Pointer, rows: int, stride: int, length: int) -> None:
    for k in range(0, length, width(zero)):
        part = load_like(zero, x + k)
        for r in range(rows):
            at = matrix + r * stride + k
            store(at, load_like(zero, at) + first(length - k, factors[r] * part))
