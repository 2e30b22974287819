"""What did it learn?"""

from ...charts.canvas import Rect
from ...model import weights
from ...probes.nodes import LOSS
from ..panes.graph import visit
from ..panes.letters import LETTERS
from ..panes.matrix import CELL, MATRIX, SHOWINGS, cursor
from ..scene import Scene
from .view import Action, Effect, Layout, View, action, cycling, setting, stepping


def layout(area: Rect, _: Scene) -> Layout:
    matrix, right = area.cut_left(area.width * 3 // 5 if area.width > 100 else area.width // 2 - 1)
    cell, letters = right.cut_top(6 if area.height < 30 else 14)
    return {MATRIX: matrix, CELL: cell, LETTERS: letters}


def _move(down: int, across: int) -> Effect:
    def cell(scene: Scene) -> tuple[int, int]:
        at = cursor(scene)
        return (at.row + down) % at.rows, (at.column + across) % at.columns

    return setting("cell", cell)


def _open_graph(scene: Scene) -> None:
    at = cursor(scene)
    scene.controls.view = "graph"
    scene.controls.zoom = 0
    scene.controls.trail = [LOSS]
    visit(scene, weights.index(scene.shape, at.name, at.row, at.column))


WEIGHTS = View(
    "Weights",
    "What did it learn? Every weight, and the letters as it sees them.",
    (MATRIX, CELL, LETTERS),
    layout,
    (
        Action(
            "[ ]",
            "matrix",
            {"[": ("previous matrix", stepping("matrix", -1)), "]": ("next matrix", stepping("matrix", 1))},
        ),
        action("m", "mode", "show values, gradients or changes", cycling("showing", SHOWINGS)),
        Action("↑↓", "row", {"up k": ("cursor up", _move(-1, 0)), "down j": ("cursor down", _move(1, 0))}),
        Action("h l", "column", {"h": ("cursor left", _move(0, -1)), "l": ("cursor right", _move(0, 1))}),
        action("enter", "graph", "see how this weight gets its gradient", _open_graph),
    ),
)
