"""The state that says which matrix is shown, how, and where its cursor stands."""

from __future__ import annotations

import enum
from dataclasses import dataclass
from typing import NamedTuple

from ....arrays import Floats
from ....probes.parameters import Matrix, matrix
from ...core.context import ViewContext
from ...core.questions import Question, question
from ...core.state import State


class Mode(enum.StrEnum):
    VALUES = "values"
    GRADIENTS = "gradients"
    CHANGES = "changes"

    def of(self, found: Matrix) -> Floats:
        return {Mode.VALUES: found.values, Mode.GRADIENTS: found.gradients, Mode.CHANGES: found.changes}[self]


@dataclass(frozen=True)
class WeightsState(State):
    matrix: int = 0  # taken modulo the number of matrices
    mode: Mode = Mode.VALUES
    row: int = 0
    column: int = 0

    def for_other_data(self) -> WeightsState:
        return WeightsState(mode=self.mode)


class Cursor(NamedTuple):
    name: str
    rows: int
    columns: int
    row: int
    column: int


def cursor(context: ViewContext, name: str | None = None) -> Cursor:
    """Return the cursor in the named matrix or, without a name, in the chosen one."""
    state = context.state(WeightsState)
    sizes = context.setup.layout.sizes
    name = name or list(sizes)[state.matrix % len(sizes)]
    rows, columns = sizes[name]
    return Cursor(name, rows, columns, row=min(state.row, rows - 1), column=min(state.column, columns - 1))


def ask_matrix(context: ViewContext) -> Question[Matrix]:
    return question(matrix, cursor(context).name)
