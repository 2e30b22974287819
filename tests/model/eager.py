"""The model on eager `Value`s: slow, and plainly right."""

import numpy as np

from microgpt_tui.engine.value import Value, total
from microgpt_tui.model import gpt, weights


def loss_and_gradient(shape, flat, tokens):
    w = {name: [[Value(x) for x in row] for row in m.tolist()] for name, m in weights.by_name(shape, flat).items()}
    losses = list(gpt.losses(w, shape, [Value(token) for token in tokens]))
    loss = total(losses) / len(losses)
    loss.backward()
    return loss.data, np.array([weight.grad for matrix in w.values() for row in matrix for weight in row])
