"""Run a tape forwards for values and backwards for gradients."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from . import elementwise, products, rows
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
    forward: int  # the addresses of the two compiled routines
    backward: int


def machine(tape: t.Tape) -> Machine:
    size = len(tape.blank)
    grad = -(-size // PAGE) * PAGE + PAGE // 2  # half a page out of step, or the CPU mistakes one for the other
    memory = aligned(grad + size)
    memory[:size] = tape.blank
    routines = (routine(direction, REPLAY).address for direction in (_forward, _backward))
    return Machine(tape.code, tape.runs, memory[:size], memory[grad:], grad, *routines)


def aligned(size: int) -> Floats:
    """Zeros that start on a cache line, with room after them for one vector."""
    memory = np.zeros(size + 24)
    return memory[-memory.ctypes.data % 64 // 8 :][:size]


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
    code: Pointer, columns: int, instructions: int, runs: Pointer, d: Pointer, _grad: int, start: int, stop: int
) -> None:
    for index in range(instructions):
        line = code + index * columns
        op = line[t.OP]
        low = line[t.ENDS + start]
        count = line[t.ENDS + stop] - line[t.ENDS + start]
        run = runs + line[t.FIRST_RUN] * t.RUN
        if op < t.MATMUL:
            elementwise.forward(op, d + low + run[t.OUT], d + low + run[t.A], d + low + run[t.B], count)
            continue
        run = run + low * t.RUN
        if op == t.MATMUL:
            if count:
                products.multiply(d + run[t.OUT], d + run[t.A], d + run[t.B], count, run[t.COUNT], run[t.LENGTH])
            continue
        for _ in range(count):
            out = d + run[t.OUT]
            a = d + run[t.A]
            b = d + run[t.B]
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
                rows.copy(out, a + int(b[0]) * stride if op == t.PICK else a, size)


def _backward(
    code: Pointer, columns: int, instructions: int, runs: Pointer, d: Pointer, grad: int, stop: int, keep: int
) -> None:
    for index in range(instructions - 1, -1, -1):
        line = code + index * columns
        op = line[t.OP]
        count = wide(line[t.ENDS + stop])
        run = runs + line[t.FIRST_RUN] * t.RUN
        out = d + run[t.OUT]
        a = d + run[t.A]
        b = d + run[t.B]
        written = 0
        used = out + grad
        if op < t.MATMUL:
            elementwise.backward(op, out, a, b, count, grad)
            written = count
        elif op == t.MATMUL:
            size = wide(run[t.COUNT])
            length = wide(run[t.LENGTH])
            products.accumulate(b + grad, count, used, size, 1, a, size, length)
            products.accumulate(a + grad, size, used, 1, size, b, count, length)
            written = count * size
        else:
            for _ in range(count):
                out = d + run[t.OUT]
                a = d + run[t.A]
                b = d + run[t.B]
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
                else:
                    rows.add_row((a + int(b[0]) * stride if op == t.PICK else a) + grad, g, size)
        if not keep:
            rows.fill(used, written, 0.0)
