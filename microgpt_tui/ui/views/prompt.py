"""Why did it write that?"""

from ... import glyphs
from ...charts.canvas import Canvas, Rect, clamp
from ...probes.reading import next_letter
from ..panes.attention import unreadable
from ..panes.completions import COMPLETIONS
from ..panes.inside import INSIDE
from ..panes.next_letter import NEXT
from ..panes.word import WORD, switch_head
from ..scene import Scene
from .live import SCALE
from .view import Action, Effect, Layout, View, action, cycling, setting


def layout(area: Rect, _: Scene) -> Layout:
    left, right = area.cut_left(area.width * 11 // 20)
    if area.height < 27:
        upper, completions = area.cut_top(max(area.height - 7, area.height // 2))
        word, following = upper.cut_left(left.width)
        return {WORD: word, NEXT: following, COMPLETIONS: completions}
    word, inside = left.cut_top(area.height * 2 // 5 if area.height > 40 else area.height // 2 - 1)
    following, completions = right.cut_top(area.height * 3 // 5)
    return {WORD: word, NEXT: following, COMPLETIONS: completions, INSIDE: inside}


def header(canvas: Canvas, scene: Scene) -> None:
    palette = canvas.palette
    controls = scene.controls
    knobs = {
        "temperature": f"{controls.temperature:.2f}",
        "top-k": str(controls.top_k or "off"),
        "top-p": f"{controls.top_p:g}" if controls.top_p < 1 else "off",
    }
    spans = [span for name, value in knobs.items() for span in ((f"  {name} ", palette.dim), (value, palette.accent))]
    room = canvas.right(0, *spans, margin=1)
    prefix = glyphs.shorten(glyphs.visible(scene.prefix), max(8, room - 11), keep_end=True)
    x = canvas.line(
        1, 0, ("prefix ", palette.dim), (prefix, palette.strong), (" " * (controls.typing == "prefix"), palette.chosen)
    )
    canvas.part(0, 0, x + 1).on_click(_type, scene)
    if problems := unreadable(scene, scene.prefix):
        canvas.put(x + 1, 0, next((p for p in problems if x + glyphs.width(p) < room), problems[-1]) + " ", palette.bad)


def _type(scene: Scene) -> None:
    controls = scene.controls
    controls.typing = "prefix"
    controls.prefix = controls.prefix or ""
    controls.letters_back = 0


def _take_draw(scene: Scene) -> str | None:
    """The drawn letter replaces those after the chosen one."""
    controls = scene.controls
    context = scene.context
    token = next_letter(scene.snapshot, context, controls.sampling_options, controls.redraws, controls.off).token
    ends = token == scene.corpus.tokenizer.boundary or scene.context_is_full
    controls.letters_back = 0
    if ends:
        controls.prefix = context
        return "The sample ends here. backspace takes a letter back, and r draws anew."
    controls.prefix = context + scene.corpus.text.symbols[token]
    return None


def _take_back(scene: Scene) -> None:
    position = scene.position
    scene.controls.prefix = scene.prefix[:-1]
    _choose(scene, position)


def _choose(scene: Scene, position: int) -> None:
    last = len(scene.letters)
    scene.controls.letters_back = last - clamp(position, 0, last)


def _letter(step: int) -> Effect:
    return lambda scene: _choose(scene, scene.position + step)


def _head(step: int) -> Effect:
    return setting("head", lambda scene: (scene.controls.head + step) % scene.n_heads)


def _layer(step: int) -> Effect:
    return lambda scene: _head(step * scene.shape.n_head)(scene)


PROMPT = View(
    "Prompt",
    "Why did it write that? Type a start, and see what it expects.",
    (WORD, NEXT, COMPLETIONS, INSIDE),
    layout,
    (
        action("w enter", "type", "type the prefix", _type),
        action("d", "draw", "put the drawn letter after the chosen one: one step of sampling", _take_draw),
        action("backspace", "", "take a letter back", _take_back),
        Action(
            "h l",
            "letter",
            {"h": ("choose an earlier letter", _letter(-1)), "l": ("choose a later letter", _letter(1))},
        ),
        Action("↑↓", "head", {"up k": ("previous head", _head(-1)), "down j": ("next head", _head(1))}),
        Action("[ ]", "", {"[": ("previous layer", _layer(-1)), "]": ("next layer", _layer(1))}),
        action(
            "x", "off/on", "switch the chosen head off or on", lambda scene: switch_head(scene, scene.controls.head)
        ),
        action("t", "top-k", "keep only the likeliest few letters (top-k)", cycling("top_k", (0, 10, 5, 3, 2, 1))),
        action("p", "top-p", "keep only so much probability (top-p)", cycling("top_p", (1.0, 0.95, 0.9, 0.7, 0.5))),
        SCALE,
    ),
    header,
)
