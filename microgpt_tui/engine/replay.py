"""Run a tape forwards for values and backwards for gradients."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from . import elementwise, functions, products, row_runs, rows
from . import tape as t
from .jit import inline, pointer_to, routine, signature_of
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
    numbers = pointer_to(dtype)
    tables = pointer_to(np.int32), int, int, pointer_to(np.int32)
    common = *tables, int, numbers, numbers, int
    multiply = numbers, int, int, numbers, int, int, numbers, int, int, int
    return Machine(
        code=tape.code,
        runs=tape.runs,
        transposes=tape.transposes,
        values=memory[:size],
        grads=memory[grad:],
        shared=sharing.shared if sharing else memory[: tape.n_shared],
        forward=routine(_forward, signature_of(*common, int, int)).address,
        backward=routine(_backward, signature_of(*common, numbers, numbers, int, int)).address,
        multiply=routine(products.multiply, signature_of(*multiply)).address,
    )


def aligned(size: int, dtype: Any = np.float64) -> Floats:
    """Allocate zeros that start on a cache line, with room after them for one vector."""
    memory = np.zeros(size + 2 * t.PADDING, dtype)
    start = -memory.ctypes.data % LINE_BYTES // memory.itemsize
    return memory[start : start + size]


@inline
def transpose_weights(m: Machine, part: int, n_parts: int) -> None:
    """Transpose one part of the weights. All parts must be done between an update and the next replay."""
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
        if op == t.MATMUL:
            size = run[t.COUNT]
            length = run[t.LENGTH]
            out = values + run[t.OUT] + low * size
            x = _at(values, shared, n_shared, run[t.B]) + low * length
            call(multiply, out, count, size, x, length, 1, shared + run[t.STRIDE], _padded(size), length, 0)
            continue
        is_one_run = instruction[t.IS_ONE_RUN]
        skipped = low if is_one_run else 0
        run = run + (low - skipped) * t.RUN
        for _ in range(1 if is_one_run else count):
            out = values + run[t.OUT] + skipped * run[t.COUNT]
            a = _at(values, shared, n_shared, run[t.A]) + skipped * run[t.A_STEP]
            b = _at(values, shared, n_shared, run[t.B]) + skipped * run[t.B_STEP]
            row_runs.forward(op, out, a, b, run, count if is_one_run else run[t.TIMES])
            run = run + t.RUN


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
        is_one_run = instruction[t.IS_ONE_RUN]
        for _ in range(min(1, count) if is_one_run else count):
            out = values + run[t.OUT]
            a = _at(values, shared, n_shared, run[t.A])
            b = _at(values, shared, n_shared, run[t.B])
            g = grads + run[t.OUT]
            ga = _at(grads, weight_grads, n_shared, run[t.A])
            gb = _at(grads, weight_grads, n_shared, run[t.B])
            if op < t.SQUARE:
                elementwise.backward(op, out, a, b, g, ga, gb, count)
                written = count
            elif op < t.MATMUL:
                functions.backward(op, out, a, b, g, ga, count)
                written = count
            elif op == t.MATMUL:
                size = run[t.COUNT]
                length = run[t.LENGTH]
                call(multiply, gb, count, length, g, size, 1, a, length, size, 1)
                call(multiply, ga, size, length, g, 1, size, b, length, count, 1)
                written = count * size
            else:
                times = count if is_one_run else run[t.TIMES]
                row_runs.backward(op, out, a, b, g, ga, gb, run, times)
                written += times * run[t.COUNT]
            run = run + t.RUN
        if not keep:
            rows.fill(out_grads, written, 0.0)
