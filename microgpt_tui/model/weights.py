"""The weights as one flat array, and the matrices within it."""

import random

import numpy as np

from ..arrays import Floats
from . import gpt
from .shape import Shape

INITIAL_SPREAD = 0.08


def count(shape: Shape) -> int:
    return sum(rows * columns for rows, columns in gpt.matrices(shape).values())


def initial(shape: Shape, rng: random.Random) -> Floats:
    """Drawn in the original's order, so that they are the original's."""
    size = count(shape)
    return np.fromiter((rng.gauss(0, INITIAL_SPREAD) for _ in range(size)), np.float64, size)


def by_name(shape: Shape, flat: Floats) -> dict[str, Floats]:
    """Views of anything that is laid out like the weights."""
    matrices = {}
    start = 0
    for name, (rows, columns) in gpt.matrices(shape).items():
        matrices[name] = flat[start : start + rows * columns].reshape(rows, columns)
        start += rows * columns
    return matrices


def index(shape: Shape, name: str, row: int, column: int) -> int:
    start = 0
    for other, (rows, columns) in gpt.matrices(shape).items():
        if other == name:
            return start + row * columns + column
        start += rows * columns
    raise KeyError(name)


def locate(shape: Shape, flat_index: int) -> tuple[str, int, int]:
    """The matrix, row and column of a weight."""
    for name, (rows, columns) in gpt.matrices(shape).items():
        if flat_index < rows * columns:
            return name, *divmod(flat_index, columns)
        flat_index -= rows * columns
    raise IndexError(flat_index)
