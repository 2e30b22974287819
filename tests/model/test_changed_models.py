"""Edit the source of gpt.py as a learner would. The engine must give right gradients, untouched."""

import math

import numpy as np
import pytest

from microgpt_tui.arrays import Documents
from microgpt_tui.engine import tape as t
from microgpt_tui.model import gpt
from microgpt_tui.model.fingerprint import fingerprint
from microgpt_tui.model.model import Model, built_in
from microgpt_tui.model.network import Network
from microgpt_tui.model.recording import record_model
from microgpt_tui.model.shape import Shape

from .eager import loss_and_gradient

SHAPE = Shape(vocab_size=7, n_layer=2, n_embd=8, n_head=2, block_size=6)
EDITS = {
    "unchanged": [],
    "GELU": [("unit.relu()", "unit / (1 + (-1.702 * unit).exp())")],
    "squared ReLU": [("unit.relu()", "unit.relu() ** 2")],
    "a bias": [
        ("    return sizes", '    return sizes | {"bias": (1, vocab)}'),
        ('linear(w["lm_head"], x)', 'add(linear(w["lm_head"], x), w["bias"][0])'),
    ],
    "a final norm": [('linear(w["lm_head"], x)', 'linear(w["lm_head"], rmsnorm(x))')],
    "tied weights": [('linear(w["lm_head"], x)', 'linear(w["wte"], x)')],
    "k before q": [("q, k, v = (", "k, q, v = ("), ('], x)) for part in "qkv")', '], x)) for part in "kqv")')],
    "attention and MLP in parallel": [
        ("rmsnorm(x), memory))\n        x = add(x, mlp(", "rmsnorm(x), memory)), x\n        x = add(x[0], mlp("),
        ("mlp(w, layer, rmsnorm(x))", "mlp(w, layer, rmsnorm(x[1]))"),
    ],
    "one head scaled": [("attend(head, q[part],", "attend(head, [c * 2 for c in q[part]] if h == 1 else q[part],")],
    "position 0 is special": [
        (
            'rmsnorm(add(meaning, w["wpe"][position]))',
            'rmsnorm(add(meaning, w["wpe"][position])) if position else meaning',
        )
    ],
    "a chain of +": [("total(powers)", "sum(powers)")],
    "rotary positions": [
        ("    size = len", "    q, k = (turn(y, len(memory[f'{layer}.head0.keys'])) for y in (q, k))\n    size = len")
    ],
}
SAME_MODEL = {"unchanged", "k before q", "a chain of +"}


def turn(x, angle):
    cos = math.cos(angle)
    sin = math.sin(angle)
    return [part for a, b in zip(x[::2], x[1::2]) for part in (a * cos - b * sin, a * sin + b * cos)]


@pytest.mark.parametrize("edit", EDITS)
def test_replayed_gradients_are_the_eager_ones(edit):
    built_in_model = built_in()
    source = built_in_model.source
    for old, new in EDITS[edit]:
        assert source.count(old) == 1
        source = source.replace(old, new)
    changed = {"__package__": gpt.__package__, "turn": turn}
    exec(source, changed)
    model = Model(source, changed["matrices"], changed["losses"])
    assert fingerprint(record_model(built_in_model, SHAPE)).matches(model) == (edit in SAME_MODEL)

    recording = record_model(model, SHAPE)
    network = Network(recording.tape)
    network.weights[:] = np.random.default_rng(0).normal(0, 0.4, recording.layout.size)
    for tokens in ([6, 1, 0, 3, 3, 5, 6], [6, 2, 6], [6, 4, 4, 1, 6]):
        found = network.trace(Documents(np.array(tokens, np.int32), np.array([0, len(tokens) - 1])), 0, 1)
        loss, gradient = loss_and_gradient(recording, network.weights, tokens)
        assert found == pytest.approx(loss, rel=1e-12)
        np.testing.assert_allclose(network.grads[: len(gradient)], gradient, rtol=1e-8, atol=1e-12)
    assert np.count_nonzero(network.tape.code[:, t.OP] == t.MATMUL) >= 6 * SHAPE.n_layer + 1  # still on the fast path
