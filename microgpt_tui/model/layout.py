"""The weights as one flat array, and the matrices within it."""

import random
from collections.abc import Mapping

import numpy as np

from ..arrays import Floats

INITIAL_STD = 0.08


class WeightLayout:
    def __init__(self, sizes: Mapping[str, tuple[int, int]]) -> None:
        """`sizes` has the rows and columns of each matrix, in the order in which they lie."""
        self.sizes = dict(sizes)
        self.size = 0
        self._starts: dict[str, int] = {}
        for name, (rows, columns) in self.sizes.items():
            self._starts[name] = self.size
            self.size += rows * columns

    def initial(self, rng: random.Random) -> Floats:
        """Drawn in the original's order, so that they are the original's."""
        return np.fromiter((rng.gauss(0, INITIAL_STD) for _ in range(self.size)), np.float64, self.size)

    def matrix(self, flat: Floats, name: str) -> Floats:
        """A view into anything that is laid out like the weights."""
        rows, columns = self.sizes[name]
        start = self._starts[name]
        return flat[start : start + rows * columns].reshape(rows, columns)

    def matrices(self, flat: Floats) -> dict[str, Floats]:
        return {name: self.matrix(flat, name) for name in self.sizes}

    def index(self, name: str, row: int, column: int) -> int:
        _, columns = self.sizes[name]
        return self._starts[name] + row * columns + column

    def locate(self, index: int) -> tuple[str, int, int]:
        """The matrix, row and column of a weight."""
        name = next(name for name, start in reversed(self._starts.items()) if start <= index)
        _, columns = self.sizes[name]
        row, column = divmod(index - self._starts[name], columns)
        return name, row, column
