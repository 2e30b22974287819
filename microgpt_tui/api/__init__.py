"""All that a model's file needs, and all that it may rely on. docs/models.md has the contract."""

from ..engine.choices import detach, erf, top_k, where
from ..engine.noise import dropout, is_training
from ..engine.recorder import Weights, named
from ..engine.value import Value, Vector, dot, largest, log_sum_exp, pick, total
from ..shape import Shape
from .matrix import Matrix

__all__ = [
    "Matrix",
    "Shape",
    "Value",
    "Vector",
    "Weights",
    "detach",
    "dot",
    "dropout",
    "erf",
    "is_training",
    "largest",
    "log_sum_exp",
    "named",
    "pick",
    "top_k",
    "total",
    "where",
]
