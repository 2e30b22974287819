"""The data."""

from ...charts.canvas import Rect
from ..panes.documents import DOCUMENTS
from ..panes.lengths import LENGTHS
from ..panes.vocabulary import VOCABULARY
from ..scene import Scene
from .view import Action, Layout, View, stepping


def layout(area: Rect, _: Scene) -> Layout:
    left, vocabulary = area.cut_left(max(area.width * 3 // 5, area.width - 56))
    documents, lengths = left.cut_top(area.height * 3 // 5)
    return {DOCUMENTS: documents, LENGTHS: lengths, VOCABULARY: vocabulary}


DATA = View(
    "Data",
    "What the model learns from, and how it reads it.",
    (DOCUMENTS, LENGTHS, VOCABULARY),
    layout,
    (
        Action(
            "↑↓",
            "symbols",
            {
                "up k": ("commoner symbols", stepping("vocabulary_page", -1)),
                "down j": ("rarer symbols", stepping("vocabulary_page", 1)),
            },
        ),
    ),
)
