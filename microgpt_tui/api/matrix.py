"""The size of a weight matrix, and how its first values are drawn."""

from typing import NamedTuple


class Matrix(NamedTuple):
    rows: int
    columns: int
    std: float | None = None  # None is the run's --init-std
    mean: float = 0.0

    @classmethod
    def zeros(cls, rows: int, columns: int) -> "Matrix":
        return cls(rows, columns, std=0.0)

    @classmethod
    def ones(cls, rows: int, columns: int) -> "Matrix":
        return cls(rows, columns, std=0.0, mean=1.0)
