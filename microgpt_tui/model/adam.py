"""Adam, with the original's constants."""

from ..engine.jit import inline
from ..engine.lanes import Pointer, load, load16, rough_sqrt, splat, store, store16

BETA1 = 0.85
BETA2 = 0.99
EPSILON = 1e-8
TINY = 2e-38  # keeps a single-precision root from zero; against EPSILON it is nothing
CHUNK = 256
FLUSH_EVERY = 1024
NEGLIGIBLE = 1e-200


@inline
def update(weights: Pointer, grads: Pointer, m: Pointer, v: Pointer, size: int, rate: float, number: int) -> None:
    """Make update `number`, counted from 1, and clear the gradients. The arrays are padded to a multiple of 16."""
    unbias = (1 - BETA2 ** float(number)) ** 0.5  # moved out of the square root, to save a product for each weight
    stride = rate * unbias / (1 - BETA1 ** float(number))
    epsilon = EPSILON * unbias
    for start in range(0, size, CHUNK):  # two short loops overlap better in the CPU than one long one
        stop = min(size + 15 & -16, start + CHUNK)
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
    if number % FLUSH_EVERY == 0:  # the moments of dead units decay towards denormals, which are slow
        for i in range(size):
            m[i] = 0.0 if abs(m[i]) < NEGLIGIBLE else m[i]
            v[i] = 0.0 if v[i] < NEGLIGIBLE else v[i]
