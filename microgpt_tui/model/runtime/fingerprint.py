"""Tell models apart by what they compute, since their source and their graph change from release to release."""

from typing import NamedTuple

import numpy as np

from ...api import Shape
from ...arrays import Documents, Floats
from ...engine.graph import IS_TRAINING, OUTPUT
from ..model import Model
from ..recording.labels import LOGITS
from ..recording.recording import Recording, record_model

TOLERANCE = 1e-9  # for the rounding of another CPU
TRAINED_TOLERANCE = 1e-7  # of the largest output; trained weights amplify that rounding
MAX_TOKENS = 1024
MAX_WORK = 100_000_000  # weights times tokens, so that a save stays quick


class Fingerprint(NamedTuple):
    """What a model computes from fixed weights and a fixed document that fills its context."""

    shape: Shape
    values: Floats  # [position, 2] the model's own loss, and a fixed mix of the logits

    def matches(self, model: Model) -> bool:
        found = fingerprint(record_model(model, self.shape)).values
        return np.allclose(found, self.values, rtol=TOLERANCE, atol=TOLERANCE, equal_nan=True)


def fingerprint(recording: Recording) -> Fingerprint:
    shape = recording.shape
    rng = np.random.RandomState(0)  # NumPy promises never to change this generator
    weights = rng.uniform(-1, 1, recording.layout.size) / np.sqrt(shape.n_embd)
    return Fingerprint(shape, _outputs(recording, weights, rng, n_documents=1, with_noise=True)[0])


def outputs_at(recording: Recording, weights: Floats, n_documents: int | None = None) -> Floats:
    """Return [document, position, 2] what a model computes from trained weights, on fixed documents.

    Trained weights reach values that a fingerprint's do not, so these tell apart models that differ only there.
    """
    block_size = recording.shape.block_size
    n_tokens = min(MAX_TOKENS, MAX_WORK // len(weights))
    return _outputs(recording, weights, np.random.RandomState(1), n_documents or max(1, n_tokens // block_size))


def gives_outputs(recording: Recording, weights: Floats, expected: Floats) -> bool:
    found = outputs_at(recording, weights, len(expected))
    scale = np.abs(expected[np.isfinite(expected)]).max(initial=1)
    return np.allclose(found, expected, rtol=0, atol=TRAINED_TOLERANCE * scale, equal_nan=True)


def _outputs(
    recording: Recording, weights: Floats, rng: np.random.RandomState, n_documents: int, with_noise: bool = False
) -> Floats:
    """Run the model on fixed documents and, `with_noise`, as in training."""
    from .network import Network  # here, so that Numba loads after the first frame

    shape = recording.shape
    network = Network(recording)
    network.weights[:] = weights
    documents = (rng.uniform(size=(n_documents, shape.block_size + 1)) * shape.vocab_size).astype(np.int32)
    mix = rng.uniform(-1, 1, shape.vocab_size)
    losses = network.tape.table(OUTPUT)
    logits = network.tape.table(LOGITS)
    outputs = []
    for tokens in documents:
        if with_noise and network.tape.count_of(IS_TRAINING):
            network.backward_pass(Documents.single(tokens), first_document=0, member=0)
        else:
            network.losses(Documents.single(tokens))
        with np.errstate(all="ignore"):  # a diverged run's logits may be anything
            outputs.append(np.column_stack([network.values[losses], network.values[logits] @ mix]))
    return np.array(outputs)
