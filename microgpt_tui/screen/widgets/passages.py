"""A passage that a model of prose wrote, with the stretches that it has copied underlined."""

from ...charts import passage as layout
from ...charts.canvas import Canvas, Span, clamp
from ...data.copies import LONG
from ...probes.passages import Passage
from ..core.context import ViewContext

COLUMN = 56  # about a line of a book
GAP = 3
MIN_LENGTH = 64
# A written letter costs as much as this many read ones: one at a time is slow, and half the context is read again.
READS_PER_LETTER = 4


def affordable_length(context: ViewContext, wanted: int, seconds: float) -> int:
    """Return how many letters to write in `seconds`, so that a large model writes less and no key waits longer."""
    return clamp(int(seconds / (READS_PER_LETTER * context.setup.seconds_per_token)), MIN_LENGTH, wanted)


def columns_of(width: int) -> tuple[int, int]:
    """Return how many columns of text fit a width, and how wide each is."""
    count = max(1, (width + GAP) // (COLUMN + GAP))
    return count, max(1, (width + GAP) // count - GAP)


def draw(canvas: Canvas, written: Passage, prefix: str = "", flow: bool = False) -> None:
    """Draw a passage after its prefix. With `flow`, line breaks are drawn as marks, which saves rows."""
    palette = canvas.palette
    text = prefix + written.text
    styles = [palette.dim] * len(prefix) + [palette.copied if each else palette.text for each in written.is_copied]
    n_columns, width = (1, canvas.width) if flow else columns_of(canvas.width)
    rows = layout.rows_of(text, width, flow=flow)
    for column in range(n_columns):
        part = canvas.part(x=column * (width + GAP), width=width)
        layout.draw_rows(part, text, rows[column * canvas.height :], styles.__getitem__, mark_breaks=flow)


def legends(canvas: Canvas) -> list[list[Span]]:
    """Return the ways to write the legend, from the longest to the shortest."""
    mark = "copied", canvas.palette.copied
    ways = (f": {LONG} or more letters as in the training text", f": {LONG}+ letters of the data", " from the data")
    return [[mark, (way, canvas.palette.dim)] for way in ways]
