"""The held-out cases that the model gets wrong, and the way to look into one."""

import itertools
from collections.abc import Callable
from dataclasses import replace

from .... import glyphs
from ....charts.canvas import Canvas, Span, clamp, window
from ....probes.grading import PAGE, Mistakes, mistakes
from ...core.actions import Action, Ask, Handler, Say, update
from ...core.context import ViewContext
from ...core.navigation import show_view
from ...core.questions import Question, question
from ...core.shortcuts import Binding, pair, shortcut
from ...core.view import Captions, Pane, draw_absence, on_click
from ...widgets.word import WordState
from ..prompt.state import PromptState
from .state import RENEWAL_SECONDS, TaskState, evaluated_task, is_evaluated

GAP = 3
TITLES = ("question", "answer", "it says")


def ask(context: ViewContext) -> Question[Mistakes] | None:
    if not is_evaluated(context):
        return None
    page = context.state(TaskState).mistake // PAGE
    return question(mistakes, page).with_max_age(5 * RENEWAL_SECONDS).slow(keep_stale=True)


def _cursor(context: ViewContext, found: Mistakes) -> int:
    return clamp(context.state(TaskState).mistake, 0, len(found.cases) - 1)


def draw(canvas: Canvas, context: ViewContext) -> Captions:
    task = evaluated_task(context)
    palette = canvas.palette
    found = context.answer(ask)
    count = f"{len(found.cases):,} of {context.corpus.held_out.size:,}", palette.secondary
    held_out = " held out", palette.dim
    top: list[list[Span]] = [[count, held_out], [count]]
    if found.step != context.step:
        top.insert(0, [count, held_out, (f" at {found.step}", palette.dim)])
    if not found.cases:
        draw_absence(canvas, "None: every held-out answer is right.")
        return Captions(top)
    canvas = canvas.padded()
    cursor = _cursor(context, found)
    shown = window(len(found.cases), min(canvas.height - 1, 2 * PAGE), cursor)
    rows = []
    for case in found.cases[shown.start : shown.stop]:
        asked = task.question_of(case)
        given = found.given[case][len(asked) :] or "(nothing)" if case in found.given else "…"
        rows.append([glyphs.legible(text) for text in (asked, case[len(asked) :], given)])
    x = 2
    for column, style in enumerate((palette.text, palette.good, palette.bad)):
        room = (canvas.width - x + GAP) // (len(TITLES) - column) - GAP
        cells = [glyphs.shorten(row[column], room, keep_end=column == 0) for row in rows]
        canvas.put(x, 0, TITLES[column], palette.dim)
        for y, (index, cell) in enumerate(zip(shown, cells), start=1):
            canvas.put(x, y, cell, palette.chosen if index == cursor and column == 0 else style)
        x += max(map(glyphs.width, [TITLES[column], *cells])) + GAP
    canvas.put(0, 1 + cursor - shown.start, "▸", palette.key)
    for y, index in enumerate(shown, start=1):
        on_click(canvas.part(y=y, height=1), _choose(index))
    return Captions(top)


def _choose(index: int) -> Handler:
    return update(TaskState, lambda now: replace(now, mistake=index))


def _with_mistakes(handle: Callable[[ViewContext, Mistakes], Action]) -> Handler:
    def if_any(context: ViewContext, found: Mistakes) -> Action:
        return handle(context, found) if found.cases else Say("The model makes no mistakes at this step.")

    return lambda context: Ask(wanted, if_any) if (wanted := ask(context)) else None


def _move(by: int) -> Handler:
    return _with_mistakes(lambda context, found: _choose((_cursor(context, found) + by) % len(found.cases)))


def _until_wrong(context: ViewContext, found: Mistakes) -> tuple[str, str]:
    """Return the chosen case, and as much of it as the model gets right."""
    case = found.cases[_cursor(context, found)]
    pairs = itertools.takewhile(lambda pair: pair[0] == pair[1], zip(case, found.given[case]))
    return case, "".join(letter for letter, _ in pairs)


def _open_in_prompt(context: ViewContext, found: Mistakes) -> Action:
    _, right = _until_wrong(context, found)
    return PromptState(prefix=right), show_view("prompt")


def _open_in_model(context: ViewContext, found: Mistakes) -> Action:
    case, right = _until_wrong(context, found)
    return update(WordState, lambda now: WordState(case, len(right), path=now.path)), show_view("model")


CHOOSE = pair(
    "↑↓", Binding("up k", "previous mistake", _move(-1)), Binding("down j", "next mistake", _move(1)), "mistake"
)
OPEN_IN_PROMPT = shortcut(
    "enter",
    "open this mistake in Prompt, where it first goes wrong",
    _with_mistakes(_open_in_prompt),
    brief="in Prompt",
)
OPEN_IN_MODEL = shortcut("m", "open this mistake in Model", _with_mistakes(_open_in_model), brief="in Model")
MISTAKES = Pane(
    "Mistakes",
    "The held-out cases that it gets wrong at this step, with the right answer and its own.",
    draw,
    questions=[ask],
)
