"""The Weights view, which shows every weight, and a map of the letters."""

from ....charts.canvas import Rect
from ...core.context import ViewContext
from ...core.view import Layout, View
from ...widgets import glossary
from . import keys
from .cell import CELL
from .letters import LETTERS
from .matrix import MATRIX


def layout(area: Rect, _: ViewContext) -> Layout:
    matrix, right = area.cut_left(area.width * 3 // 5 if area.width > 100 else area.width // 2 - 1)
    cell, letters = right.cut_top(6 if area.height < 30 else 14)
    return {MATRIX: matrix, CELL: cell, LETTERS: letters}


WEIGHTS = View(
    name="Weights",
    about="What did it learn? Every weight, and the letters as it sees them.",
    panes=(MATRIX, CELL, LETTERS),
    layout=layout,
    shortcuts=(keys.MATRICES, keys.MODE, keys.ROWS, keys.COLUMNS, keys.OPEN_GRAPH),
    glossary=glossary.MATRICES,
)
