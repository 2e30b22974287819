"""The Data view, which shows what the model learns from."""

from ....charts.canvas import Rect
from ...core.context import ViewContext
from ...core.view import Layout, View
from .documents import DOCUMENTS
from .lengths import LENGTHS
from .vocabulary import PAGES, VOCABULARY


def layout(area: Rect, _: ViewContext) -> Layout:
    left, vocabulary = area.cut_left(max(area.width * 3 // 5, area.width - 56))
    documents, lengths = left.cut_top(area.height * 3 // 5)
    return {DOCUMENTS: documents, LENGTHS: lengths, VOCABULARY: vocabulary}


DATA = View(
    name="Data",
    about="What the model learns from, and how it reads it.",
    panes=(DOCUMENTS, LENGTHS, VOCABULARY),
    layout=layout,
    shortcuts=(PAGES,),
)
