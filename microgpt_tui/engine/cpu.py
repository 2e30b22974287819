"""What compiled code needs of the CPU besides arithmetic: atomic counters, and a way round denormal numbers."""

from llvmlite import ir
from numba import types
from numba.core import cgutils

from .lanes import INT32, INT64, Builder, Code, call_intrinsic, nothing, primitive
from .target import IS_X86

DENORMALS_ARE_ZERO = 0x8040  # as operands and as results, in the MXCSR register


@primitive(lambda _: types.int64)
def atomic_load(builder: Builder, at: Code) -> Code:
    return builder.load_atomic(at, "acquire", align=8)


@primitive(nothing)
def atomic_increment(builder: Builder, at: Code) -> Code:
    builder.atomic_rmw("add", at, INT64(1), "acq_rel")


@primitive(lambda *_: types.boolean)
def compare_and_swap(builder: Builder, at: Code, expected: Code, new: Code) -> Code:
    return builder.extract_value(builder.cmpxchg(at, expected, new, "acq_rel", "acquire"), 1)


@primitive(lambda: types.int64)
def flush_denormals(builder: Builder) -> Code:
    """Make this thread treat denormal numbers as zero, and return the mode to restore.

    Dead units decay to such numbers, and many x86 CPUs are slow on them.
    """
    if not IS_X86:
        return INT64(0)
    slot = cgutils.alloca_once(builder, INT32)
    call_intrinsic(builder, "llvm.x86.sse.stmxcsr", ir.VoidType(), builder.bitcast(slot, cgutils.voidptr_t))
    before = builder.zext(builder.load(slot), INT64)
    _set_mode(builder, builder.or_(before, INT64(DENORMALS_ARE_ZERO)))
    return before


def _set_mode(builder: Builder, mode: Code) -> Code:
    if IS_X86:
        slot = cgutils.alloca_once_value(builder, builder.trunc(mode, INT32))
        call_intrinsic(builder, "llvm.x86.sse.ldmxcsr", ir.VoidType(), builder.bitcast(slot, cgutils.voidptr_t))


restore_mode = primitive(nothing)(_set_mode)
