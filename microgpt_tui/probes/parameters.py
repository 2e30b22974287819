"""The weights' distribution, their gradients, and what the next update does to them."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Documents, Floats, Ints
from ..caching import weak_lru_cache
from ..training.setup import RunSetup
from ..training.snapshot import Snapshot, State
from ..training.trainer import Trainer
from .scratch import scratch_network


class Histogram(NamedTuple):
    limit: float  # The bins cover -limit to limit, and the outermost also take all that lies beyond.
    counts: Ints
    std: float
    beyond: int


def histogram(values: Floats, limit: float, bins: int) -> Histogram:
    places = np.nan_to_num((values / limit + 1) * (bins / 2)).clip(0, bins - 1).astype(np.intp)
    beyond = int(np.count_nonzero(np.abs(values) > limit))
    return Histogram(limit, np.bincount(places.ravel(), minlength=bins), float(values.std()), beyond)


def weight_limit(values: Floats) -> float:
    """Choose the limit of a histogram's axis.

    It is 0.8, doubled until it holds four standard deviations, so that the axis seldom moves.
    """
    reach = max(4 * float(values.std()), 0.8)
    doublings = math.ceil(math.log2(reach / 0.8))
    return 0.8 * 2.0**doublings


def histograms(snapshot: Snapshot, bins: int) -> tuple[Histogram, Histogram]:
    """Return the histograms of the weights now and at step 0, on one axis."""
    limit = weight_limit(snapshot.state.weights)
    return histogram(snapshot.state.weights, limit, bins), _initial_histogram(snapshot.setup, limit, bins)


@weak_lru_cache(maxsize=4)
def _initial_histogram(setup: RunSetup, limit: float, bins: int) -> Histogram:
    return histogram(setup.initial_weights, limit, bins)


def next_documents(snapshot: Snapshot) -> Documents:
    """Return the batch of the next update or, after the last step, the document that would come next."""
    first = snapshot.schedule.document(snapshot.step)
    size = 1 if snapshot.done else snapshot.schedule.at(snapshot.step).batch_size
    return snapshot.setup.corpus.training_documents(first, size)


@weak_lru_cache(maxsize=2)
def gradients(snapshot: Snapshot) -> Floats:
    """Return every weight's gradient in the next update."""
    network = scratch_network(snapshot)
    network.gradient(next_documents(snapshot), snapshot.schedule.document(snapshot.step))
    return network.grads[: len(network.weights)].copy()


class Clipping(NamedTuple):
    """What `--clip` does to the next update."""

    norm: float  # This is the length of the gradient of all weights that are trained.
    limit: float

    @property
    def scale(self) -> float:
        return self.limit / self.norm if self.norm > self.limit else 1.0

    @property
    def summary(self) -> str:
        if self.scale < 1:
            return f"clipped: norm {self.norm:.3g} → {self.limit:g}"
        return f"not clipped: norm {self.norm:.3g} ≤ {self.limit:g}"


def clipping(snapshot: Snapshot) -> Clipping | None:
    """Work out the clipping of the next update, if the run has a limit and an update follows."""
    setup = snapshot.setup
    if not setup.settings.clip or snapshot.done:
        return None
    trained = gradients(snapshot) if setup.frozen is None else gradients(snapshot)[~setup.frozen]
    return Clipping(float(np.linalg.norm(trained)), setup.settings.clip)


class Matrix(NamedTuple):
    name: str
    values: Floats
    gradients: Floats
    changes: Floats  # These are measured from step 0.
    clipping: Clipping | None


def matrix(snapshot: Snapshot, name: str) -> Matrix:
    layout = snapshot.setup.layout
    values = layout.matrix(snapshot.state.weights, name)
    initial = layout.matrix(snapshot.setup.initial_weights, name)
    return Matrix(name, values, layout.matrix(gradients(snapshot), name), values - initial, clipping(snapshot))


class Update(NamedTuple):
    """What the next step does to one weight. After the last step, the weight does not change."""

    gradient: float  # The whole batch counts towards it.
    state: list[float]  # This is the optimiser's state for the weight.
    next_state: list[float]
    clipping: Clipping | None
    rate: float
    change: float
    is_frozen: bool


def update(snapshot: Snapshot, index: int) -> Update:
    before = snapshot.state
    after = before if snapshot.done else _next_state(snapshot)
    return Update(
        gradient=float(gradients(snapshot)[index]),
        state=before.optimizer[:, index].tolist(),
        next_state=after.optimizer[:, index].tolist(),
        clipping=clipping(snapshot),
        rate=snapshot.schedule.rate(snapshot.step),
        change=float(after.weights[index] - before.weights[index]),
        is_frozen=snapshot.setup.frozen is not None and bool(snapshot.setup.frozen[index]),
    )


@weak_lru_cache(maxsize=1)
def _next_state(snapshot: Snapshot) -> State:
    """Take the real next step on a copy, and return the state after it."""
    network = scratch_network(snapshot)
    network.grads[:] = 0  # An earlier backward pass leaves its gradients behind.
    trainer = Trainer(snapshot.setup, snapshot.schedule, snapshot.state, network)
    trainer.train(snapshot.step + 1)
    return trainer.state()
