"""Tell apart the files' own optimisers and schedules by what they compute, as a model is told by its fingerprint."""

import numpy as np

from ..arrays import Floats
from ..model.recording.recording import Recording
from ..model.recording.training_rules import Optimizer
from ..training.schedule import Schedule

UPDATE = "model.update_weight"
RATES = "model.rate_at"
N_CASES = 1024
TOLERANCE = 1e-9  # for the rounding of another CPU


def rule_fingerprints(recording: Recording, schedule: Schedule) -> dict[str, Floats]:
    """Return a tensor for each rule that the model's file defines."""
    last = schedule.segments[-1]
    fingerprints = {}
    if rate_at := recording.recorded.rate_at:
        fingerprints[RATES] = rate_at.apply([_steps(schedule), last.last_step, last.lr])
    if optimizer := recording.recorded.optimizer:
        fingerprints[UPDATE] = update_fingerprint(optimizer, schedule)
    return fingerprints


def update_fingerprint(optimizer: Optimizer, schedule: Schedule) -> Floats:
    """Apply an optimiser's rule to fixed cases of many sizes."""
    rng = np.random.RandomState(0)  # NumPy promises never to change this generator
    sizes = 10 ** rng.uniform(-9, 2, (2 + len(optimizer.state), N_CASES))
    weights, gradients = sizes[:2] * np.sign(rng.uniform(-1, 1, (2, N_CASES)))
    state = sizes[2:] * np.where(rng.uniform(size=sizes[2:].shape) < 0.25, -1, 1)
    state[:, ::8] = np.array([array.initial for array in optimizer.state]).reshape(-1, 1)
    return optimizer.formula.apply([weights, gradients, _steps(schedule), 0.01, 0.0, *state])


def _steps(schedule: Schedule) -> Floats:
    return np.linspace(0, schedule.steps - 1, N_CASES).round()


def first_difference(saved: dict[str, Floats], found: dict[str, Floats]) -> str | None:
    """Return the name of a function that differs, or that only one of the two has."""
    for name in (UPDATE, RATES):
        if (name in saved) != (name in found) or (name in saved and not are_close(saved[name], found[name])):
            return name.removeprefix("model.")
    return None


def are_close(one: Floats, other: Floats) -> bool:
    return one.shape == other.shape and np.allclose(one, other, rtol=TOLERANCE, atol=1e-15, equal_nan=True)
