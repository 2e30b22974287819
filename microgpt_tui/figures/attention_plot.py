"""Attention at some milestones, a band for each. A band's heads are tiles of one image: many axes are slow."""

import textwrap
from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure, SubFigure
from matplotlib.image import AxesImage

from .. import glyphs
from ..charts import attention
from ..charts.attention_rows import spaced
from ..model.labels import NO_HEADS, Head
from ..probes.story import Milestone
from .colours import GREY

ASPECT = 2.3  # of the room for the bands
MANY_HEADS = 8
MAX_LETTERS_ACROSS = 70
MAX_LETTERS_DOWN = 45
MAX_NAMES_DOWN = 12


class Tiling(NamedTuple):
    across: int
    down: int
    size: int  # of a tile, in cells
    pitch: int  # from one tile to the next


def plot_attention(
    figure: Figure | SubFigure, heads: Sequence[Head], milestones: Sequence[Milestone], absolute: bool
) -> None:
    if not heads:
        figure.text(0.5, 0.5, textwrap.fill(NO_HEADS, 60), ha="center", va="center", color=GREY)
        return
    bands = figure.subplots(len(milestones), 1, squeeze=False)[:, 0]
    draw = _rows if milestones[0].passage else _grids
    for axes, milestone in zip(bands, milestones):
        image = draw(axes, heads, milestone, absolute, n_bands=len(milestones))
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        axes.set_ylabel(f"step {milestone.step:,}", size=14)
    bar = figure.colorbar(image, ax=list(bands), shrink=0.7)
    bar.set_ticks([0, 0.5, 1], labels=["0%", "50%", "100%"] if absolute else ["¼×", "even", "4×"], size=12)


def _rows(axes: Axes, heads: Sequence[Head], milestone: Milestone, absolute: bool, n_bands: int) -> AxesImage:
    """A row for each head, for the last letter of a sentence."""
    labels = milestone.forward.labels[-MAX_LETTERS_ACROSS:]
    shares = attention.shares(milestone.forward.attention, absolute)[:, -1, -len(labels) :]
    axes.set_xticks(range(len(labels)), [spaced(label) for label in labels], size=14 if len(labels) < 48 else 9)
    named = range(0, len(heads), ceil(len(heads) / MAX_NAMES_DOWN))
    axes.set_yticks(named, [glyphs.escape_controls(heads[i].name) for i in named], size=8)
    return axes.imshow(shares, vmin=0, vmax=1, cmap="viridis", interpolation="none", aspect="auto")


def _grids(axes: Axes, heads: Sequence[Head], milestone: Milestone, absolute: bool, n_bands: int) -> AxesImage:
    labels = milestone.forward.labels
    tiling = _tiling(len(heads), n_bands, len(labels))
    has_room_for_letters = (
        tiling.across * tiling.pitch <= MAX_LETTERS_ACROSS and tiling.down * tiling.pitch * n_bands <= MAX_LETTERS_DOWN
    )
    letters = labels if has_room_for_letters else []
    letter_size = 8 if len(heads) > MANY_HEADS or len(labels) > 8 else 12
    image = _band(axes, tiling, heads, milestone, absolute)
    _letters(axes.xaxis, tiling.across, tiling.pitch, letters, letter_size)
    _letters(axes.yaxis, tiling.down, tiling.pitch, letters, letter_size)
    return image


def _tiling(n_heads: int, n_bands: int, size: int) -> Tiling:
    def extent(down: int) -> float:
        return max(ceil(n_heads / down) / ASPECT, down * n_bands)

    down = min(range(1, n_heads + 1), key=extent)
    gap = max(1, round(size * (0.2 if down == 1 else 0.35)))
    return Tiling(across=ceil(n_heads / down), down=down, size=size, pitch=size + gap)


def _band(axes: Axes, tiling: Tiling, heads: Sequence[Head], milestone: Milestone, absolute: bool) -> AxesImage:
    across, down, size, pitch = tiling
    gap = pitch - size
    tiles = np.full((down * pitch - gap, across * pitch - gap), np.nan)
    shares = np.where(np.tri(size), attention.shares(milestone.forward.attention, absolute), np.nan)
    name_size = 6 if len(heads) > MANY_HEADS else 11
    for i, head in enumerate(heads):
        y = i // across * pitch
        x = i % across * pitch
        tiles[y : y + size, x : x + size] = shares[i]
        axes.text(
            x + size - 0.5, y - 0.5, glyphs.escape_controls(head.name), ha="right", va="top", size=name_size, color=GREY
        )
    return axes.imshow(tiles, vmin=0, vmax=1, cmap="viridis", interpolation="none")


def _letters(axis: Axis, n_tiles: int, pitch: int, letters: list[str], size: int) -> None:
    places = [tile * pitch + i for tile in range(n_tiles) for i in range(len(letters))]
    axis.set_ticks(places, letters * n_tiles, size=size)
