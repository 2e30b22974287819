"""The letters' embeddings on their first two principal components."""

import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..model.recording.labels import EMBEDDING_TABLE, NO_EMBEDDINGS
from ..probes.embeddings import letter_map, vowels_of
from ..training.snapshot import Snapshot
from .colours import GREY, INK, ORANGE, PAPER, RULE

MAX_LETTERS = 80


def plot_letters(figure: Figure, start: Snapshot, now: Snapshot) -> None:
    if not now.setup.recording.has_embeddings:
        figure.text(0.5, 0.5, textwrap.fill(NO_EMBEDDINGS, 60), ha="center", va="center", color=GREY)
        return
    for axes, snapshot in zip(figure.subplots(1, 2, sharex=True, sharey=True), (start, now)):
        _letters(axes, snapshot)


def _letters(axes: Axes, snapshot: Snapshot) -> None:
    corpus = snapshot.setup.corpus
    vowels = vowels_of(corpus)
    found = letter_map(snapshot)
    tokens = corpus.by_count[:MAX_LETTERS]
    points = np.nan_to_num(found.points[tokens])
    axes.axhline(0, color=RULE, zorder=0)
    axes.axvline(0, color=RULE, zorder=0)
    for token, (x, y) in zip(tokens, points.tolist()):
        label = corpus.tokenizer.label(token)
        is_vowel = label in vowels
        ring = {"boxstyle": "circle,pad=0.15", "facecolor": ORANGE, "linewidth": 0} if is_vowel else None
        axes.text(x, y, label, size=18, ha="center", va="center", color=PAPER if is_vowel else INK, bbox=ring)
    axes.update_datalim(points)
    axes.margins(0.08)
    axes.set(xlabel="first principal component", ylabel="second")
    axes.label_outer()
    axes.set_title(f"step {snapshot.step:,}: {found.explained:.0%} of {EMBEDDING_TABLE}'s variance", size=15)
