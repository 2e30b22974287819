"""A map of the letters, on which those that the model treats alike lie close together."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..data.corpus import Corpus
from ..model.recording.labels import EMBEDDING_TABLE
from ..training.snapshot import Snapshot

ROUNDS = 8
VOWELS = "aeiouy"


class LetterMap(NamedTuple):
    points: Floats  # [token, 2]
    explained: float  # The two axes hold this share of the variance.


def vowels_of(corpus: Corpus) -> set[str]:
    """Return the vowels among the corpus's letters. A task has none, since its letters are only symbols."""
    return set() if corpus.task else set(VOWELS) & set(corpus.text.symbols)


def letter_map(snapshot: Snapshot) -> LetterMap:
    """Find the first two principal components of `wte`, by power iteration from a layout that the data alone fixes.

    An exact solver may flip a component, or swap two of equal weight, from one step to the next. A fixed number of
    rounds from a fixed start turns smoothly instead, and gives the same map whenever the run is at this step.
    """
    table = snapshot.setup.layout.matrix(snapshot.state.weights, EMBEDDING_TABLE)
    centred = np.pad(table - table.mean(axis=0), ((0, 0), (0, 1)))  # A width of 1 still needs two axes.
    points = snapshot.setup.corpus.letter_layout
    for _ in range(ROUNDS):
        axes, triangle = np.linalg.qr(centred.T @ points)
        signs = np.where(np.diag(triangle) < 0, -1, 1)
        points = centred @ (axes * signs)
    variance = max(np.sum(centred**2), 1e-300)
    return LetterMap(points, explained=float(np.sum(points**2) / variance))
