"""Matrix times matrix."""

from .jit import inline
from .lanes import Pointer, transpose_square, width
from .tiles import MAX_ROWS, MAX_VECTORS, tile


def multiply(
    out: Pointer,
    rows: int,
    columns: int,
    factors: Pointer,
    across: int,
    along: int,
    source: Pointer,
    stride: int,
    terms: int,
    adds: int,
) -> None:
    """Row i of `out` becomes, or gains, the sum over j of factors[i * across + j * along] * row j of `source`."""
    lanes = width(out)
    column = 0
    while column < columns:
        n_vectors = _next_size((columns - column + lanes - 1) // lanes, MAX_VECTORS)
        last_lanes = columns - column - (n_vectors - 1) * lanes
        row = 0
        while row < rows:
            n_rows = _next_size(rows - row, MAX_ROWS)
            into = out + (row * columns + column)
            own = factors + row * across
            tile(n_rows, n_vectors, into, columns, own, across, along, source + column, stride, terms, last_lanes, adds)
            row += n_rows
        column += n_vectors * lanes


@inline
def _next_size(left: int, most: int) -> int:
    """Choose the size of the next tile. The last two share what is left, since a very small one is slow."""
    if left <= most:
        return left
    return most if left >= 2 * most else (left + 1) // 2


@inline
def transpose(into: Pointer, into_stride: int, matrix: Pointer, rows: int, columns: int) -> None:
    """Transpose a matrix. It reads and writes whole squares, so `into` needs room for those."""
    lanes = width(into)
    for column in range(0, columns, lanes):
        for row in range(0, rows, lanes):
            transpose_square(into + column * into_stride + row, into_stride, matrix + row * columns + column, columns)
