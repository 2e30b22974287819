"""The optimisers' rules, compiled, over a stretch of the weights."""

from ...arrays import Floats
from ...engine.jit import inline
from ...engine.lanes import Lanes, Pointer, address, is_single, load, single_sqrt, splat, store, width
from ..optimizers import ADAM_KERNEL, BETA1, BETA2, EPSILON
from .steps import Updates

TINY = 2e-38  # keeps a single-precision root from zero; against EPSILON it is nothing


@inline
def update(updates: Updates, index: int, weights: Pointer, grads: Floats, start: int, stop: int) -> None:
    """Make one of the updates, from the sum of the rows of `grads`, and clear those. The bounds are whole vectors."""
    rate = updates.rates[index]
    kept = splat(weights, 1 - rate * updates.weight_decay)
    if updates.kernel != ADAM_KERNEL:
        for i in range(start, stop, width(weights)):
            store(weights + i, kept * load(weights + i) - rate * _take_gradient(grads, i))
        return
    number = float(updates.step + index + 1)
    unbias = (1 - BETA2**number) ** 0.5  # moved out of the square root, to save a product for each weight
    stride = rate * unbias / (1 - BETA1**number)
    epsilon = EPSILON * unbias
    means = address(updates.state)
    squares = means + updates.state.shape[1]
    for i in range(start, stop, width(weights)):
        grad = _take_gradient(grads, i)
        mean = BETA1 * load(means + i) + (1 - BETA1) * grad
        square = BETA2 * load(squares + i) + (1 - BETA2) * grad * grad
        store(means + i, mean)
        store(squares + i, square)
        store(weights + i, kept * load(weights + i) - stride * _over_root(mean, square, epsilon))


@inline
def _take_gradient(grads: Floats, i: int) -> Lanes:
    at = address(grads) + i
    grad = load(at)
    store(at, splat(at, 0.0))
    for _ in range(1, len(grads)):
        at = at + grads.shape[1]
        grad += load(at)
        store(at, splat(at, 0.0))
    return grad


@inline
def _over_root(mean: Lanes, square: Lanes, epsilon: float) -> Lanes:
    """mean / (sqrt(square) + epsilon)"""
    root = single_sqrt(square + TINY)
    if is_single(root):
        return mean / (root + epsilon)
    # One step of Halley's method makes the root exact, as above / below, and its division merges with ours.
    above = root * (3.0 * square + root * root)
    below = square + 3.0 * (root * root)
    return mean * below / (above + epsilon * below)
