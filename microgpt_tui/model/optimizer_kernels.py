"""The optimisers' rules, compiled, over all weights at once."""

from ..arrays import Floats
from ..engine.jit import inline
from ..engine.lanes import Pointer, address, load, load16, rough_sqrt, splat, store, store16
from .optimizers import ADAM_KERNEL, BETA1, BETA2, EPSILON

TINY = 2e-38  # keeps a single-precision root from zero; against EPSILON it is nothing
CHUNK = 256
FLUSH_EVERY = 1024
NEGLIGIBLE = 1e-200


@inline
def update(
    kernel: int, weights: Pointer, grads: Pointer, state: Floats, rate: float, decay: float, number: int
) -> None:
    """Make update `number`, counted from 1, and clear the gradients.

    `state` has a row for each of the optimiser's arrays. Its length is that of the weights, padded to a multiple of 16.
    """
    size = state.shape[1]
    if decay != 0:
        for i in range(0, size, 4):
            store(weights + i, load(weights + i) * (1 - rate * decay))
        if number % FLUSH_EVERY == 0:
            _flush(weights, size)
    if kernel == ADAM_KERNEL:
        _adam(weights, grads, address(state), address(state) + size, size, rate, number)
    else:
        _sgd(weights, grads, size, rate)


@inline
def _sgd(weights: Pointer, grads: Pointer, size: int, rate: float) -> None:
    for i in range(0, size, 4):
        store(weights + i, load(weights + i) - rate * load(grads + i))
        store(grads + i, splat(0.0))


@inline
def _adam(weights: Pointer, grads: Pointer, m: Pointer, v: Pointer, size: int, rate: float, number: int) -> None:
    unbias = (1 - BETA2 ** float(number)) ** 0.5  # moved out of the square root, to save a product for each weight
    stride = rate * unbias / (1 - BETA1 ** float(number))
    epsilon = EPSILON * unbias
    for start in range(0, size, CHUNK):  # two short loops overlap better in the CPU than one long one
        stop = min(size, start + CHUNK)
        for i in range(start, stop, 16):
            grad = load16(grads + i)
            square = BETA2 * load16(v + i) + (1 - BETA2) * grad * grad
            store16(m + i, BETA1 * load16(m + i) + (1 - BETA1) * grad)
            store16(v + i, square)
            store16(grads + i, rough_sqrt(square + TINY))
        for i in range(start, stop, 4):
            # m / (sqrt(v) + epsilon). One step of Halley's method makes the rough root exact, as above / below,
            # and its division merges with the one that Adam needs anyway.
            root = load(grads + i)
            square = load(v + i)
            above = root * (3.0 * square + root * root)
            below = square + 3.0 * (root * root)
            store(weights + i, load(weights + i) - stride * (load(m + i) * below / (above + epsilon * below)))
            store(grads + i, splat(0.0))
    if number % FLUSH_EVERY == 0:
        _flush(m, size)
        _flush(v, size)


@inline
def _flush(numbers: Pointer, size: int) -> None:
    """Those of dead units decay towards denormals, which are slow."""
    for i in range(size):
        numbers[i] = 0.0 if abs(numbers[i]) < NEGLIGIBLE else numbers[i]
