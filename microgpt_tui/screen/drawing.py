"""A whole screen from a context. It only reads, and a fault in one part leaves the others."""

import contextlib
from collections.abc import Hashable, Iterator

from ..charts.canvas import Canvas, Rect, wrap
from ..training.run import divergence_message
from ..training.status import Notice, Status
from .core.actions import Say
from .core.context import Size, ViewContext
from .core.navigation import Navigation, Overlay
from .core.questions import Failure, Question
from .frame import body, footer, help, keymap, model_diff, status_bar
from .tour.caption import Caption

TOP_ROWS = 2
OVERLAYS = {Overlay.HELP: help.draw_help, Overlay.MODEL_DIFF: model_diff.draw_model_diff}


class Problems:
    """Keeps what went wrong in one frame, to be told for as long as it lasts."""

    def __init__(self) -> None:
        self.latest = ""

    @contextlib.contextmanager
    def showing(self, part: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.latest = f"cannot show {part}: {Failure.describe(error)}"


def questions(context: ViewContext, size: Size, caption: Caption | None) -> dict[Hashable, Question[object]]:
    """Only of what is in sight. A fault here comes again in `draw_screen`, which tells of it."""
    problems = Problems()
    asked: dict[Hashable, Question[object]] = {}
    if context.state(Navigation).overlay is None:
        with problems.showing("this view"):
            area = _body_area(size, caption, problems)
            asked |= body.questions(context, area._replace(y=0))
    if caption:
        with problems.showing("the caption"):
            if question := caption.ask(context):
                asked[caption.ask] = question
    return asked


def draw_screen(canvas: Canvas, context: ViewContext, caption: Caption | None) -> None:
    problems = Problems()
    navigation = context.state(Navigation)
    area = _body_area(Size(canvas.width, canvas.height), caption, problems)
    above_footer = canvas.part(height=area.y + area.height)
    with problems.showing("the status"):
        status_bar.draw_status(above_footer.part(height=1), context)
    with problems.showing("the views"):
        status_bar.draw_tabs(above_footer.part(y=1, height=1), context)
    with problems.showing("this view"):
        draw = OVERLAYS[navigation.overlay] if navigation.overlay else body.draw_body
        draw(canvas.part(*area), context)
    if caption:
        with problems.showing("the caption"):
            caption.draw(canvas.part(y=above_footer.height), context)
    if not caption or navigation.typing:
        with problems.showing("the footer"):
            last_row = canvas.part(y=canvas.height - 1)
            last_row.clear()
            footer.draw_footer(last_row, context)
    if report := context.status.model_report:
        _model_report(above_footer, report)
    if problems.latest:
        footer.draw_message(above_footer, problems.latest, is_bad=True)


def draw_start(canvas: Canvas, status: Status) -> None:
    """Until there is a run."""
    palette = canvas.palette
    canvas.centre(canvas.height // 2 - 1, "microgpt-tui", palette.key)
    if not status.error:
        canvas.centre(canvas.height // 2 + 1, f"{status.busy or 'starting'}…", palette.dim)
    canvas.line(1, canvas.height - 1, (keymap.QUIT.label, palette.key), (f" {keymap.QUIT.brief}", palette.dim))


def standing_message(status: Status, context: ViewContext | None) -> Say | None:
    """What the state of the run calls for, while there is no other message."""
    if status.error:
        return Say(f"training stopped: {status.error}", is_bad=True)
    if context is None:
        return None
    if status.busy:
        return Say(f"{status.busy}…")
    if context.diverged and not context.state(Navigation).typing:
        why = divergence_message(context.step + 1, context.run.schedule.steps)
        return Say(f"{why}: ← winds back, {keymap.FORK.label} forks", is_bad=True)
    return None


def _model_report(canvas: Canvas, report: Notice) -> None:
    """Above the footer, because it stays until the file is saved again."""
    if not report.is_bad:
        return footer.draw_message(canvas, report.text, is_bad=False)
    palette = canvas.palette
    lines = wrap(report.text, canvas.width - 4)
    box = canvas.part(y=max(TOP_ROWS, canvas.height - len(lines) - 2))
    box.clear()
    inside = box.box()
    box.put(2, 0, " The model was not reloaded ", palette.strong)
    box.right(box.height - 1, (" this is the last good run · the next save tries again ", palette.dim), margin=2)
    for y, line in enumerate(lines):
        inside.put(1, y, line, palette.bad)


def _body_area(size: Size, caption: Caption | None, problems: Problems) -> Rect:
    bottom_rows = 1
    if caption:
        with problems.showing("the caption"):
            bottom_rows = caption.height(size.width)
    height = max(0, size.height - bottom_rows)
    return Rect(0, TOP_ROWS, size.width, height - TOP_ROWS)
