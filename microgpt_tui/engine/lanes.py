"""Vectors as wide as the CPU's, of float32 or float64, and raw pointers, for compiled code.

A kernel is written once: its vectors take their type from the pointers that it is given.
Vectors take + - * / with each other and with numbers. Pointers take `pointer + n` and `pointer[n]`, unchecked.
"""

import functools
import operator
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global

from .target import VECTOR_BYTES

Lanes: TypeAlias = Any
Pointer: TypeAlias = Any
Kind: TypeAlias = Any  # a type in Numba's terms
Code: TypeAlias = Any  # a value in LLVM's terms
Builder: TypeAlias = Any

INT32 = ir.IntType(32)
INT64 = ir.IntType(64)


class LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Kind, size: int) -> None:
        self.dtype = dtype
        self.size = size
        super().__init__(f"{size} x {dtype}")


@extending.register_model(LanesType)
class LanesModel(extending.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: LanesType) -> None:
        super().__init__(manager, kind, ir.VectorType(manager.lookup(kind.dtype).get_value_type(), kind.size))


def lanes_of(kind: Kind) -> LanesType:
    """Return the type of vector that goes with a pointer or a vector."""
    return kind if isinstance(kind, LanesType) else LanesType(kind.dtype, VECTOR_BYTES * 8 // kind.dtype.bitwidth)


def primitive(result: Callable[..., Kind]) -> Callable[[Callable[..., Code]], Callable[..., Any]]:
    """Make `emit(builder, *arguments)` callable from compiled code. `result` gives its type from the arguments'."""

    def define(emit: Callable[..., Code]) -> Callable[..., Any]:
        def handle(*_: Any) -> Any:
            raise NotImplementedError(f"{emit.__name__} exists only in compiled code")

        _overload(handle, result, emit, types.VarArg(types.Any))
        return handle

    return define


def _overload(function: Any, result: Callable[..., Kind], emit: Callable[..., Code], *pattern: Any) -> None:
    def generic(_: Any, kinds: tuple[Kind, ...], _keywords: Any) -> Any:
        kinds = tuple(types.int64 if isinstance(kind, types.Integer) else types.unliteral(kind) for kind in kinds)
        returned = result(*kinds)
        return returned and returned(*kinds)

    infer_global(function, types.Function(type("Typing", (AbstractTemplate,), {"key": function, "generic": generic})))
    extending.lower_builtin(function, *pattern)(lambda _context, builder, _signature, args: emit(builder, *args))


def nothing(*_: Kind) -> Kind:
    return types.none


def _same(like: Kind, *_: Kind) -> Kind:
    return lanes_of(like)


def _number(like: Kind, *_: Kind) -> Kind:
    return like.dtype


# In LLVM's terms


def bytes_of(number: Any) -> int:
    return 4 if isinstance(number, ir.FloatType) else 8


def vector_of(like: Code) -> Any:
    if isinstance(like.type, ir.VectorType):
        return like.type
    return ir.VectorType(like.type.pointee, VECTOR_BYTES // bytes_of(like.type.pointee))


def shuffle(builder: Builder, x: Code, y: Code, order: Iterable[int]) -> Code:
    indices = list(order)
    return builder.shuffle_vector(x, y, ir.VectorType(INT32, len(indices))(indices))


def spread(builder: Builder, x: Code, vector: Any) -> Code:
    if isinstance(x.type, ir.VectorType):
        return x
    if x.type != vector.element:
        narrows = isinstance(vector.element, ir.FloatType)
        x = builder.fptrunc(x, vector.element) if narrows else builder.fpext(x, vector.element)
    first_lane = builder.insert_element(vector(None), x, INT32(0))
    return shuffle(builder, first_lane, first_lane, [0] * vector.count)


def emit_load(builder: Builder, at: Code, vector: Any) -> Code:
    return builder.load(builder.bitcast(at, vector.as_pointer()), align=4)


def emit_store(builder: Builder, at: Code, x: Code) -> Code:
    builder.store(x, builder.bitcast(at, x.type.as_pointer()), align=4)


def emit_store_first(builder: Builder, at: Code, x: Code, count: Code) -> Code:
    pointer = builder.bitcast(at, x.type.as_pointer())
    name = f"llvm.masked.store.{_suffix(x.type)}.p0"
    call_intrinsic(builder, name, ir.VoidType(), x, pointer, INT32(4), _mask(builder, count, x.type.count))


def prefetch_to_write(builder: Builder, at: Code) -> Code:
    address = builder.bitcast(at, cgutils.voidptr_t)
    call_intrinsic(builder, "llvm.prefetch.p0", ir.VoidType(), address, INT32(1), INT32(3), INT32(1))


def call_intrinsic(builder: Builder, name: str, result: Any, *arguments: Code) -> Code:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def _suffix(vector: Any) -> str:
    return f"v{vector.count}f{8 * bytes_of(vector.element)}"


def _mask(builder: Builder, count: Code, size: int) -> Code:
    numbers = ir.VectorType(INT32, size)
    return builder.icmp_signed("<", numbers(list(range(size))), spread(builder, builder.trunc(count, INT32), numbers))


def _arithmetic(instruction: str, builder: Builder, x: Code, y: Code) -> Code:
    vector = x.type if isinstance(x.type, ir.VectorType) else y.type
    return getattr(builder, instruction)(spread(builder, x, vector), spread(builder, y, vector), flags=["contract"])


def _either(*kinds: Kind) -> Kind:
    return next((kind for kind in kinds if isinstance(kind, LanesType)), None)


for _name, _instruction in {"add": "fadd", "iadd": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _pattern in ((LanesType, LanesType), (LanesType, types.Float), (types.Float, LanesType)):
        _overload(getattr(operator, _name), _either, functools.partial(_arithmetic, _instruction), *_pattern)
_overload(
    operator.add,
    lambda at, _: at if isinstance(at, types.CPointer) else None,
    lambda builder, at, offset: builder.gep(at, [offset]),
    types.CPointer,
    types.Integer,
)


# For compiled code


@extending.intrinsic  # type: ignore[untyped-decorator]
def address(_: Any, array: Any) -> Any:
    """Return a pointer to the start of a contiguous array."""

    def emit(context: Any, builder: Builder, _: Any, arguments: list[Code]) -> Code:
        return context.make_array(array)(context, builder, arguments[0]).data

    return types.CPointer(array.dtype)(array), emit


@primitive(nothing)
def call(builder: Builder, routine: Code, *arguments: Code) -> Code:
    """Call a routine by its address. Whole numbers arrive as int64."""
    kind = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
    builder.call(builder.inttoptr(routine, kind.as_pointer()), arguments)


wide = primitive(lambda _: types.int64)(lambda _, x: x)
"""As an int64."""
width = primitive(lambda _: types.int64)(lambda _, like: INT64(vector_of(like).count))
"""How many lanes a vector has, or a pointer's vectors."""
is_single = primitive(lambda _: types.boolean)(lambda _, like: ir.IntType(1)(bytes_of(vector_of(like).element) == 4))
load = primitive(_same)(lambda builder, at: emit_load(builder, at, vector_of(at)))
load_like = primitive(_same)(lambda builder, like, at: emit_load(builder, at, like.type))
store = primitive(nothing)(emit_store)
splat = primitive(_same)(lambda builder, like, x: spread(builder, x, vector_of(like)))


def _zeros(size: int) -> Callable[..., Any]:
    return primitive(lambda like: LanesType(like.dtype, size))(
        lambda _, like: ir.VectorType(vector_of(like).element, size)(None)
    )


zeros4 = _zeros(4)
zeros8 = _zeros(8)


@primitive(lambda _, x: x)
def first(builder: Builder, count: Code, x: Code) -> Code:
    """Keep the first `count` lanes, and zero the rest whatever they held."""
    return builder.select(_mask(builder, count, x.type.count), x, x.type(None))


@primitive(lambda _, x, __: x)
def first_or(builder: Builder, count: Code, x: Code, otherwise: Code) -> Code:
    return builder.select(_mask(builder, count, x.type.count), x, otherwise)


def _selection(comparison: str) -> Callable[..., Any]:
    """Make `f(x, y, then, otherwise)`, which compares x and y lane by lane."""
    return primitive(_same)(
        lambda builder, x, y, then, otherwise: builder.select(builder.fcmp_ordered(comparison, x, y), then, otherwise)
    )


if_less = _selection("<")
if_at_most = _selection("<=")
if_equal = _selection("==")
lane = primitive(_number)(lambda builder, x, index: builder.extract_element(x, index))


@primitive(_same)
def with_lane(builder: Builder, x: Code, index: Code, number: Code) -> Code:
    return builder.insert_element(x, builder.extract_element(spread(builder, number, x.type), index), index)


@primitive(_same)
def rounded(builder: Builder, x: Code) -> Code:
    """Round to whole numbers, and halves to even ones, as Python does."""
    return call_intrinsic(builder, f"llvm.rint.{_suffix(x.type)}", x.type, x)


@primitive(lambda *_: types.int64)
def lane_of(builder: Builder, x: Code, number: Code) -> Code:
    """Return the first lane that holds `number`, or else the count of lanes."""
    bits = ir.IntType(x.type.count)
    matches = builder.bitcast(builder.fcmp_ordered("==", x, spread(builder, number, x.type)), bits)
    return builder.zext(builder.cttz(matches, ir.IntType(1)(0)), INT64)


def _halved(builder: Builder, x: Code, combine: Callable[[Code, Code], Code], until: int) -> Code:
    while x.type.count > until:
        half = x.type.count // 2
        x = combine(shuffle(builder, x, x, range(half)), shuffle(builder, x, x, range(half, 2 * half)))
    return x


def _reduce(builder: Builder, x: Code, combine: Callable[[Code, Code], Code]) -> Code:
    return builder.extract_element(_halved(builder, x, combine, until=1), INT32(0))


@primitive(_number)
def total(builder: Builder, x: Code) -> Code:
    return _reduce(builder, x, builder.fadd)


@primitive(_number)
def largest(builder: Builder, x: Code) -> Code:
    return _reduce(builder, x, lambda a, b: builder.select(builder.fcmp_ordered("<", a, b), b, a))


@primitive(lambda x, *_: LanesType(x.dtype, 4))
def totals(builder: Builder, a: Code, b: Code, c: Code, d: Code) -> Code:
    """Sum each of four vectors. It begins within each four lanes, where shuffles are cheap."""
    if a.type.count < 4:
        a, b, c, d = (shuffle(builder, x, x.type(None), range(4)) for x in (a, b, c, d))
    size = a.type.count

    def fold(x: Code, y: Code, *patterns: list[int]) -> Code:
        """Add two shuffles. In a pattern, 0 to 3 are lanes of x and 4 to 7 are lanes of y."""
        orders = ([four + i % 4 + i // 4 * size for four in range(0, size, 4) for i in each] for each in patterns)
        return builder.fadd(*(shuffle(builder, x, y, order) for order in orders))

    ab, cd = (fold(x, y, [0, 4, 2, 6], [1, 5, 3, 7]) for x, y in ((a, b), (c, d)))
    return _halved(builder, fold(ab, cd, [0, 1, 4, 5], [2, 3, 6, 7]), builder.fadd, until=4)


@primitive(_same)
def sqrt(builder: Builder, x: Code) -> Code:
    return call_intrinsic(builder, f"llvm.sqrt.{_suffix(x.type)}", x.type, x)


@primitive(_same)
def low_bits_as_exponent(builder: Builder, x: Code) -> Code:
    n_bytes = bytes_of(x.type.element)
    whole = ir.VectorType(ir.IntType(8 * n_bytes), x.type.count)
    fraction_bits = 23 if n_bytes == 4 else 52
    return builder.bitcast(builder.shl(builder.bitcast(x, whole), whole([fraction_bits] * whole.count)), x.type)


@primitive(nothing)
def transpose_square(builder: Builder, into: Code, into_stride: Code, source: Code, stride: Code) -> Code:
    """Transpose as many rows as a vector has lanes. Each round interleaves their upper and lower halves."""
    vector = vector_of(source)
    size = vector.count
    half = size // 2
    rows = [emit_load(builder, builder.gep(source, [builder.mul(stride, INT64(i))]), vector) for i in range(size)]
    interleaved = [lane + side for lane in range(size) for side in (0, size)]
    for _ in range(size.bit_length() - 1):
        orders = interleaved[:size], interleaved[size:]
        rows = [shuffle(builder, rows[i], rows[i + half], order) for i in range(half) for order in orders]
    for i, row in enumerate(rows):
        emit_store(builder, builder.gep(into, [builder.mul(into_stride, INT64(i))]), row)
