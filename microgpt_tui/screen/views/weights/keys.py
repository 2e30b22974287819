"""The keys of the Weights view."""

from dataclasses import replace

from ...core.actions import Action, Handler, update
from ...core.context import ViewContext
from ...core.shortcuts import Binding, pair, shortcut
from ...core.state import following
from ..graph.keys import open_at
from .state import Mode, WeightsState, cursor


def put_cursor(row: int, column: int) -> Handler:
    return update(WeightsState, lambda now: replace(now, row=row, column=column))


def _move_cursor(down: int = 0, across: int = 0) -> Handler:
    def handle(context: ViewContext) -> Action:
        at = cursor(context)
        return put_cursor((at.row + down) % at.rows, (at.column + across) % at.columns)

    return handle


def _turn_matrix(by: int) -> Handler:
    return update(WeightsState, lambda now: replace(now, matrix=now.matrix + by))


def _open_graph(context: ViewContext) -> Action:
    at = cursor(context)
    return open_at(context.setup.layout.index(at.name, at.row, at.column))


MATRICES = pair(
    "[ ]",
    Binding("[", "previous matrix", _turn_matrix(-1)),
    Binding("]", "next matrix", _turn_matrix(1)),
    brief="matrix",
)
MODE = shortcut(
    "m",
    "show values, gradients or changes",
    update(WeightsState, lambda now: replace(now, mode=following(now.mode, list(Mode)))),
    brief="mode",
)
ROWS = pair(
    "↑↓",
    Binding("up k", "cursor up", _move_cursor(down=-1)),
    Binding("down j", "cursor down", _move_cursor(down=1)),
    brief="row",
)
COLUMNS = pair(
    "h l",
    Binding("h", "cursor left", _move_cursor(across=-1)),
    Binding("l", "cursor right", _move_cursor(across=1)),
    brief="column",
)
OPEN_GRAPH = shortcut("enter", "see how this weight gets its gradient", _open_graph, brief="graph")
