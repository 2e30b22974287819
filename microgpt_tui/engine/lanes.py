"""Short vectors of doubles, and raw pointers, for compiled code. LLVM maps them onto whatever the CPU has.

Vectors take + - * / with each other and with numbers. Pointers take `pointer + n` and `pointer[n]`, unchecked.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.typing.templates import ConcreteTemplate, infer_global

Lanes: TypeAlias = Any
Pointer: TypeAlias = Any
Code: TypeAlias = Any  # a value in LLVM's terms
Builder: TypeAlias = Any

DOUBLE = ir.DoubleType()
INT32 = ir.IntType(32)
INT64 = ir.IntType(64)


class LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, size: int) -> None:
        self.size = size
        self.llvm = ir.VectorType(DOUBLE, size)
        super().__init__(f"lanes{size}")


extending.register_model(LanesType)(lambda manager, kind: extending.models.PrimitiveModel(manager, kind, kind.llvm))
FOUR = LanesType(4)
SIXTEEN = LanesType(16)
NUMBERS = types.CPointer(types.float64)
_signatures: dict[Any, list[Any]] = {}


def _primitive(result: Any, *parameters: Any) -> Callable[[Callable[..., Code]], Callable[..., Any]]:
    """Make `emit(builder, *arguments)` callable from compiled code."""

    def define(emit: Callable[..., Code]) -> Callable[..., Any]:
        def handle(*_: Any) -> Any:
            raise NotImplementedError(f"{emit.__name__} exists only in compiled code")

        _overload(handle, result, parameters, emit)
        return handle

    return define


def _overload(function: Any, result: Any, parameters: tuple[Any, ...], emit: Callable[..., Code]) -> None:
    if function not in _signatures:
        _signatures[function] = []
        template = type("Typing", (ConcreteTemplate,), {"key": function, "cases": _signatures[function]})
        infer_global(function, types.Function(template))
    _signatures[function].append(result(*parameters))
    extending.lower_builtin(function, *parameters)(lambda _context, builder, _signature, args: emit(builder, *args))


def _shuffle(builder: Builder, x: Code, y: Code, order: Iterable[int]) -> Code:
    indices = list(order)
    return builder.shuffle_vector(x, y, ir.VectorType(INT32, len(indices))(indices))


def _spread(builder: Builder, x: Code, size: int) -> Code:
    if isinstance(x.type, ir.VectorType):
        return x
    first = builder.insert_element(ir.VectorType(x.type, size)(None), x, INT32(0))
    return _shuffle(builder, first, first, [0] * size)


def _load(builder: Builder, at: Code, size: int) -> Code:
    return builder.load(builder.bitcast(at, ir.VectorType(DOUBLE, size).as_pointer()), align=8)


def _store(builder: Builder, at: Code, x: Code) -> Code:
    builder.store(x, builder.bitcast(at, x.type.as_pointer()), align=8)


def _arithmetic(instruction: str, size: int) -> Callable[..., Code]:
    return lambda builder, x, y: getattr(builder, instruction)(
        _spread(builder, x, size), _spread(builder, y, size), flags=["contract"]
    )


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _kind in (FOUR, SIXTEEN):
        for _pair in ((_kind, _kind), (_kind, types.float64), (types.float64, _kind)):
            _overload(getattr(operator, _name), _kind, _pair, _arithmetic(_instruction, _kind.size))
for _kind in (FOUR, SIXTEEN):
    _overload(operator.iadd, _kind, (_kind, _kind), _arithmetic("fadd", _kind.size))
for _element in (types.float64, types.int32):
    _kind = types.CPointer(_element)
    _overload(operator.add, _kind, (_kind, types.int64), lambda builder, at, offset: builder.gep(at, [offset]))


@extending.intrinsic  # type: ignore[untyped-decorator]
def address(_: Any, array: Any) -> Any:
    """A pointer to the start of a contiguous array."""
    return types.CPointer(array.dtype)(
        array
    ), lambda context, builder, _, args: context.make_array(array)(context, builder, args[0]).data


# Both directions of a replay: (code, its columns, instructions, runs, values, and three whole numbers).
REPLAY = types.none(
    types.CPointer(types.int32), types.int64, types.int64, types.CPointer(types.int32), NUMBERS, *[types.int64] * 3
)


@_primitive(types.none, types.int64, *REPLAY.args)
def call(builder: Builder, routine: Code, *arguments: Code) -> Code:
    kind = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
    builder.call(builder.inttoptr(routine, kind.as_pointer()), arguments)


wide = _primitive(types.int64, types.int32)(lambda builder, x: builder.sext(x, INT64))
load = _primitive(FOUR, NUMBERS)(lambda builder, at: _load(builder, at, 4))
load16 = _primitive(SIXTEEN, NUMBERS)(lambda builder, at: _load(builder, at, 16))
store = _primitive(types.none, NUMBERS, FOUR)(_store)
store16 = _primitive(types.none, NUMBERS, SIXTEEN)(_store)
splat = _primitive(FOUR, types.float64)(lambda builder, x: _spread(builder, x, 4))
zeros16 = _primitive(SIXTEEN)(lambda _: SIXTEEN.llvm(None))


@_primitive(SIXTEEN, NUMBERS, types.int64)
def load_rows(builder: Builder, at: Code, stride: Code) -> Code:
    """Four numbers from each of four rows that lie `stride` apart."""
    a, b, c, d = (_load(builder, builder.gep(at, [builder.mul(stride, INT64(row))]), 4) for row in range(4))
    return _shuffle(builder, _shuffle(builder, a, b, range(8)), _shuffle(builder, c, d, range(8)), range(16))


@_primitive(FOUR, SIXTEEN)
def row_totals(builder: Builder, x: Code) -> Code:
    """The sum of each of the four rows."""
    a, b, c, d = (_shuffle(builder, x, x, range(row, row + 4)) for row in range(0, 16, 4))

    def fold(y: Code, z: Code, left: list[int], right: list[int]) -> Code:
        return builder.fadd(_shuffle(builder, y, z, left), _shuffle(builder, y, z, right))

    ab, cd = (fold(y, z, [0, 5, 2, 7], [1, 4, 3, 6]) for y, z in ((a, b), (c, d)))
    return fold(ab, cd, [0, 1, 6, 7], [2, 3, 4, 5])


@_primitive(types.float64, FOUR)
def total(builder: Builder, x: Code) -> Code:
    half = builder.fadd(_shuffle(builder, x, x, [0, 1]), _shuffle(builder, x, x, [2, 3]))
    return builder.fadd(*(builder.extract_element(half, INT32(lane)) for lane in range(2)))


@_primitive(types.float64, FOUR, types.int64)
def lane(builder: Builder, x: Code, index: Code) -> Code:
    return builder.extract_element(x, index)


@_primitive(FOUR, types.int64, FOUR)
def first(builder: Builder, count: Code, x: Code) -> Code:
    """The first `count` lanes, and zero in the rest whatever they held."""
    wanted = builder.icmp_signed("<", ir.VectorType(INT64, 4)([0, 1, 2, 3]), _spread(builder, count, 4))
    return builder.select(wanted, x, FOUR.llvm(None))


@_primitive(FOUR, FOUR, FOUR, FOUR, FOUR)
def if_less(builder: Builder, x: Code, y: Code, then: Code, otherwise: Code) -> Code:
    return builder.select(builder.fcmp_ordered("<", x, y), then, otherwise)


@_primitive(FOUR, FOUR)
def sqrt(builder: Builder, x: Code) -> Code:
    kind = ir.FunctionType(FOUR.llvm, [FOUR.llvm])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.sqrt.v4f64"), [x])


@_primitive(SIXTEEN, SIXTEEN)
def rough_sqrt(builder: Builder, x: Code) -> Code:
    """In single precision, which takes a third of the time."""
    singles = ir.VectorType(ir.FloatType(), 16)
    root = cgutils.get_or_insert_function(builder.module, ir.FunctionType(singles, [singles]), "llvm.sqrt.v16f32")
    return builder.fpext(builder.call(root, [builder.fptrunc(x, singles)]), SIXTEEN.llvm)


@_primitive(FOUR, FOUR)
def low_bits_as_exponent(builder: Builder, x: Code) -> Code:
    whole = ir.VectorType(INT64, 4)
    return builder.bitcast(builder.shl(builder.bitcast(x, whole), whole([52] * 4)), FOUR.llvm)
