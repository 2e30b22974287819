"""A histogram of the documents' lengths."""

from functools import partial
from math import ceil

import numpy as np

from ....charts import bars
from ....charts.canvas import Canvas, clamp
from ...core.context import ViewContext
from ...core.view import Captions, Pane, Picture


def draw(canvas: Canvas, context: ViewContext, what: str = "documents") -> Captions:
    palette = canvas.palette
    canvas = canvas.padded()
    by_length = context.corpus.length_counts
    lengths_per_bar = ceil(len(by_length) / canvas.width)
    counts = np.add.reduceat(by_length, np.arange(0, len(by_length), lengths_per_bar))
    bar_width = clamp(canvas.width // len(counts), 1, 8)
    shares = np.repeat(counts / counts.max(), bar_width)
    if bar_width > 1:
        shares[bar_width - 1 :: bar_width] = 0  # This leaves a gap between the bars.
    bars.columns(canvas.part(height=canvas.height - 1), shares, palette.accent)
    label_width = len(str(len(counts) * lengths_per_bar)) + 1
    for bar in range(0, len(counts), ceil(label_width / bar_width)):
        if bar * bar_width + label_width - 1 <= canvas.width:
            canvas.put(bar * bar_width, canvas.height - 1, str(bar * lengths_per_bar + 1), palette.dim)
    return Captions([[(f"tallest: {counts.max():,}", palette.dim)]], [[(f"{what} by length", palette.dim)]])


LENGTHS = Pane(
    "Lengths",
    "How many documents have each length. Of prose, the lines in its first million characters.",
    draw,
    prose=Picture(partial(draw, what="the first lines")),
)
