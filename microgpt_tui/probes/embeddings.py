"""Which letters has the model come to treat alike?"""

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
    explained: float  # the share of the variance that the two axes hold


def vowels_of(corpus: Corpus) -> set[str]:
    """In a task, letters are only symbols."""
    return set() if corpus.task else set(VOWELS) & set(corpus.text.symbols)


def letter_map(snapshot: Snapshot) -> LetterMap:
    """The first two principal components of `wte`, by power iteration from a layout that the data alone fixes.

    An exact solver may flip a component, or swap two of equal weight, from one step to the next. A fixed number of
    rounds from a fixed start turns smoothly instead, and gives the same map whenever the run is at this step.
    """
    table = snapshot.setup.layout.matrix(snapshot.state.weights, EMBEDDING_TABLE)
    centred = np.pad(table - table.mean(axis=0), ((0, 0), (0, 1)))  # a width of 1 still has two axes
    points = snapshot.setup.corpus.letter_layout
    for _ in range(ROUNDS):
        axes, triangle = np.linalg.qr(centred.T @ points)
        signs = np.where(np.diag(triangle) < 0, -1, 1)
        points = centred @ (axes * signs)
    variance = max(np.sum(centred**2), 1e-300)
    return LetterMap(points, explained=float(np.sum(points**2) / variance))
