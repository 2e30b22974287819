"""One run of an instruction on rows, as many times as it is repeated."""

from . import matvec, rows
from . import tape as t
from .jit import inline
from .lanes import Pointer, splat, wide, zeros4, zeros8


@inline
def forward(op: int, out: Pointer, a: Pointer, b: Pointer, run: Pointer, times: int) -> None:
    size = wide(run[t.COUNT])
    length = wide(run[t.LENGTH])
    a_step = wide(run[t.A_STEP])
    b_step = wide(run[t.B_STEP])
    if op <= t.VECMAT:
        # Short rows, as a head's are, get vectors that fit them.
        row_length = length if op == t.MATVEC else size
        if row_length <= 4:
            matvec.forward(zeros4(a), op, out, a, b, run, times, row_length)
        elif row_length <= 8:
            matvec.forward(zeros8(a), op, out, a, b, run, times, row_length)
        else:
            matvec.forward(splat(a, 0.0), op, out, a, b, run, times, row_length)
    elif op == t.REPEAT:
        for i in range(times):
            rows.fill(out + i * size, size, a[i * a_step])
    elif op == t.SHIFT:
        for i in range(times):
            rows.affine(out + i * size, a + i * a_step, size, 1.0, b[i * b_step])
    elif op == t.SCALE:
        for i in range(times):
            rows.affine(out + i * size, a + i * a_step, size, b[i * b_step], -0.0)
    elif op == t.TOTAL:
        for i in range(times):
            out[i] = rows.row_total(a + i * a_step, length)
    elif op == t.LARGEST:
        for i in range(times):
            out[i] = rows.row_largest(a + i * a_step, length)
    elif op == t.LOG_SUM_EXP:
        for i in range(times):
            out[i] = rows.log_sum_exp(a + i * a_step, length)
    elif op == t.RANK:
        for i in range(times):
            out[i] = rows.rank(a + i * a_step, length, int(b[i * b_step]))
    elif op == t.ZERO:
        out[0] = 0.0
    else:
        for i in range(times):
            picked = int(b[i * b_step]) * run[t.STRIDE] if op == t.PICK else 0
            rows.copy(out + i * size, a + i * a_step + picked, size)


@inline
def backward(
    op: int, out: Pointer, a: Pointer, b: Pointer, g: Pointer, ga: Pointer, gb: Pointer, run: Pointer, times: int
) -> None:
    size = wide(run[t.COUNT])
    length = wide(run[t.LENGTH])
    a_step = wide(run[t.A_STEP])
    b_step = wide(run[t.B_STEP])
    if op <= t.VECMAT:
        row_length = length if op == t.MATVEC else size
        if row_length <= 4:
            matvec.backward(zeros4(a), op, a, b, g, ga, gb, run, times, row_length)
        elif row_length <= 8:
            matvec.backward(zeros8(a), op, a, b, g, ga, gb, run, times, row_length)
        else:
            matvec.backward(splat(a, 0.0), op, a, b, g, ga, gb, run, times, row_length)
    elif op == t.REPEAT:
        for i in range(times):
            ga[i * a_step] += rows.row_total(g + i * size, size)
    elif op == t.SHIFT:
        for i in range(times):
            rows.add_row(ga + i * a_step, g + i * size, size)
            gb[i * b_step] += rows.row_total(g + i * size, size)
    elif op == t.SCALE:
        for i in range(times):
            factor_grad = rows.scale_backward(a + i * a_step, ga + i * a_step, g + i * size, size, b[i * b_step])
            gb[i * b_step] += factor_grad
    elif op == t.TOTAL:
        if length <= 4:
            rows.add_numbers(zeros4(a), ga, a_step, length, g, times)
        elif length <= 8:
            rows.add_numbers(zeros8(a), ga, a_step, length, g, times)
        else:
            rows.add_numbers(splat(a, 0.0), ga, a_step, length, g, times)
    elif op == t.LARGEST:
        for i in range(times):
            ga[i * a_step + rows.row_index(a + i * a_step, length, out[i])] += g[i]
    elif op == t.LOG_SUM_EXP:
        for i in range(times):
            rows.log_sum_exp_backward(a + i * a_step, ga + i * a_step, length, out[i], g[i])
    elif op == t.ZERO:
        g[0] = 0.0
    elif op != t.RANK:
        for i in range(times):
            picked = int(b[i * b_step]) * run[t.STRIDE] if op == t.PICK else 0
            rows.add_row(ga + i * a_step + picked, g + i * size, size)
