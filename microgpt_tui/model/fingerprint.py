"""Tell models apart by what they compute, since their source and their graph change from release to release."""

from typing import NamedTuple

import numpy as np

from ..api import Shape
from ..arrays import Documents, Floats
from ..engine.graph import OUTPUT
from .labels import LOGITS
from .model import Model
from .recording import Recording, record_model

TOLERANCE = 1e-9  # for the rounding of another CPU


class Fingerprint(NamedTuple):
    """What a model computes from fixed weights and a fixed document that fills its context."""

    shape: Shape
    values: Floats  # [position, 2] the model's own loss, and a fixed mix of the logits

    def matches(self, model: Model) -> bool:
        found = fingerprint(record_model(model, self.shape)).values
        return np.allclose(found, self.values, rtol=TOLERANCE, atol=TOLERANCE, equal_nan=True)


def fingerprint(recording: Recording) -> Fingerprint:
    from .network import Network  # here, so that Numba loads after the first frame

    shape = recording.shape
    rng = np.random.RandomState(0)  # NumPy promises never to change this generator
    network = Network(recording)
    network.weights[:] = rng.uniform(-1, 1, len(network.weights)) / np.sqrt(shape.n_embd)
    tokens = (rng.uniform(size=shape.block_size + 1) * shape.vocab_size).astype(np.int32)
    network.losses(Documents.single(tokens))
    losses = network.values[network.tape.table(OUTPUT)]
    logits = network.values[network.tape.table(LOGITS)]
    mixes = logits @ rng.uniform(-1, 1, shape.vocab_size)
    return Fingerprint(shape, np.column_stack([losses, mixes]))
