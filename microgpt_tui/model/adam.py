"""Adam, with the original's constants."""

from ..engine.jit import inline
from ..engine.lanes import Pointer, load, splat, sqrt, store

BETA1, BETA2, EPSILON = 0.85, 0.99, 1e-8
FLUSH_EVERY, NEGLIGIBLE = 1024, 1e-200


@inline
def update(weights: Pointer, grads: Pointer, m: Pointer, v: Pointer, size: int, rate: float, number: int) -> None:
    """Make update `number`, counted from 1, and clear the gradients."""
    unbias = (1 - BETA2 ** float(number)) ** 0.5  # moved out of the square root, to save a product for each weight
    stride, epsilon = rate * unbias / (1 - BETA1 ** float(number)), EPSILON * unbias
    for i in range(0, size, 4):
        grad = load(grads + i)
        mean = BETA1 * load(m + i) + (1 - BETA1) * grad
        square = BETA2 * load(v + i) + (1 - BETA2) * grad * grad
        store(weights + i, load(weights + i) - stride * mean / (sqrt(square) + epsilon))
        store(m + i, mean)
        store(v + i, square)
        store(grads + i, splat(0.0))
    if number % FLUSH_EVERY == 0:  # the moments of dead units decay towards denormals, which are slow
        for i in range(size):
            m[i] = 0.0 if abs(m[i]) < NEGLIGIBLE else m[i]
            v[i] = 0.0 if v[i] < NEGLIGIBLE else v[i]
