"""Run a tape forwards for values and backwards for gradients."""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import from_dtype, types

from ..arrays import Floats, Ints
from . import elementwise, functions, products, rows
from . import tape as t
from .jit import inline, routine
from .lanes import Pointer, address, call, wide

PAGE_BYTES = 4096
LINE_BYTES = 64


class Machine(NamedTuple):
    """A tape, and memory of its own to run in. Machines on several threads can share one's weights."""

    code: Ints
    runs: Ints
    transposes: Ints
    values: Floats
    grads: Floats
    shared: Floats  # the first slots, with the weights and their transposes: of its own `values`, or of another's
    forward: int  # the addresses of the compiled routines
    backward: int
    multiply: int


def machine(tape: t.Tape, dtype: Any, sharing: Machine | None = None) -> Machine:
    size = len(tape.blank)
    page = PAGE_BYTES // np.dtype(dtype).itemsize
    grad = math.ceil(size / page) * page + page // 2  # half a page out of step, or the CPU mistakes one for the other
    memory = aligned(grad + size, dtype)
    memory[tape.n_shared : size] = tape.blank[tape.n_shared :]
    numbers = types.CPointer(from_dtype(np.dtype(dtype)))
    whole = types.int64
    tables = types.CPointer(types.int32), whole, whole, types.CPointer(types.int32)
    common = *tables, whole, numbers, numbers, whole
    multiply = numbers, whole, whole, numbers, whole, whole, numbers, whole, whole, whole
    return Machine(
        code=tape.code,
        runs=tape.runs,
        transposes=tape.transposes,
        values=memory[:size],
        grads=memory[grad:],
        shared=sharing.shared if sharing else memory[: tape.n_shared],
        forward=routine(_forward, types.none(*common, whole, whole)).address,
        backward=routine(_backward, types.none(*common, numbers, numbers, whole, whole)).address,
        multiply=routine(products.multiply, types.none(*multiply)).address,
    )


def aligned(size: int, dtype: Any = np.float64) -> Floats:
    """Zeros that start on a cache line, with room after them for one vector."""
    memory = np.zeros(size + 2 * t.PADDING, dtype)
    start = -memory.ctypes.data % LINE_BYTES // memory.itemsize
    return memory[start : start + size]


