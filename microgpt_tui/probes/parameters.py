"""What have the weights become?"""

import functools
import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..model import weights
from ..training.setup import RunSetup
from ..training.snapshot import Snapshot
from .scratch import scratch_network


class Histogram(NamedTuple):
    limit: float  # the bins cover -limit to limit; the outermost also take all that lies beyond
    counts: Ints
    spread: float
    beyond: int


def histogram(values: Floats, limit: float, bins: int) -> Histogram:
    places = np.nan_to_num((values / limit + 1) * (bins / 2)).clip(0, bins - 1).astype(np.intp)
    beyond = int(np.count_nonzero(np.abs(values) > limit))
    return Histogram(limit, np.bincount(places.ravel(), minlength=bins), float(values.std()), beyond)


def weight_limit(values: Floats) -> float:
    """±0.8, doubled as often as it takes to hold four standard deviations, so that the axis seldom moves."""
    return 0.8 * 2.0 ** max(0, math.ceil(math.log2(max(4 * float(values.std()), 0.1) / 0.8)))


def histograms(snapshot: Snapshot, bins: int) -> tuple[Histogram, Histogram]:
    """Now and at step 0, on one axis."""
    limit = weight_limit(snapshot.state.weights)
    return histogram(snapshot.state.weights, limit, bins), _initial_histogram(snapshot.setup, limit, bins)


@functools.lru_cache(maxsize=4)
def _initial_histogram(setup: RunSetup, limit: float, bins: int) -> Histogram:
    return histogram(setup.weights, limit, bins)


def next_documents(snapshot: Snapshot) -> list[int]:
    """The batch of the next update. After the last step, the document that would come next."""
    first = snapshot.schedule.document(snapshot.step)
    size = snapshot.schedule.at(snapshot.step).batch_size
    return [(first + i) % snapshot.setup.corpus.n_train for i in range(1 if snapshot.done else size)]


@functools.lru_cache(maxsize=2)
def gradients(snapshot: Snapshot) -> Floats:
    """Of every weight, for the next update."""
    network = scratch_network(snapshot)
    batch = next_documents(snapshot)
    network.grads[:] = 0
    network.gradient(snapshot.setup.corpus.train, batch[0], len(batch))
    return network.grads[: len(network.weights)].copy()


class Matrix(NamedTuple):
    name: str
    values: Floats
    gradients: Floats
    changes: Floats  # since step 0


def matrix(snapshot: Snapshot, name: str) -> Matrix:
    flats = snapshot.state.weights, gradients(snapshot), snapshot.setup.weights
    values, slopes, initial = (weights.by_name(snapshot.setup.shape, flat)[name] for flat in flats)
    return Matrix(name, values, slopes, values - initial)


class Update(NamedTuple):
    """What the next step does to one weight."""

    gradient: float  # of the whole batch
    m: float
    v: float
    next_m: float
    next_v: float
    rate: float
    change: float


def update(snapshot: Snapshot, index: int) -> Update:
    state = snapshot.state
    rate = snapshot.schedule.rate(snapshot.step)
    (m, v, after) = _after_next_step(snapshot)
    numbers = state.m[index], state.v[index], m[index], v[index], rate, after[index] - state.weights[index]
    return Update(float(gradients(snapshot)[index]), *map(float, numbers))


@functools.lru_cache(maxsize=1)
def _after_next_step(snapshot: Snapshot) -> tuple[Floats, Floats, Floats]:
    """The real step, taken on a copy."""
    network = scratch_network(snapshot)
    batch = next_documents(snapshot)
    step = snapshot.step
    network.m[:] = snapshot.state.m
    network.v[:] = snapshot.state.v
    network.grads[:] = 0
    network.train(snapshot.setup.corpus.train, batch[0], len(batch), step, np.array([snapshot.schedule.rate(step)]))
    return network.m.copy(), network.v.copy(), network.weights.copy()
