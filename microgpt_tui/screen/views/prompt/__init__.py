"""Why did it write that?"""

from ....charts.canvas import Rect
from ...core.context import ViewContext
from ...core.view import Layout, View
from ...widgets import heads
from . import keys
from .completions import COMPLETIONS
from .header import draw_header
from .inside import INSIDE
from .next_letter import NEXT_LETTER
from .word import WORD


def layout(area: Rect, _: ViewContext) -> Layout:
    left, right = area.cut_left(area.width * 11 // 20)
    if area.height < 27:
        upper, completions = area.cut_top(max(area.height - 7, area.height // 2))
        word, next_letter = upper.cut_left(left.width)
        return {WORD: word, NEXT_LETTER: next_letter, COMPLETIONS: completions}
    word, inside = left.cut_top(area.height * 2 // 5 if area.height > 40 else area.height // 2 - 1)
    next_letter, completions = right.cut_top(area.height * 3 // 5)
    return {WORD: word, NEXT_LETTER: next_letter, COMPLETIONS: completions, INSIDE: inside}


PROMPT = View(
    name="Prompt",
    about="Why did it write that? Type a start, and see what it expects.",
    panes=(WORD, NEXT_LETTER, COMPLETIONS, INSIDE),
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
)
