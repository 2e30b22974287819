"""Put the screen together: where each pane goes, what it asks, and how it is framed."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from .. import faults
from ..charts.canvas import Canvas, Rect, Span, span_width
from . import chrome, help, keys
from .panes.pane import Captions, Pane
from .prober import Failure, Question
from .scene import Scene
from .views.view import Layout

SMALLEST = (14, 3)  # a pane needs this much to show anything
Answer = Callable[[Hashable, Question], Any]
Guard = Callable[[str], AbstractContextManager[None]]  # survives a fault in the part of the screen that it is told


class Arrangement(NamedTuple):
    body: Rect
    panes: Layout
    hidden: list[int]  # the numbers of the panes left out
    about: bool
    hidden_row: int


def arrange(scene: Scene, area: Rect) -> Arrangement:
    """`area` is the screen without its footer or caption."""
    controls = scene.controls
    view = keys.view_of(scene.controls)
    body = area.cut_top(2)[1]
    about = bool(view.about) and not scene.on_tour

    def layout(lines: int) -> Layout:
        room = body.cut_top(lines + bool(view.header))[1]
        panes = {view.panes[controls.zoom - 1]: room} if controls.zoom else view.layout(room, scene)
        return {pane: at for pane, at in panes.items() if at.width >= SMALLEST[0] and at.height >= SMALLEST[1]}

    panes = layout(about)
    hidden = [n for n, pane in enumerate(view.panes, start=1) if pane not in panes and about and not controls.zoom]
    crowded = len(view.about) + sum(len(view.panes[n - 1].title) + 4 for n in hidden) + 2 > area.width and bool(hidden)
    return Arrangement(body, layout(about + crowded), hidden, about, body.y + crowded)


def questions(scene: Scene, area: Rect) -> dict[Hashable, Question]:
    """Only of what is in sight. Panes that share an `ask` share its answers."""
    if scene.controls.help_line is not None:
        return {}
    asked: dict[Hashable, Question] = {}
    for pane, at in arrange(scene, area).panes.items():
        try:
            asked |= _questions_of(pane, scene, at.width - 2, at.height - 2)
        except Exception as error:  # the pane asks again as it is drawn, and says so then
            faults.record(error)
    return asked


def _questions_of(pane: Pane, scene: Scene, width: int, height: int) -> dict[Hashable, Question]:
    return {(pane.ask, i): question for i, question in enumerate(pane.ask(scene, width, height))}


def draw(canvas: Canvas, scene: Scene, answer: Answer, guard: Guard) -> None:
    with guard("the status"):
        chrome.status(canvas.part(height=1), scene)
    with guard("the views"):
        chrome.views(canvas.part(y=1, height=1), scene)
    with guard("this view"):
        _view(canvas, scene, answer, guard)


def _view(canvas: Canvas, scene: Scene, answer: Answer, guard: Guard) -> None:
    controls = scene.controls
    view = keys.view_of(scene.controls)
    plan = arrange(scene, canvas.area)
    if controls.help_line is not None:
        return help.draw(canvas.part(*plan.body), controls)
    if plan.about:
        canvas.put(1, plan.body.y, view.about, canvas.palette.dim)
        chrome.hidden_panes(canvas.part(y=plan.hidden_row, height=1), controls, plan.hidden)
    if view.header:
        with guard("the header"):
            view.header(canvas.part(y=plan.hidden_row + plan.about, height=1), scene)
    for pane, at in plan.panes.items():
        _pane(canvas.part(*at), scene, pane, answer)


def _contents(inside: Canvas, scene: Scene, pane: Pane, answer: Answer) -> Captions | Failure:
    asked = _questions_of(pane, scene, inside.width, inside.height)
    answers = {key: answer(key, question) for key, question in asked.items()}
    if failure := next((found for found in answers.values() if isinstance(found, Failure)), None):
        return failure
    if any(answers[key] is None and not question.slow for key, question in asked.items()):
        inside.centre(inside.height // 2, "working…", inside.palette.dim)
        return Captions()
    return pane.draw(inside, scene, *answers.values())


def _pane(canvas: Canvas, scene: Scene, pane: Pane, answer: Answer) -> None:
    palette = canvas.palette
    inside = canvas.box()
    try:
        captions = _contents(inside, scene, pane, answer)
    except Exception as error:  # one pane must not end a talk
        captions = Failure.of(error)
    if isinstance(captions, Failure):
        inside.clear()
        inside.paragraph(0, f"cannot show this: {captions.message}", palette.bad)
        captions = Captions()
    number = keys.view_of(scene.controls).panes.index(pane) + 1
    x = canvas.line(1, 0, (f" {number} ", palette.dim), (f"{pane.title} ", palette.strong))
    canvas.part(0, 0, x, 1).on_click(keys.zoom, scene.controls, number)
    if top := _fitting(canvas, captions.top, canvas.width - x - 1):
        canvas.right(0, *top, margin=1)
    canvas.line(1, canvas.height - 1, *_fitting(canvas, captions.bottom, canvas.width - 2))


def _fitting(canvas: Canvas, ways: Sequence[Sequence[Span]], room: int) -> list[Span]:
    space = " ", canvas.palette.text
    return next(([space, *spans, space] for spans in ways if span_width(*spans) + 2 <= room), [])
