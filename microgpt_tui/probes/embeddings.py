"""Which letters has the model come to treat alike?"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..model import weights
from ..training.snapshot import Snapshot


class LetterMap(NamedTuple):
    points: Floats  # [token, 2]
    explained: float  # the share of the variance that the two axes hold


def letter_map(snapshot: Snapshot) -> LetterMap:
    """The plane of the first two principal components of `wte`.

    Components may flip or swap from one step to the next. So the plane is turned to match a layout that is fixed
    by the data alone: the map moves smoothly, and looks the same whenever the run is at this step.
    """
    table = weights.by_name(snapshot.origin.shape, snapshot.state.weights)["wte"]
    centred = np.pad(table - table.mean(axis=0), ((0, 0), (0, 1)))  # a width of 1 still has two axes
    variances, axes = np.linalg.eigh(centred.T @ centred)
    points = centred @ axes[:, :-3:-1]
    left, _, right = np.linalg.svd(points.T @ snapshot.origin.corpus.letter_layout)
    return LetterMap(points @ left @ right, float(variances[-2:].sum() / max(variances.sum(), 1e-300)))
