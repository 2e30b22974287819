"""The current view: where each pane goes, which picture it shows, what it asks, and how it is framed."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ... import faults
from ...charts.canvas import Canvas, Rect, Span, span_width
from ..core.context import Size, ViewContext
from ..core.navigation import Navigation, is_slide, toggle_zoom
from ..core.questions import Absent, Failure, NotAnswered, Question
from ..core.view import Captions, Layout, Pane, Picture, View, draw_absence, on_click
from .keymap import current_view

MIN_PANE = Size(14, 3)  # A pane needs this much to show anything.


class Arrangement(NamedTuple):
    panes: Layout
    has_about: bool
    hidden: list[int]  # the numbers of the panes left out
    hidden_row: int  # where those are listed
    header_row: int


def picture_of(pane: Pane, context: ViewContext) -> Picture:
    """Choose how a pane is drawn: in its ordinary way, large on a slide, or as it is for prose."""
    ordinary = Picture(pane.draw, pane.questions)
    if context.corpus.is_prose and is_slide(context):
        return pane.large_prose or pane.prose or pane.large or ordinary
    if context.corpus.is_prose:
        return pane.prose or ordinary
    if is_slide(context):
        return pane.large or ordinary
    return ordinary


def arrange(context: ViewContext, area: Rect) -> Arrangement:
    view = current_view(context.states)
    has_about = bool(view.about) and not context.on_tour
    if not has_about:
        return Arrangement(_layout(context, area, top=0), has_about, hidden=[], hidden_row=0, header_row=0)
    panes = _layout(context, area, top=1)
    hidden = []
    if not context.state(Navigation).zoom:
        numbered = enumerate(view.panes, start=1)
        hidden = [number for number, pane in numbered if pane not in panes and pane.applies(context)]
    list_width = sum(len(view.panes[number - 1].title) + 4 for number in hidden)
    if hidden and len(view.about) + list_width + 2 > area.width:  # The list needs a row of its own.
        return Arrangement(_layout(context, area, top=2), has_about, hidden, hidden_row=1, header_row=2)
    return Arrangement(panes, has_about, hidden, hidden_row=0, header_row=1)


def _layout(context: ViewContext, area: Rect, top: int) -> Layout:
    view = current_view(context.states)
    zoom = context.state(Navigation).zoom
    _, room = area.cut_top(top + 1 if view.header else top)
    layout = view.prose_layout if view.prose_layout and context.corpus.is_prose else view.layout
    panes = {view.panes[zoom - 1]: room} if zoom else layout(room, context)
    return {pane: at for pane, at in panes.items() if at.width >= MIN_PANE.width and at.height >= MIN_PANE.height}


def _within(context: ViewContext, at: Rect) -> ViewContext:
    is_zoomed = context.state(Navigation).zoom > 0
    size = Size(at.width, at.height - 1) if is_slide(context) else Size(at.width - 2, at.height - 2)
    return replace(context, pane_size=size, is_zoomed=is_zoomed)


def questions(context: ViewContext, area: Rect) -> dict[Hashable, Question[object]]:
    """Collect the questions of the panes in sight, by the function that asks. Panes that share one share its answer."""
    asked: dict[Hashable, Question[object]] = {}
    for pane, at in arrange(context, area).panes.items():
        for ask in picture_of(pane, context).questions:
            try:
                if question := ask(_within(context, at)):
                    asked[ask] = question
            except Exception as error:  # The pane asks again as it is drawn, and tells of the fault then.
                faults.record(error)
    return asked


def draw_body(canvas: Canvas, context: ViewContext) -> None:
    view = current_view(context.states)
    arrangement = arrange(context, canvas.area)
    if arrangement.has_about:
        canvas.put(1, 0, view.about, canvas.palette.dim)
        _hidden_panes(canvas.part(y=arrangement.hidden_row, height=1), view, arrangement.hidden)
    for pane, at in arrangement.panes.items():
        _pane(canvas.part(*at), _within(context, at), pane, number=view.panes.index(pane) + 1)
    header = view.large_header if view.large_header and is_slide(context) else view.header
    if header:  # The header comes last, so that a fault in it leaves the panes.
        header(canvas.part(y=arrangement.header_row, height=1), context)


def _hidden_panes(canvas: Canvas, view: View, numbers: Sequence[int]) -> None:
    """List, at the right, the panes that are a number key away."""
    x = canvas.width + 1
    for number in reversed(numbers):
        spans = (str(number), canvas.palette.key), (f" {view.panes[number - 1].title}", canvas.palette.dim)
        x -= span_width(*spans) + 2
        canvas.line(x, 0, *spans)
        on_click(canvas.part(x, 0, span_width(*spans), 1), toggle_zoom(number))


def _pane(canvas: Canvas, context: ViewContext, pane: Pane, number: int) -> None:
    if is_slide(context):
        return _slide(canvas, context, pane)
    palette = canvas.palette
    captions = _contents(canvas.box(), context, pane)
    x = canvas.line(1, 0, (f" {number} ", palette.dim), (f"{pane.title} ", palette.strong))
    on_click(canvas.part(0, 0, x, 1), toggle_zoom(number))
    if top := _fitting(canvas, captions.top, canvas.width - x - 1):
        canvas.right(0, *top, margin=1)
    canvas.line(1, canvas.height - 1, *_fitting(canvas, captions.bottom, canvas.width - 2))


def _slide(canvas: Canvas, context: ViewContext, pane: Pane) -> None:
    """Draw a pane without its border and title. Under it goes its legend, or what is wrong."""
    captions = _contents(canvas.part(height=canvas.height - 1), context, pane)
    problems = [way for way in captions.top if any(style is canvas.palette.bad for _, style in way)]
    spans = _fitting(canvas, problems or captions.bottom, canvas.width)
    canvas.line((canvas.width - span_width(*spans)) // 2, canvas.height - 1, *spans)


def _contents(canvas: Canvas, context: ViewContext, pane: Pane) -> Captions:
    try:
        return picture_of(pane, context).draw(canvas, context)
    except NotAnswered:
        canvas.clear()
        canvas.centre(canvas.height // 2, "working…", canvas.palette.dim)
    except Absent as absent:
        canvas.clear()
        draw_absence(canvas, str(absent))
    except Exception as error:  # A fault in one pane must not end a talk.
        canvas.clear()
        canvas.paragraph(0, f"cannot show this: {Failure.describe(error)}", canvas.palette.bad)
    return Captions()


def _fitting(canvas: Canvas, ways: Sequence[Sequence[Span]], room: int) -> list[Span]:
    space = " ", canvas.palette.text
    return next(([space, *spans, space] for spans in ways if span_width(*spans) + 2 <= room), [])
