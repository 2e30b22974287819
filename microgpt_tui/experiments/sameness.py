"""Tell whether another model would give a run the same numbers, without training it."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from ..arrays import Documents, Floats
from ..engine.dependencies import reached
from ..engine.formula import Formula
from ..model.recording.labels import LOGITS
from ..model.recording.recording import Recording
from ..model.recording.training_rules import Optimizer, built_in_optimizer
from ..storage.rule_fingerprints import are_close, update_fingerprint
from ..training.schedule import Schedule
from ..training.setup import RunSetup

WEIGHT_SCALES = (0.3, 1, 4)  # Large weights reach the values that only a trained model has.
TOLERANCE = 1e-9  # This share of the largest number allows for sums that are taken in another order.
RATES_AT_A_TIME = 50_000
NEUTRAL = {0.0, 1.0}  # These constants come and go when an expression is only rewritten.


def computes_the_same(setup: RunSetup, schedule: Schedule, other: Recording) -> bool:
    """Tell whether a run would have the same first weights, rates, update, outputs and gradients with another model.

    These are compared on trial numbers, which might miss a rare case, such as a clamp that they never reach. Such a
    case brings a constant of its own, so models whose constants differ never count as the same.
    """
    ours = setup.recording
    if ours.shape != other.shape or not _start_alike(ours, other, setup.settings.init_std):
        return False
    optimizer = other.recorded.optimizer or built_in_optimizer(setup.settings.optimizer)
    return (
        _update_alike(setup.optimizer, optimizer, schedule)
        and _rates_alike(schedule, replace(setup, recording=other).with_own_curve(schedule))
        and _constants(ours) == _constants(other)
        and _replay_alike(ours, other)
    )


def _start_alike(one: Recording, other: Recording, default_std: float) -> bool:
    """Tell whether the matrices that both have are drawn alike. If only one has a matrix, a replay shows any use."""
    ours = one.layout.draws(default_std)
    theirs = other.layout.draws(default_std)
    return all(ours[name] == theirs[name] for name in ours.keys() & theirs.keys())


def _update_alike(one: Optimizer, other: Optimizer, schedule: Schedule) -> bool:
    if [array.initial for array in one.state] != [array.initial for array in other.state]:
        return False
    if _formula_constants(one.formula) != _formula_constants(other.formula):
        return False
    return are_close(update_fingerprint(one, schedule), update_fingerprint(other, schedule))


def _rates_alike(one: Schedule, other: Schedule) -> bool:
    if one.rate_at == other.rate_at:
        return True
    for segment, end in one.spans():
        for start in range(segment.first_step, end, RATES_AT_A_TIME):
            stop = min(end, start + RATES_AT_A_TIME)
            if not are_close(one.rates(start, stop), other.rates(start, stop)):
                return False
    return True


def _formula_constants(formula: Formula) -> set[float]:
    nodes = [formula.nodes[index] for index in formula.needed_for(formula.results)]
    return _without_signs(node for node in nodes if isinstance(node, float))


def _constants(recording: Recording) -> set[float]:
    graph = recording.tape.graph
    is_used = reached(graph)
    return _without_signs(number for node, number in graph.constants.items() if is_used[node])


def _without_signs(numbers: Iterable[float]) -> set[float]:
    return {abs(number) for number in numbers if not math.isnan(number)} - NEUTRAL


def _replay_alike(one: Recording, other: Recording) -> bool:
    shared = [name for name in one.layout.sizes if name in other.layout.sizes]
    has_finite = False
    for ours, theirs in zip(_trials(one, shared), _trials(other, shared), strict=True):
        is_finite = np.isfinite(ours)
        largest = np.abs(ours[is_finite]).max(initial=0)
        if not np.allclose(ours, theirs, rtol=0, atol=TOLERANCE * largest, equal_nan=True):
            return False
        has_finite |= bool(largest)
    return has_finite


def _trials(recording: Recording, shared: list[str]) -> Iterator[Floats]:
    """Yield what a model computes from trial weights, in training with its noise, and then in an evaluation."""
    from ..model.runtime.network import Network  # It is imported here so that Numba loads after the first frame.

    shape = recording.shape
    layout = recording.layout
    network = Network(recording)
    rng = np.random.default_rng(0)
    for number, scale in enumerate(WEIGHT_SCALES):
        document = Documents.single(rng.integers(shape.vocab_size, size=shape.block_size + 1, dtype=np.int32))
        for name, matrix in layout.matrices(network.weights).items():
            own_rng = np.random.default_rng([number, *name.encode()])
            matrix[:] = own_rng.normal(0, scale / np.sqrt(shape.n_embd), matrix.shape)
        yield np.array([network.gradient(document, first_document=number)])
        yield np.concatenate([[0.0], *(layout.matrix(network.grads, name).ravel() for name in shared)])
        network.losses(document)
        yield network.named(LOGITS, *range(shape.block_size))
