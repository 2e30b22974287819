"""Attention at some milestones, with a band for each. A band's heads are tiles of one image, as many axes are slow."""

from collections.abc import Callable, Sequence
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure, SubFigure
from matplotlib.image import AxesImage

from .. import glyphs
from ..arrays import Flags
from ..charts import attention
from ..charts.attention_rows import spaced
from ..model.recording.labels import Head
from ..probes.story import Milestone
from .colours import GREY

Room = tuple[int, int]  # The bands get this width and height, in points.

SLIDE_ROOM = 740, 400
SUMMARY_ROOM = 480, 170
SMALLEST_CELL = 6.5  # A cell of fewer points would hold no letter that can be read.
LARGEST_LETTER = 14
GAP = 2  # This many cells lie between tiles, and one of them holds the letters.
MAX_WORD = 24
MAX_LETTERS_ACROSS = 70
MAX_NAMES_DOWN = 12


class Tiling(NamedTuple):
    across: int
    down: int
    size: int  # A tile is this many cells wide.
    cell: float  # A cell is this many points wide.


def plot_grids(
    figure: Figure | SubFigure, heads: Sequence[Head], milestones: Sequence[Milestone], absolute: bool, room: Room
) -> None:
    """Draw attention on a word. Where cells would be too small, keep the last milestone, and then the first heads."""
    size = min(MAX_WORD, len(milestones[0].forward.labels))
    n_heads = len(heads)
    if _tiling(n_heads, len(milestones), size, room).cell < SMALLEST_CELL:
        milestones = milestones[-1:]
        while n_heads > 1 and _tiling(n_heads, 1, size, room).cell < SMALLEST_CELL:
            n_heads -= 1
        per_layer = sum(head.layer == heads[0].layer for head in heads)
        if per_layer < n_heads < len(heads):
            n_heads -= n_heads % per_layer
    tiling = _tiling(n_heads, len(milestones), size, room)

    def plot_band(axes: Axes, milestone: Milestone) -> AxesImage:
        if n_heads < len(heads):
            axes.set_xlabel(f"the first {n_heads} of {len(heads)} heads", size=11, color=GREY)
        return _grids(axes, tiling, heads[:n_heads], milestone, absolute)

    _plot_bands(figure, milestones, absolute, plot_band)


def plot_rows(
    figure: Figure | SubFigure, heads: Sequence[Head], milestones: Sequence[Milestone], absolute: bool, _: Room
) -> None:
    """Draw attention on a sentence. Its rows stretch to any room."""
    _plot_bands(figure, milestones, absolute, lambda axes, milestone: _rows(axes, heads, milestone, absolute))


def _plot_bands(
    figure: Figure | SubFigure,
    milestones: Sequence[Milestone],
    absolute: bool,
    plot_band: Callable[[Axes, Milestone], AxesImage],
) -> None:
    bands = figure.subplots(len(milestones), 1, squeeze=False)[:, 0]
    for axes, milestone in zip(bands, milestones):
        image = plot_band(axes, milestone)
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        axes.set_ylabel(f"step {milestone.step:,}", size=14)
    bar = figure.colorbar(image, ax=list(bands), shrink=0.7)
    bar.set_ticks([0, 0.5, 1], labels=["0%", "50%", "100%"] if absolute else ["¼×", "even", "4×"], size=12)
    if np.tril(~milestones[0].forward.is_visible).any():
        bar.set_label("a slash: the head cannot see that letter", size=9, color=GREY)


def _rows(axes: Axes, heads: Sequence[Head], milestone: Milestone, absolute: bool) -> AxesImage:
    """Draw a row for each head, which shows where the last letter of a sentence looks."""
    labels = milestone.forward.labels[-MAX_LETTERS_ACROSS:]
    shares = attention.shares(milestone.forward.grid(slice(None)), absolute)[:, -1, -len(labels) :]
    _mark_unseen(axes, ~milestone.forward.is_visible[:, -1, -len(labels) :])
    axes.set_xticks(range(len(labels)), [spaced(label) for label in labels], size=14 if len(labels) < 48 else 9)
    named = range(0, len(heads), ceil(len(heads) / MAX_NAMES_DOWN))
    axes.set_yticks(named, [glyphs.escape_controls(heads[i].name) for i in named], size=8)
    return axes.imshow(shares, vmin=0, vmax=1, cmap="viridis", interpolation="none", aspect="auto")


def _mark_unseen(axes: Axes, is_unseen: Flags) -> None:
    """Put a slash in each cell of an earlier letter that its head cannot see."""
    if is_unseen.any():
        rows, columns = np.nonzero(is_unseen)
        ends = [(columns - 0.15, rows + 0.15), (columns + 0.15, rows - 0.15)]
        axes.add_collection(LineCollection(list(np.transpose(ends, (2, 0, 1))), color=GREY, linewidth=1))


def _tiling(n_heads: int, n_bands: int, size: int, room: Room) -> Tiling:
    def with_rows(down: int) -> Tiling:
        across = ceil(n_heads / down)
        return Tiling(across, down, size, cell=min(room[0] / across, room[1] / (down * n_bands)) / (size + GAP))

    return max(map(with_rows, range(1, n_heads + 1)), key=lambda tiling: tiling.cell)


def _grids(axes: Axes, tiling: Tiling, heads: Sequence[Head], milestone: Milestone, absolute: bool) -> AxesImage:
    """Draw a grid for each head, with the letters down its left side and along its bottom."""
    across, down, size, cell = tiling
    pitch = size + GAP
    tiles = np.full((down * pitch - 1, across * pitch - 1), np.nan)
    shares = attention.shares(milestone.forward.grid(slice(len(heads))), absolute)[:, :size, :size]
    is_unseen = np.zeros(tiles.shape, bool)
    style: dict[str, Any] = {"size": min(LARGEST_LETTER, 0.9 * cell), "in_layout": False}
    for i, head in enumerate(heads):
        y = i // across * pitch
        x = i % across * pitch + 1
        tiles[y : y + size, x : x + size] = shares[i]
        is_unseen[y : y + size, x : x + size] = np.tril(~milestone.forward.is_visible[i, :size, :size])
        name = glyphs.escape_controls(head.name)
        axes.text(x + size - 0.5, y - 0.5, name, ha="right", va="top", color=GREY, **style)
        for j, label in enumerate(milestone.forward.labels[:size]):
            axes.text(x - 1.1, y + j, label, ha="center", va="center", **style)
            axes.text(x + j, y + size + 0.1, label, ha="center", va="center", **style)
    _mark_unseen(axes, is_unseen)
    axes.set(xticks=[], yticks=[])
    return axes.imshow(tiles, vmin=0, vmax=1, cmap="viridis", interpolation="none")
