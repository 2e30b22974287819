"""The Prompt view's slides: the next letter's odds, and samples from cold to hot."""

from collections.abc import Mapping

import numpy as np

from .... import glyphs
from ....charts import bars, large_text
from ....charts.canvas import Canvas, clamp
from ....probes.samples import Samples
from ...core.context import ViewContext
from ...core.view import Captions
from ...widgets import large, samples
from .prefix import ask_next_letter, prefix_of

MAX_BAR = 6
AXIS = 5  # columns
TOPS = (0.25, 0.5, 1.0)  # the shares at which the axis may end


def draw_odds(canvas: Canvas, context: ViewContext, legend: str) -> Captions:
    palette = canvas.palette
    tokenizer = context.corpus.tokenizer
    answer = context.answer(ask_next_letter)
    canvas = canvas.padded()
    odds = np.nan_to_num(answer.raw)
    likeliest = int(odds.argmax())
    scale = large_text.scale_for(canvas)
    letter = "end" if likeliest == len(tokenizer.alphabet) else tokenizer.label(likeliest)
    outcome = f"{letter} {odds[likeliest]:.0%}"
    room = canvas.width - AXIS - large_text.width(f" → {outcome}", scale)
    prefix = large_text.shortened(glyphs.legible(prefix_of(context).until_chosen), room, scale, keep_end=True)
    x = AXIS
    for text, style in ((prefix, palette.strong), ("→", palette.dim), (outcome, palette.key)):
        x = large_text.draw_or_plain(canvas, x, 0, text, style, scale) + 3 * scale
    below = canvas.part(y=large_text.height(scale) + 1)
    narrowest = 1 + max(glyphs.width(tokenizer.label(token)) for token in range(tokenizer.size))
    tokens = sorted(np.argsort(-odds, kind="stable")[: max(1, (below.width - AXIS) // narrowest)].tolist())
    pitch = clamp((below.width - AXIS) // len(tokens), narrowest, MAX_BAR)
    top = next(top for top in TOPS if top >= min(1, odds.max()))
    plot = below.part(x=AXIS, height=below.height - 1)
    bars.signed_columns(plot, odds[tokens], 0.0, top, pitch)
    below.put(0, 0, f"{top:4.0%}", palette.dim)
    below.put(0, plot.height - 1, "  0%", palette.dim)
    for i, token in enumerate(tokens):
        style = palette.chosen if token == likeliest else palette.strong
        below.put(AXIS + i * pitch + (pitch - 2) // 2, plot.height, tokenizer.label(token), style)
    return Captions(bottom=[[(legend, palette.dim)]])


def draw_temperatures(canvas: Canvas, context: ViewContext, rows: Mapping[float, Samples]) -> Captions:
    """Draw a row of large samples for each temperature."""
    canvas = canvas.padded()
    scale = large.sample_scale(canvas)
    height = large_text.height(scale)
    pitch = max(height, canvas.height // len(rows))
    labels = {temperature: f"{temperature:g}" for temperature in rows}
    left = max(large_text.width(label, scale) for label in labels.values()) + 3 * scale
    n_columns = max(1, (canvas.width - left) // (scale * (large.NAME_WIDTH - 4)))
    width = (canvas.width - left) // n_columns
    is_large = all(large.can_write(written.items) for written in rows.values())
    for y, (temperature, written) in enumerate(rows.items()):
        row = canvas.part(y=y * pitch + (pitch - height) // 2)
        large_text.draw(row, 0, 0, labels[temperature], canvas.palette.key, scale)
        for i, sample in enumerate(written.items[:n_columns]):
            large.sample(row.part(x=left + i * width, width=width - 1), sample, scale, is_large)
    named = "at the left, the temperature   ", canvas.palette.dim
    return Captions(bottom=[[named, *legend] for legend in samples.legends(canvas, context)])
