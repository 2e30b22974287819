"""Matrix times vector, and vector times matrix. `zero` is a vector of the width to work in."""

from . import tape as t
from .jit import inline
from .lanes import Lanes, Pointer, first, load_like, store, total, totals, wide, width
from .rows import evens_first


@inline
def forward(zero: Lanes, op: int, out: Pointer, a: Pointer, b: Pointer, run: Pointer, times: int, length: int) -> None:
    """Multiply the matrix `a`, whose rows have `length`, and the vector `b`. It may write a vector too many."""
    size = wide(run[t.COUNT])
    stride = wide(run[t.STRIDE])
    terms = wide(run[t.LENGTH])
    a_step = wide(run[t.A_STEP])
    b_step = wide(run[t.B_STEP])
    if op == t.MATVEC and size == 1:
        for i in range(times):
            out[i] = _dot(zero, a + i * a_step, b + i * b_step, length)
    elif op == t.MATVEC:
        for i in range(times):
            for r in range(0, size, 4):
                store(out + i * size + r, _four_dots(zero, a + i * a_step, b + i * b_step, r, size, stride, length))
    else:
        for i in range(times):
            for k in range(0, length, width(zero)):
                store(out + i * size + k, _mixed(zero, b + i * b_step, a + i * a_step + k, terms, stride))


@inline
def backward(
    zero: Lanes,
    op: int,
    a: Pointer,
    b: Pointer,
    g: Pointer,
    ga: Pointer,
    gb: Pointer,
    run: Pointer,
    times: int,
    length: int,
) -> None:
    size = wide(run[t.COUNT])
    stride = wide(run[t.STRIDE])
    terms = wide(run[t.LENGTH])
    a_step = wide(run[t.A_STEP])
    b_step = wide(run[t.B_STEP])
    for turn in range(times):
        i = evens_first(turn, times)
        matrix = a + i * a_step
        matrix_grads = ga + i * a_step
        x = b + i * b_step
        x_grads = gb + i * b_step
        own = g + i * size
        if op == t.MATVEC:
            for k in range(0, length, width(zero)):
                mixed = _mixed(zero, own, matrix + k, size, stride)
                store(x_grads + k, load_like(zero, x_grads + k) + first(length - k, mixed))
                _add_outer(matrix_grads + k, own, load_like(zero, x + k), size, stride, length - k)
        else:
            for r in range(0, terms, 4):
                four = _four_dots(zero, matrix, own, r, terms, stride, length)
                store(x_grads + r, load_like(four, x_grads + r) + first(terms - r, four))
            for k in range(0, length, width(zero)):
                _add_outer(matrix_grads + k, x, load_like(zero, own + k), terms, stride, length - k)


@inline
def _dot(zero: Lanes, x: Pointer, y: Pointer, length: int) -> float:
    parts = zero
    for k in range(0, length, width(zero)):
        parts += first(length - k, load_like(zero, x + k) * load_like(zero, y + k))
    result: float = total(parts)
    return result


@inline
def _four_dots(zero: Lanes, matrix: Pointer, x: Pointer, r: int, rows: int, stride: int, length: int) -> Lanes:
    """Return the dot products of x with four rows from r on. The last row stands in for any that are missing."""
    row_a = matrix + r * stride
    row_b = matrix + min(r + 1, rows - 1) * stride
    row_c = matrix + min(r + 2, rows - 1) * stride
    row_d = matrix + min(r + 3, rows - 1) * stride
    last = (length - 1) & -width(zero)  # where the last vector starts
    part = load_like(zero, x + last)
    a = first(length - last, part * load_like(zero, row_a + last))
    b = first(length - last, part * load_like(zero, row_b + last))
    c = first(length - last, part * load_like(zero, row_c + last))
    d = first(length - last, part * load_like(zero, row_d + last))
    for k in range(0, last, width(zero)):
        part = load_like(zero, x + k)
        a += part * load_like(zero, row_a + k)
        b += part * load_like(zero, row_b + k)
        c += part * load_like(zero, row_c + k)
        d += part * load_like(zero, row_d + k)
    return totals(a, b, c, d)


@inline
def _mixed(zero: Lanes, factors: Pointer, column: Pointer, rows: int, stride: int) -> Lanes:
    """Sum factors[r] * column[r]. It keeps two sums, since each addition waits for the one before."""
    even = factors[rows - 1] * load_like(zero, column + (rows - 1) * stride) if rows & 1 else zero
    odd = zero
    for r in range(0, rows - 1, 2):
        even += factors[r] * load_like(zero, column + r * stride)
        odd += factors[r + 1] * load_like(zero, column + (r + 1) * stride)
    return even + odd


@inline
def _add_outer(column: Pointer, factors: Pointer, x: Lanes, rows: int, stride: int, count: int) -> None:
    """Add factors[r] * x to column[r], in the first `count` lanes."""
    for r in range(rows):
        at = column + r * stride
        store(at, load_like(x, at) + first(count, factors[r] * x))
