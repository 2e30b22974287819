"""Figures and samples in large letters, which can be read from the back row."""

import math
from collections.abc import Mapping, Sequence

from ... import glyphs
from ...charts import large_text
from ...charts.canvas import Canvas, Span
from ...probes.samples import Sample
from .samples import marked, sign

SIGN_WIDTH = 2
GAP = 3
NAME_WIDTH = 36  # the width of a usual name in large letters, with its sign and a gap


def figures(canvas: Canvas, by_name: Mapping[str, Span], left: int = 0) -> int:
    """Draw figures side by side in large digits, each with its name, and return the rows taken."""
    scale = large_text.scale_for(canvas)
    height = large_text.height(scale)
    x = left
    for name, (number, style) in by_name.items():
        x = large_text.draw(canvas, x, 0, number, style, scale)
        x = canvas.put(x + 1, height - 1, name, style) + 3 * scale
    return height + 1 if canvas.height > 16 else height


def can_write(samples: Sequence[Sample]) -> bool:
    """Tell whether the large font suits these samples.

    It has only capitals, so it would hide what a model knows of case.
    """
    texts = [glyphs.legible(sample.text) for sample in samples]
    return all(large_text.can_write(text) and text == text.lower() for text in texts)


def sample_scale(canvas: Canvas) -> int:
    return 2 if canvas.width >= 4 * NAME_WIDTH and canvas.height >= 32 else 1


def sample(canvas: Canvas, each: Sample, scale: int, is_large: bool) -> None:
    if not is_large:
        canvas.line(0, 1, *marked(canvas, each, canvas.width))
        return
    canvas.line(0, large_text.height(scale) // 2, sign(canvas, each.mark))
    text = large_text.shortened(each.text, canvas.width - SIGN_WIDTH, scale)
    large_text.draw(canvas, SIGN_WIDTH, 0, text, canvas.palette.strong, scale)


def sample_grid(canvas: Canvas, samples: Sequence[Sample], usual_letters: int) -> None:
    """Draw as many samples as fit in large letters, and the rest in small ones below."""
    scale = sample_scale(canvas)
    n_columns = max(1, canvas.width // (scale * max(NAME_WIDTH, 4 * usual_letters)))
    pitch = large_text.height(scale) + (1 if canvas.height >= 18 else 0)
    n_rows = min(math.ceil(len(samples) / n_columns), max(1, (canvas.height - 2) // pitch))
    width = canvas.width // n_columns
    for i, each in enumerate(samples[: n_rows * n_columns]):
        row, column = divmod(i, n_columns)
        sample(canvas.part(column * width, row * pitch, width - GAP), each, scale, is_large=True)
    x = 0
    y = n_rows * pitch
    for each in samples[n_rows * n_columns :]:
        if x + SIGN_WIDTH + glyphs.width(each.label) > canvas.width:
            x = 0
            y += 1
        x = canvas.line(x, y, sign(canvas, each.mark), (f" {each.label}  ", canvas.palette.dim))
