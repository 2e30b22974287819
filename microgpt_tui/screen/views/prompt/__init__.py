"""The Prompt view, which shows what the model expects after a typed prefix."""

from ....charts.canvas import Rect
from ...core.context import ViewContext
from ...core.view import Layout, View
from ...widgets import heads
from . import keys
from .completions import COMPLETIONS
from .header import draw_header, draw_large_header
from .next_letter import NEXT_LETTER
from .word import WORD


def layout(area: Rect, _: ViewContext) -> Layout:
    completions_height = 7 if area.height < 27 else area.height * 2 // 5
    upper, completions = area.cut_top(max(area.height - completions_height, area.height // 2))
    word, next_letter = upper.cut_left(area.width * 11 // 20)
    return {WORD: word, NEXT_LETTER: next_letter, COMPLETIONS: completions}


PROMPT = View(
    name="Prompt",
    about="Why did it write that? Type a start, and see what it expects.",
    panes=(WORD, NEXT_LETTER, COMPLETIONS),
    layout=layout,
    shortcuts=(
        keys.TYPE_PREFIX,
        keys.TAKE_DRAW,
        keys.TAKE_BACK,
        keys.LETTERS,
        keys.HEADS,
        keys.LAYERS,
        keys.SWITCH_HEAD,
        keys.TOP_K,
        keys.TOP_P,
        heads.SCALE,
    ),
    header=draw_header,
    large_header=draw_large_header,
)
