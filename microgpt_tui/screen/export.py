"""Write what is on the screen, and the figures for its step, into a new folder."""

import io
from pathlib import Path

from rich.console import CONSOLE_SVG_FORMAT, Console  # type: ignore[attr-defined]
from rich.segment import Segment, Segments

from .. import files
from ..charts.canvas import Canvas
from ..probes.story import OtherRun, Story
from .core.context import ViewContext
from .views.history import story
from .widgets.compared_runs import compared_runs
from .widgets.heads import is_absolute


def export(context: ViewContext, canvas: Canvas, parent: Path) -> Path:
    from ..figures.writing import write_figures  # here, because matplotlib is slow to import

    folder = files.claim(parent / f"microgpt-step-{context.step}", folder=True)
    files.write_whole(folder / "screen.svg", screen_svg(canvas).encode())
    write_figures(_story(context), folder, "svg", is_absolute(context))
    return folder


def _story(context: ViewContext) -> Story:
    """With the other runs that the screen's charts have."""
    told = story.ask(context).put_to(context.snapshot)
    for number, run, label in compared_runs(context):
        if run.id == context.run.id:
            told = told._replace(label=label)
        else:
            told = told._replace(others=(*told.others, OtherRun(number, label, run.history)))
    return told


def screen_svg(canvas: Canvas) -> str:
    segments = []
    for y in range(canvas.height):
        segments += [*canvas.segments(y), Segment.line()]
    console = Console(file=io.StringIO(), width=canvas.width, record=True, color_system="256", force_terminal=True)
    console.print(Segments(segments), crop=False)
    fonts_start = CONSOLE_SVG_FORMAT.index("@font-face")
    fonts_end = CONSOLE_SVG_FORMAT.index(".{unique_id}-matrix")
    without_web_fonts = CONSOLE_SVG_FORMAT[:fonts_start] + CONSOLE_SVG_FORMAT[fonts_end:]
    return console.export_svg(title="microgpt-tui", code_format=without_web_fonts)
