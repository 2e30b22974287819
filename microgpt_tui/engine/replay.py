"""Run a tape forwards for values and backwards for gradients."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from . import elementwise, functions, products, rows
from . import tape as t
from .jit import inline, routine
from .lanes import REPLAY, Pointer, address, call, wide

PAGE = 512  # slots


class Machine(NamedTuple):
    """A tape, and memory of its own to run in."""

    code: Ints
    runs: Ints
    values: Floats
    grads: Floats
    grad: int  # how many slots after a value its gradient lies
    forward: int  # the address of the compiled `_forward`
    backward: int  # and of `_backward`


def machine(tape: t.Tape) -> Machine:
    size = len(tape.blank)
    pages = math.ceil(size / PAGE)
    grad = pages * PAGE + PAGE // 2  # half a page out of step, or the CPU mistakes one for the other
    memory = aligned(grad + size)
    memory[:size] = tape.blank
    return Machine(
        code=tape.code,
        runs=tape.runs,
        values=memory[:size],
        grads=memory[grad:],
        grad=grad,
        forward=routine(_forward, REPLAY).address,
        backward=routine(_backward, REPLAY).address,
    )


def aligned(size: int) -> Floats:
    """Zeros that start on a cache line, with room after them for one vector."""
    memory = np.zeros(size + 24)
    bytes_to_skip = -memory.ctypes.data % 64
    start = bytes_to_skip // memory.itemsize
    return memory[start : start + size]


@inline
def forward(m: Machine, start: int, stop: int, instructions: int) -> None:
    """Compute the positions from `start` up to `stop`, given the earlier ones, with the first `instructions`."""
    call(m.forward, address(m.code), m.code.shape[1], instructions, address(m.runs), address(m.values), 0, start, stop)


@inline
def backward(m: Machine, stop: int, keep: bool) -> None:
    """Pass the gradients set on outputs down to the weights, adding to theirs. Clear the others, unless `keep`."""
    code = m.code
    call(m.backward, address(code), code.shape[1], len(code), address(m.runs), address(m.values), m.grad, stop, keep)


def _forward(
    code: Pointer, columns: int, instructions: int, runs: Pointer, values: Pointer, _grad: int, start: int, stop: int
) -> None:
    for index in range(instructions):
        instruction = code + index * columns
        op = instruction[t.OP]
        low = instruction[t.ENDS + start]
        count = instruction[t.ENDS + stop] - low
        run = runs + instruction[t.FIRST_RUN] * t.RUN
        if op < t.MATMUL:
            base = values + low
            if op < t.SQUARE:
                elementwise.forward(op, base + run[t.OUT], base + run[t.A], base + run[t.B], count)
            else:
                functions.forward(op, base + run[t.OUT], base + run[t.A], base + run[t.B], count)
            continue
        run = run + low * t.RUN
        if op == t.MATMUL:
            if count:
                out = values + run[t.OUT]
                a = values + run[t.A]
                b = values + run[t.B]
                products.multiply(out, a, b, count, run[t.COUNT], run[t.LENGTH])
            continue
        for _ in range(count):
            out = values + run[t.OUT]
            a = values + run[t.A]
            b = values + run[t.B]
            size = run[t.COUNT]
            stride = run[t.STRIDE]
            length = run[t.LENGTH]
            run = run + t.RUN
            if op == t.REPEAT:
                rows.fill(out, size, a[0])
            elif op == t.MATVEC:
                for i in range(size):
                    out[i] = products.dot(a + i * stride, b, length)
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
                source = a + int(b[0]) * stride if op == t.PICK else a
                rows.copy(out, source, size)


def _backward(
    code: Pointer, columns: int, instructions: int, runs: Pointer, values: Pointer, grad: int, stop: int, keep: int
) -> None:
    for index in range(instructions - 1, -1, -1):
        instruction = code + index * columns
        op = instruction[t.OP]
        count = wide(instruction[t.ENDS + stop])
        run = runs + instruction[t.FIRST_RUN] * t.RUN
        out = values + run[t.OUT]
        a = values + run[t.A]
        b = values + run[t.B]
        written = 0
        out_grads = out + grad
        if op < t.MATMUL:
            if op < t.SQUARE:
                elementwise.backward(op, out, a, b, count, grad)
            else:
                functions.backward(op, out, a, b, count, grad)
            written = count
        elif op == t.MATMUL:
            size = wide(run[t.COUNT])
            length = wide(run[t.LENGTH])
            products.accumulate(b + grad, count, out_grads, across=size, along=1, source=a, terms=size, width=length)
            products.accumulate(a + grad, size, out_grads, across=1, along=size, source=b, terms=count, width=length)
            written = count * size
        else:
            for _ in range(count):
                out = values + run[t.OUT]
                a = values + run[t.A]
                b = values + run[t.B]
                size = run[t.COUNT]
                stride = run[t.STRIDE]
                length = run[t.LENGTH]
                g = out + grad
                run = run + t.RUN
                written = written + size
                if op == t.REPEAT:
                    a[grad] += rows.row_total(g, size)
                elif op == t.MATVEC:
                    products.matvec_backward(g, a, b, size, stride, length, grad)
                elif op == t.VECMAT:
                    products.mix_backward(g, b, a, length, stride, size, grad)
                elif op == t.TOTAL:
                    for k in range(length):
                        a[grad + k] += g[0]
                elif op == t.LARGEST:
                    a[grad + rows.row_index(a, length, out[0])] += g[0]
                elif op == t.LOG_SUM_EXP:
                    rows.log_sum_exp_backward(a, length, out[0], g[0], grad)
                elif op == t.ZERO:
                    g[0] = 0.0
                else:
                    source = a + int(b[0]) * stride if op == t.PICK else a
                    rows.add_row(source + grad, g, size)
        if not keep:
            rows.fill(out_grads, written, 0.0)
