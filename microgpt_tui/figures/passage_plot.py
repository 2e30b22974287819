"""A passage of prose as lines of a figure. They are set in a monospaced font, so that their length is known."""

from matplotlib import rcParams
from matplotlib.axes import Axes

from .. import glyphs
from ..charts import passage as layout
from ..data.copies import LONG
from ..probes.passages import Passage
from .colours import ORANGE

FONT = "DejaVu Sans Mono"
KEY = f"underlined: {LONG} or more letters as in the training text"


def plot_passage(
    axes: Axes, x: float, y: float, written: Passage, width: int, n_rows: int, size: float, flow: bool = False
) -> None:
    """Write a passage downwards from a point in data coordinates. With `flow`, line breaks are shown as marks."""
    fonts = [FONT, *rcParams["font.family"]]
    for i, row in enumerate(layout.rows_of(written.text, width, flow=flow)[:n_rows]):
        shown = [layout.shown(written.text[at], flow) for at in row]
        marks = [("_" if written.is_copied[at] else " ") * glyphs.width(each) for at, each in zip(row, shown)]
        for text, colour in (("".join(shown), None), ("".join(marks), ORANGE)):
            if text.strip():
                axes.annotate(
                    text.rstrip().replace(" ", "\u00a0"),  # SVG would run spaces together.
                    (x, y),
                    xytext=(0, -1.25 * size * i),
                    textcoords="offset points",
                    family=fonts,
                    size=size,
                    color=colour,
                    annotation_clip=False,
                ).set_in_layout(False)
