"""A model on eager `Value`s: slow, and plainly right."""

import numpy as np

from microgpt_tui.engine.value import Value, total
from microgpt_tui.model.recording.source_to_tape import load


def loss_and_gradient(recording, flat, tokens):
    matrices = recording.layout.matrices(flat)
    w = {name: [[Value(x) for x in row] for row in matrix.tolist()] for name, matrix in matrices.items()}
    losses = list(load(recording.model.source).losses(w, recording.shape, [Value(token) for token in tokens]))
    loss = total(losses) / len(losses)
    loss.backward()
    return loss.data, np.array([weight.grad for matrix in w.values() for row in matrix for weight in row])
