"""The export of the screen, and of the figures for its step, into a new folder."""

from pathlib import Path

from .. import files
from ..charts.canvas import Canvas
from ..charts.svg import svg_of
from ..probes.story import OtherRun, Story
from .core.context import ViewContext
from .views.history import story
from .widgets.compared_runs import compared_runs
from .widgets.heads import is_absolute


def export(context: ViewContext, canvas: Canvas, parent: Path) -> Path:
    from ..figures.writing import write_figures  # This import is late, because matplotlib is slow to load.

    folder = files.claim(parent / f"microgpt-step-{context.step}", folder=True)
    files.write_whole(folder / "screen.svg", svg_of(canvas).encode())
    write_figures(_story(context), folder, "svg", is_absolute(context))
    return folder


def _story(context: ViewContext) -> Story:
    """Return the story of the run, with the other runs that the screen's charts show."""
    told = story.ask(context).put_to(context.snapshot)
    for number, run, label in compared_runs(context):
        if run.id == context.run.id:
            told = told._replace(label=label)
        else:
            told = told._replace(others=(*told.others, OtherRun(number, label, run.history)))
    return told