@inline
def transpose_weights(m: Machine, part: int, n_parts: int) -> None:
    """All parts must be done after the weights change, and before a replay."""
    shared = address(m.shared)
    for i in range(len(m.transposes) * part // n_parts, len(m.transposes) * (part + 1) // n_parts):
        job = address(m.transposes) + i * t.RUN
        products.transpose(shared + job[t.OUT], job[t.STRIDE], shared + job[t.A], job[t.COUNT], job[t.LENGTH])


@inline
def forward(m: Machine, start: int, stop: int, instructions: int) -> None:
    """Compute the positions from `start` up to `stop`, given the earlier ones, with the first `instructions`."""
    code = address(m.code)
    runs = address(m.runs)
    values = address(m.values)
    shared = address(m.shared)
    call(m.forward, code, m.code.shape[1], instructions, runs, m.multiply, values, shared, len(m.shared), start, stop)


@inline
def backward(m: Machine, weight_grads: Pointer, stop: int, keep: bool) -> None:
    """Pass the gradients set on outputs down to `weight_grads`, adding to those. Clear the others, unless `keep`."""
    n_instructions, columns = m.code.shape
    call(
        m.backward,
        address(m.code),
        columns,
        n_instructions,
        address(m.runs),
        m.multiply,
        address(m.values),
        address(m.shared),
        len(m.shared),
        address(m.grads),
        weight_grads,
        stop,
        int(keep),
    )


@inline
def _at(own: Pointer, shared: Pointer, n_shared: int, slot: int) -> Pointer:
    return (shared if slot < n_shared else own) + slot


def _forward(
    code: Pointer,
    columns: int,
    instructions: int,
    runs: Pointer,
    multiply: int,
    values: Pointer,
    shared: Pointer,
    n_shared: int,
    start: int,
    stop: int,
) -> None:
    for index in range(instructions):
        instruction = code + index * columns
        op = instruction[t.OP]
        low = instruction[t.ENDS + start]
        count = instruction[t.ENDS + stop] - low
        run = runs + instruction[t.FIRST_RUN] * t.RUN
        if op < t.MATMUL:
            out = values + run[t.OUT] + low
            a = _at(values, shared, n_shared, run[t.A]) + low
            b = _at(values, shared, n_shared, run[t.B]) + (0 if op == t.AFFINE else low)
            if op < t.SQUARE:
                elementwise.forward(op, out, a, b, count)
            else:
                functions.forward(op, out, a, b, count)
            continue
        run = run + low * t.RUN
        if op == t.MATMUL:
            if count:
                size = run[t.COUNT]
                length = run[t.LENGTH]
                x = _at(values, shared, n_shared, run[t.B])
                transposed = shared + run[t.STRIDE]
                call(multiply, values + run[t.OUT], count, size, x, length, 1, transposed, _padded(size), length, 0)
            continue
        for _ in range(count):
            out = values + run[t.OUT]
            a = _at(values, shared, n_shared, run[t.A])
            b = _at(values, shared, n_shared, run[t.B])
            size = wide(run[t.COUNT])
            stride = wide(run[t.STRIDE])
            length = wide(run[t.LENGTH])
            run = run + t.RUN
            if op == t.REPEAT:
                rows.fill(out, size, a[0])
            elif op == t.SHIFT:
                rows.affine(out, a, size, 1.0, b[0])
            elif op == t.SCALE:
                rows.affine(out, a, size, b[0], -0.0)
            elif op == t.MATVEC:
                products.dots(out, a, b, size, stride, length, False)
            elif op == t.VECMAT:
                products.mix(out, b, a, length, stride, size)
            elif op == t.TOTAL:
                out[0] = rows.row_total(a, length)
            elif op == t.LARGEST:
                out[0] = rows.row_largest(a, length)
            elif op == t.LOG_SUM_EXP:
                out[0] = rows.log_sum_exp(a, length)
            elif op == t.ZERO:
                out[0] = 0.0
            else:
                rows.copy(out, a + int(b[0]) * stride if op == t.PICK else a, size)


_padded = inline(t.transposed_stride)


def _backward(
    code: Pointer,
    columns: int,
    instructions: int,
    runs: Pointer,
    multiply: int,
    values: Pointer,
    shared: Pointer,
    n_shared: int,
    grads: Pointer,
    weight_grads: Pointer,
    stop: int,
    keep: int,
) -> None:
    for index in range(instructions - 1, -1, -1):
        instruction = code + index * columns
        op = instruction[t.OP]
        count = wide(instruction[t.ENDS + stop])
        run = runs + instruction[t.FIRST_RUN] * t.RUN
        out_grads = grads + run[t.OUT]
        written = 0
        for _ in range(count if op > t.MATMUL else min(1, count)):
            out = values + run[t.OUT]
            a = _at(values, shared, n_shared, run[t.A])
            b = _at(values, shared, n_shared, run[t.B])
            g = grads + run[t.OUT]
            ga = _at(grads, weight_grads, n_shared, run[t.A])
            gb = _at(grads, weight_grads, n_shared, run[t.B])
            size = wide(run[t.COUNT])
            stride = wide(run[t.STRIDE])
            length = wide(run[t.LENGTH])
            run = run + t.RUN
            if op < t.SQUARE:
                elementwise.backward(op, out, a, b, g, ga, gb, count)
                size = count
            elif op < t.MATMUL:
                functions.backward(op, out, a, b, g, ga, count)
                size = count
            elif op == t.MATMUL:
                call(multiply, gb, count, length, g, size, 1, a, length, size, 1)
                call(multiply, ga, size, length, g, 1, size, b, length, count, 1)
                size *= count
            elif op == t.REPEAT:
                ga[0] += rows.row_total(g, size)
            elif op == t.SHIFT:
                rows.add_row(ga, g, size)
                gb[0] += rows.row_total(g, size)
            elif op == t.SCALE:
                factor_grad = rows.scale_backward(a, ga, g, size, b[0])
                gb[0] += factor_grad
            elif op == t.MATVEC:
                products.add_mix(gb, g, a, size, stride, length)
                products.add_outer(ga, g, b, size, stride, length)
            elif op == t.VECMAT:
                products.dots(gb, a, g, length, stride, size, True)
                products.add_outer(ga, b, g, length, stride, size)
            elif op == t.TOTAL:
                rows.add_number(ga, length, g[0])
            elif op == t.LARGEST:
                ga[rows.row_index(a, length, out[0])] += g[0]
            elif op == t.LOG_SUM_EXP:
                rows.log_sum_exp_backward(a, ga, length, out[0], g[0])
            elif op == t.ZERO:
                g[0] = 0.0
            else:
                rows.add_row(ga + int(b[0]) * stride if op == t.PICK else ga, g, size)
            written += size
        if not keep:
            rows.fill(out_grads, written, 0.0)
