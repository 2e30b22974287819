"""The drawing of a whole screen from a context. It only reads, and a fault in one part leaves the others."""

import contextlib
from collections.abc import Hashable, Iterator

from ..charts.canvas import Canvas, Rect, wrap
from ..training.run import divergence_message
from ..worker.status import Notice, Status
from .core.actions import Say
from .core.context import Size, ViewContext
from .core.navigation import Navigation, Overlay, is_slide
from .core.questions import Failure, Question
from .frame import body, footer, help, keymap, model_diff, status_bar
from .tour.caption import Caption
from .tour.headline import draw_text

TOP_ROWS = 2
OVERLAYS = {Overlay.HELP: help.draw_help, Overlay.MODEL_DIFF: model_diff.draw_model_diff}


class Problems:
    """A record of what went wrong in one frame, so that it is told for as long as it lasts."""

    def __init__(self) -> None:
        self.latest = ""

    @contextlib.contextmanager
    def showing(self, part: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.latest = f"cannot show {part}: {Failure.describe(error)}"


def questions(context: ViewContext, size: Size, caption: Caption | None) -> dict[Hashable, Question[object]]:
    """Collect the questions of what is in sight. A fault here comes again in `draw_screen`, which tells of it."""
    problems = Problems()
    asked: dict[Hashable, Question[object]] = {}
    if context.state(Navigation).overlay is None and not (caption and caption.shows_text(context)):
        with problems.showing("this view"):
            area = _body_area(size, context, caption, problems)
            asked |= body.questions(context, area._replace(y=0))
    if caption:
        with problems.showing("the caption"):
            if question := caption.ask(context):
                asked[caption.ask] = question
    return asked


def draw_screen(canvas: Canvas, context: ViewContext, caption: Caption | None) -> Canvas:
    """Draw the whole screen, and return the part for messages, which must not cover a caption."""
    problems = Problems()
    navigation = context.state(Navigation)
    area = _body_area(Size(canvas.width, canvas.height), context, caption, problems)
    above_footer = canvas.part(height=area.y + area.height)
    if caption and caption.shows_text(context):
        with problems.showing("the text"):
            draw_text(above_footer, caption.filled(caption.stop.text, context))
    else:
        _draw_top(above_footer.part(height=area.y), context, problems)
        with problems.showing("this view"):
            _draw_middle(canvas.part(*area), context)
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
    return above_footer if caption else canvas


def _draw_middle(canvas: Canvas, context: ViewContext) -> None:
    overlay = context.state(Navigation).overlay
    if overlay is None:
        body.draw_body(canvas, context)
    elif is_slide(context):
        model_diff.draw_large(canvas, context)
    else:
        OVERLAYS[overlay](canvas, context)


def _draw_top(canvas: Canvas, context: ViewContext, problems: Problems) -> None:
    with problems.showing("the status"):
        draw = status_bar.draw_slide_status if is_slide(context) else status_bar.draw_status
        draw(canvas.part(height=1), context)
    if not is_slide(context):
        with problems.showing("the views"):
            status_bar.draw_tabs(canvas.part(y=1, height=1), context)


def draw_start(canvas: Canvas, status: Status, caption: Caption | None) -> None:
    """Draw the screen that shows until there is a run. A tour's first text needs no run, so it shows at once."""
    if caption and caption.stop.text:
        with Problems().showing("the text"):  # A fault comes again in `draw_screen`, which tells of it.
            above = canvas.part(height=canvas.height - caption.height(canvas.width))
            draw_text(above, caption.filled(caption.stop.text, None))
            caption.draw(canvas.part(y=above.height), None)
        return
    palette = canvas.palette
    canvas.centre(canvas.height // 2 - 1, "microgpt-tui", palette.key)
    if not status.error:
        canvas.centre(canvas.height // 2 + 1, f"{status.busy or 'starting'}…", palette.dim)
    canvas.line(1, canvas.height - 1, (keymap.QUIT.label, palette.key), (f" {keymap.QUIT.brief}", palette.dim))


def standing_message(status: Status, context: ViewContext | None) -> Say | None:
    """Return the message that the run's state calls for, to be shown while there is no other."""
    if status.error:
        return Say(f"training stopped: {status.error}", is_bad=True)
    if context is None:
        return None
    if status.busy:
        return Say(f"{status.busy}…")
    if context.diverged and not (context.state(Navigation).typing or context.run.kind.is_of_tour):
        why = divergence_message(context.step + 1, context.run.schedule.steps)
        return Say(f"{why}: ← winds back, {keymap.FORK.label} forks", is_bad=True)
    return None


def _model_report(canvas: Canvas, report: Notice) -> None:
    """Draw the outcome of a reload. A failure goes above the footer, because it stays until the next save."""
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


def _body_area(size: Size, context: ViewContext, caption: Caption | None, problems: Problems) -> Rect:
    bottom_rows = 1
    if caption:
        with problems.showing("the caption"):
            bottom_rows = caption.height(size.width)
    height = max(0, size.height - bottom_rows)
    top = 1 if is_slide(context) else TOP_ROWS
    return Rect(0, top, size.width, height - top)
