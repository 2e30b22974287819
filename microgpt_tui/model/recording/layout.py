"""The weights as one flat array, and the matrices within it."""

import random
from collections.abc import Mapping

import numpy as np

from ...api import Matrix
from ...arrays import Floats


class WeightLayout:
    def __init__(self, matrices: Mapping[str, Matrix]) -> None:
        """Lay the matrices out in the order given."""
        self.sizes = {name: (matrix.rows, matrix.columns) for name, matrix in matrices.items()}
        self.size = 0
        self._matrices = dict(matrices)
        self._starts: dict[str, int] = {}
        for name, (rows, columns) in self.sizes.items():
            self._starts[name] = self.size
            self.size += rows * columns

    def initial(self, rng: random.Random, default_std: float) -> Floats:
        """Draw the first weights in the original's order.

        A matrix with a spread of 0 draws nothing, so adding one changes no other.
        """
        weights = np.empty(self.size)
        for name, (rows, columns, std, mean) in self._matrices.items():
            std = default_std if std is None else std
            values = self.matrix(weights, name).reshape(-1)
            values[:] = np.fromiter((rng.gauss(mean, std) for _ in range(rows * columns)), float) if std else mean
        return weights

    def draws(self, default_std: float) -> dict[str, tuple[Matrix, int]]:
        """Return what decides each matrix's first weights: its distribution, and how many draws come before its own."""
        found = {}
        n_drawn = 0
        for name, matrix in self._matrices.items():
            std = default_std if matrix.std is None else matrix.std
            found[name] = matrix._replace(std=std), n_drawn if std else 0
            n_drawn += matrix.rows * matrix.columns if std else 0
        return found

    def matrix(self, flat: Floats, name: str) -> Floats:
        """Return one matrix, as a view into anything that is laid out like the weights."""
        rows, columns = self.sizes[name]
        start = self._starts[name]
        return flat[start : start + rows * columns].reshape(rows, columns)

    def matrices(self, flat: Floats) -> dict[str, Floats]:
        return {name: self.matrix(flat, name) for name in self.sizes}

    def index(self, name: str, row: int, column: int) -> int:
        _, columns = self.sizes[name]
        return self._starts[name] + row * columns + column

    def locate(self, index: int) -> tuple[str, int, int]:
        """Return the matrix, row and column of a weight."""
        name = next(name for name, start in reversed(self._starts.items()) if start <= index)
        _, columns = self.sizes[name]
        row, column = divmod(index - self._starts[name], columns)
        return name, row, column
