"""The innermost loop of a matrix product: one tile of the result, held in registers, spelled out for each size."""

from numba.core import cgutils

from . import lanes
from .lanes import INT64, Builder, Code, nothing, primitive
from .target import REGISTERS

PREFETCH_FROM = 24  # terms: they take long enough for the result's memory to arrive meanwhile
MAX_VECTORS = 3
MAX_ROWS = REGISTERS // 4  # with three vectors each, that leaves registers for the operands


@primitive(nothing)
def tile(builder: Builder, n_rows: Code, n_vectors: Code, *operands: Code) -> Code:
    """Compute one tile of a product, given its sizes and then the arguments of `_tile` from `out` on."""
    end = builder.append_basic_block()
    choice = builder.switch(builder.add(builder.mul(n_vectors, INT64(MAX_ROWS)), n_rows), end)
    for vectors in range(1, MAX_VECTORS + 1):
        for rows in range(1, MAX_ROWS + 1):
            block = builder.append_basic_block()
            choice.add_case(vectors * MAX_ROWS + rows, block)
            builder.position_at_end(block)
            _tile(builder, rows, vectors, *operands)
            builder.branch(end)
    builder.position_at_end(end)


def _tile(
    builder: Builder,
    n_rows: int,
    n_vectors: int,
    out: Code,
    out_stride: Code,
    factors: Code,
    across: Code,
    along: Code,
    source: Code,
    stride: Code,
    terms: Code,
    last_lanes: Code,
    adds: Code,
) -> None:
    """Set out[i] to, or raise it by, the sum of factors[i * across + j * along] * source[j * stride].

    The sum is over j, and has at least one term.
    """
    vector = lanes.vector_of(out)

    def at(pointer: Code, row: int, row_stride: Code, column: int = 0) -> Code:
        return builder.gep(pointer, [builder.add(builder.mul(row_stride, INT64(row)), INT64(column * vector.count))])

    places = [(row, column) for row in range(n_rows) for column in range(n_vectors)]
    targets = [at(out, row, out_stride, column) for row, column in places]
    with builder.if_then(builder.icmp_signed(">=", terms, INT64(PREFETCH_FROM))):
        for target in targets:
            lanes.prefetch_to_write(builder, target)
    before = builder.block
    loop = builder.append_basic_block()
    after = builder.append_basic_block()
    builder.branch(loop)
    builder.position_at_end(loop)
    starts = [terms, factors, source, *[vector(None)] * len(places)]
    left, factor_at, source_at, *sums = carried = [builder.phi(start.type) for start in starts]
    parts = [lanes.emit_load(builder, at(source_at, 0, stride, column), vector) for column in range(n_vectors)]
    spread = [lanes.spread(builder, builder.load(at(factor_at, row, across)), vector) for row in range(n_rows)]
    products = [builder.fmul(spread[row], parts[column], flags=["contract"]) for row, column in places]
    sums = [builder.fadd(old, product, flags=["contract"]) for old, product in zip(sums, products)]
    following = [builder.sub(left, INT64(1)), at(factor_at, 1, along), at(source_at, 1, stride), *sums]
    for phi, start, value in zip(carried, starts, following):
        phi.add_incoming(start, before)
        phi.add_incoming(value, loop)
    builder.cbranch(builder.icmp_signed(">", following[0], INT64(0)), loop, after)

    builder.position_at_end(after)
    results = [cgutils.alloca_once_value(builder, value) for value in sums]
    with builder.if_then(builder.icmp_signed("!=", adds, INT64(0))):
        for target, result, value in zip(targets, results, sums):
            builder.store(builder.fadd(lanes.emit_load(builder, target, vector), value), result)
    with builder.if_else(builder.icmp_signed("<", last_lanes, INT64(vector.count))) as (is_cut, is_whole):
        for branch, cut_column in ((is_cut, n_vectors - 1), (is_whole, None)):
            with branch:
                for (_, column), target, result in zip(places, targets, results):
                    if column == cut_column:
                        lanes.emit_store_first(builder, target, builder.load(result), last_lanes)
                    else:
                        lanes.emit_store(builder, target, builder.load(result))
