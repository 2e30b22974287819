"""The four panes."""

from math import ceil

from ...charts.canvas import Rect
from ..panes.attention import ATTENTION
from ..panes.loss import LOSS
from ..panes.parameters import PARAMETERS
from ..panes.samples import SAMPLES
from ..scene import Scene
from .view import Action, Effect, Layout, View, action, cycling, setting


def layout(area: Rect, _: Scene) -> Layout:
    left, right = area.cut_left(area.width - max(25, area.width * 3 // 10 if area.width > 90 else 0))
    if area.width < 56:
        return dict(zip((LOSS, SAMPLES), area.cut_top(area.height // 2))) if area.height > 13 else {LOSS: area}
    if area.height < 15:
        return {LOSS: left, SAMPLES: right}
    loss, attention = left.cut_top(max(area.height - 10 if area.height < 26 else 0, area.height // 2))
    parameters, samples = right.cut_top(min(loss.height, max(7, area.height - 14)))
    return {LOSS: loss, ATTENTION: attention, PARAMETERS: parameters, SAMPLES: samples}


def _page(direction: int) -> Effect:
    def first_head(scene: Scene) -> int:
        room = scene.controls.heads_in_sight
        return (scene.controls.first_head % scene.n_heads // room + direction) % ceil(scene.n_heads / room) * room

    return setting("first_head", first_head)


def _scroll(rows: int, columns: int) -> Effect:
    return setting("scroll", lambda s: (max(0, s.controls.scroll[0] + rows), max(0, s.controls.scroll[1] + columns)))


def _type_word(scene: Scene) -> None:
    scene.controls.typing = "word"
    scene.controls.word = ""
    scene.controls.scroll = (0, 0)


WORD = action("w enter", "word", "type the word whose attention is shown; none follows the training data", _type_word)
PAGES = Action("[ ]", "", {"[": ("previous heads", _page(-1)), "]": ("next heads", _page(1))})
SCALE = action(
    "a", "", "attention as plain shares, or compared with even", setting("absolute", lambda s: not s.absolute)
)
LOG_STEPS = action("x", "", "a logarithmic step axis, or a plain one", cycling("log_steps", (False, True)))
ROWS = Action(
    "↑↓", "", {"up k": ("earlier rows of a long word", _scroll(1, 0)), "down j": ("later rows", _scroll(-1, 0))}
)
COLUMNS = Action(
    "h l", "", {"h": ("earlier columns of a long word", _scroll(0, 1)), "l": ("later columns", _scroll(0, -1))}
)
SMOOTHING = action("m", "", "more or less smoothing of the loss", cycling("smoothing", (1.0, 2.0, 4.0, 0.0, 0.25)))

LIVE = View(
    "Live",
    "",
    (LOSS, ATTENTION, PARAMETERS, SAMPLES),
    layout,
    (
        WORD,
        PAGES,
        SCALE,
        action("o", "", "one large head, or many", cycling("one_head", (False, True))),
        ROWS,
        COLUMNS,
        SMOOTHING,
        LOG_STEPS,
    ),
)
