"""Every sum a+b as a cell, filled if the model gets it right."""

from typing import NamedTuple

from rich.style import Style

from ....charts.canvas import Canvas, Span
from ....data.list_corpus import as_list
from ....data.tasks import MODULUS
from ....probes.grading import Grades, grades
from ...core.context import ViewContext
from ...core.questions import Absent, Question, question
from ...core.view import Captions, Pane
from .state import RENEWAL_SECONDS, evaluated_task, has_table, is_evaluated

LABELS = 2  # columns, at the left of a grid
GRID_WIDTH = LABELS + MODULUS
SMALL_WIDTH = GRID_WIDTH + 4  # This size and those below are the pane's, with its border.
DOUBLE_WIDTH = 2 * GRID_WIDTH + 7
LARGE_WIDTH = GRID_WIDTH + MODULUS + 4
SMALL_HEIGHT = (MODULUS + 1) // 2 + 3
LARGE_HEIGHT = MODULUS + 3
TICK_EVERY = 5
ABOUT = f"row + column, mod {MODULUS}"


class Sum(NamedTuple):
    answer: str
    is_held_out: bool
    is_right: bool


Sums = dict[tuple[str, str], Sum]  # by a and b


def ask(context: ViewContext) -> Question[Grades] | None:
    if not (has_table(context) and is_evaluated(context)):
        return None
    return question(grades).with_max_age(RENEWAL_SECONDS).slow(keep_stale=True)


def draw(canvas: Canvas, context: ViewContext) -> Captions:
    palette = canvas.palette
    symbols = evaluated_task(context).operands
    if not symbols:
        raise Absent("Only --data modular has a table.")
    sums = _sums(context, context.answer(ask))
    about = [[(ABOUT, palette.dim)]]
    if canvas.width >= LARGE_WIDTH - 2 and canvas.height >= LARGE_HEIGHT - 2:
        _large(_centred(canvas, LARGE_WIDTH - 4, LARGE_HEIGHT - 2), symbols, sums)
        return Captions(about, _large_legends(canvas))
    if canvas.width < DOUBLE_WIDTH - 2:
        _small(_centred(canvas, GRID_WIDTH, SMALL_HEIGHT - 2), symbols, sums)
        return Captions(about, _small_legends(canvas))
    canvas = _centred(canvas, DOUBLE_WIDTH - 4, SMALL_HEIGHT - 2)
    _small(canvas, symbols, sums)
    _small(canvas.part(x=GRID_WIDTH + 3), symbols, {at: each for at, each in sums.items() if each.is_held_out})
    return Captions([[(f"{ABOUT} · at the right, the held-out alone", palette.dim)]], _small_legends(canvas))


def _sums(context: ViewContext, graded: Grades) -> Sums:
    corpus = as_list(context.corpus)
    sums = {}
    for cases, are_right in ((corpus.trained_cases, graded.trained), (corpus.held_out_cases, graded.held_out)):
        for text, is_right in zip(cases.texts, are_right.tolist()):
            a, _, b, _, answer = list(text)
            sums[a, b] = Sum(answer, cases is corpus.held_out_cases, is_right)
    return sums


def _centred(canvas: Canvas, width: int, height: int) -> Canvas:
    return canvas.part((canvas.width - width) // 2, (canvas.height - height) // 2)


def _large(canvas: Canvas, symbols: str, sums: Sums) -> None:
    """Draw the table with each right answer written out."""
    palette = canvas.palette
    canvas.put(0, 0, "+ " + " ".join(symbols), palette.dim)
    held_out = _held_out_style(canvas)
    for y, a in enumerate(symbols, start=1):
        canvas.put(0, y, a, palette.dim)
        for x, b in enumerate(symbols):
            each = sums[a, b]
            if each.is_right:
                canvas.put(LABELS + 2 * x, y, each.answer, held_out if each.is_held_out else palette.accent)
            else:
                canvas.put(LABELS + 2 * x, y, "?" if each.is_held_out else "·", palette.dim)


def _held_out_style(canvas: Canvas) -> Style:
    return canvas.palette.secondary + Style(reverse=True)


def _small(canvas: Canvas, symbols: str, sums: Sums) -> None:
    """Draw the table with two of its rows in each row of the screen."""
    dim = canvas.palette.dim
    canvas.put(0, 0, "+", dim)
    for x in range(0, len(symbols), TICK_EVERY):
        canvas.put(LABELS + x, 0, symbols[x], dim)
    for y, first in enumerate(range(0, len(symbols), 2), start=1):
        canvas.put(0, y, symbols[first], dim)
        for x, b in enumerate(symbols):
            upper, lower = (_colour(canvas, sums.get((symbols[row : row + 1], b))) for row in (first, first + 1))
            canvas.put(LABELS + x, y, *_half_blocks(canvas, upper, lower))


def _colour(canvas: Canvas, each: Sum | None) -> Style | None:
    palette = canvas.palette
    if each is None:
        return None
    if each.is_right:
        return palette.secondary if each.is_held_out else palette.accent
    return palette.faint if each.is_held_out and palette.faint.color else None


def _half_blocks(canvas: Canvas, upper: Style | None, lower: Style | None) -> Span:
    if upper is None:
        return (" ", canvas.palette.text) if lower is None else ("▄", lower)
    if lower is None:
        return "▀", upper
    if upper.color == lower.color:
        return "█", upper
    return "▀", upper + Style(bgcolor=lower.color)


def _large_legends(canvas: Canvas) -> list[list[Span]]:
    palette = canvas.palette
    right = [("right: ", palette.dim), ("trained", palette.accent), (" ", palette.dim)]
    return [[*right, ("held-out", _held_out_style(canvas)), ("   wrong: · trained  ? held-out", palette.dim)]]


def _small_legends(canvas: Canvas) -> list[list[Span]]:
    palette = canvas.palette
    dim = palette.dim
    if not palette.faint.color:
        return [[("█ right", dim)]]
    trained = [("█", palette.accent), (" trained ", dim)]
    held_out = [("█", palette.secondary), (" held-out ", dim)]
    wrong = "█", palette.faint
    return [
        [("right: ", dim), *trained, *held_out, ("  wrong: ", dim), wrong, (" held-out, or blank", dim)],
        [*trained, *held_out, wrong, (" not yet", dim)],
    ]


TABLE = Pane(
    "Table",
    "Every sum, as row + column modulo 31, with a to u for 10 to 30. A cell fills when the model gets it right. The "
    "trained cells fill early. The held-out ones, where a+b and b+a are held out together, follow much later, when it "
    "has found the rule: that is grokking. Wind back to before that, and fork with a decay of 0 to see the cause.",
    draw,
    questions=[ask],
    applies=has_table,
)
