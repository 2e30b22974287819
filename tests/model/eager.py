"""A model as plain Python on eager `Value`s: slow, and plainly right. Its source is not rewritten."""

import sys
import types

import numpy as np

from microgpt_tui.engine.value import Value, total
from microgpt_tui.model.recording import plain_python


def module_of(source):
    module = types.ModuleType("eager_model")
    sys.modules[module.__name__] = module
    exec(source, vars(module))
    if hasattr(module, "math"):
        module.math = plain_python.scope()["__import__"]("math")
    return module


def loss_and_gradient(recording, flat, tokens):
    matrices = recording.layout.matrices(flat)
    w = {name: [[Value(x) for x in row] for row in matrix.tolist()] for name, matrix in matrices.items()}
    losses = list(module_of(recording.model.source).losses(w, recording.shape, [Value(token) for token in tokens]))
    loss = total(losses) / len(losses)
    loss.backward()
    return loss.data, np.array([weight.grad for matrix in w.values() for row in matrix for weight in row])
