"""A finding says that something in a model's file has no effect. The model still trains."""

import enum
from typing import NamedTuple


class Kind(enum.Enum):
    UNUSED_MATRIX = enum.auto()  # The loss is not computed from it.
    NO_GRADIENT = enum.auto()  # The loss is computed from the matrix, but no gradient comes back.
    UNREAD_NAME = enum.auto()


class Finding(NamedTuple):
    kind: Kind
    names: tuple[str, ...]  # These are the matrices, or the variable.
    reason: str
    line: int | None = None

    def in_file(self, name: str) -> str:
        return f"{name}, line {self.line}: {self.reason}" if self.line else f"{name}: {self.reason}"
