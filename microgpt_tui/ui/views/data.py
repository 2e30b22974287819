"""The data."""

from ...charts.canvas import Rect
from ..panes.documents import DOCUMENTS
from ..panes.lengths import LENGTHS
from ..panes.vocabulary import VOCABULARY
from ..scene import Scene
from .view import Action, Effect, Layout, View, setting


def layout(area: Rect, _: Scene) -> Layout:
    left, vocabulary = area.cut_left(max(area.width * 3 // 5, area.width - 56))
    documents, lengths = left.cut_top(area.height * 3 // 5)
    return {DOCUMENTS: documents, LENGTHS: lengths, VOCABULARY: vocabulary}


def _turn(pages: int) -> Effect:
    return setting("vocabulary_page", lambda scene: scene.controls.vocabulary_page + pages)


DATA = View(
    "Data",
    "What the model learns from, and how it reads it.",
    (DOCUMENTS, LENGTHS, VOCABULARY),
    layout,
    (Action("↑↓", "symbols", {"up k": ("commoner symbols", _turn(-1)), "down j": ("rarer symbols", _turn(1))}),),
)
