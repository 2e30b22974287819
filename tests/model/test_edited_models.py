"""Edit the model as a learner would. The engine must give right gradients, untouched."""

import random

import numpy as np
import pytest

from microgpt_tui.api import Shape
from microgpt_tui.arrays import Documents
from microgpt_tui.engine import tape as t
from microgpt_tui.model.model import Model, built_in
from microgpt_tui.model.recording.recording import record_model
from microgpt_tui.model.runtime.fingerprint import fingerprint
from microgpt_tui.model.runtime.network import Network
from microgpt_tui.model.variants import VARIANTS
from microgpt_tui.probes.forward import forward_pass
from tests.support import plan_of

from .eager import loss_and_gradient
from .edits import CHOICES, PLAIN_PYTHON, REORDERED, UNUSUAL, USUAL, edited, saved, with_matrices

SHAPE = Shape(vocab_size=7, n_layer=2, n_embd=8, n_head=2, block_size=6)
MODELS = {name: built_in(name) for name in VARIANTS if name != "dropout"} | {
    name: Model("my_gpt.py", source)
    for name, source in (USUAL | UNUSUAL | REORDERED | CHOICES | {"plain Python": PLAIN_PYTHON}).items()
}
SAME_AS_THE_ORIGINAL = {"original", "k before q", "the original's sums", "chains of +", "plain Python", *REORDERED}


@pytest.mark.parametrize("name", MODELS)
def test_replayed_gradients_are_the_eager_ones(name):
    recording = record_model(MODELS[name], SHAPE)
    network = Network(recording)
    network.weights[:] = np.random.default_rng(0).normal(0, 0.3, recording.layout.size)
    for tokens in ([6, 1, 0, 3, 3, 5, 6], [6, 2, 6], [6, 4, 4, 1, 6]):
        found = network.backward_pass(Documents.single(np.array(tokens, np.int32)), 0, 0)
        loss, gradient = loss_and_gradient(recording, network.weights, tokens)
        assert found == pytest.approx(loss, rel=1e-11)
        np.testing.assert_allclose(network.grads[: len(gradient)], gradient, rtol=1e-8, atol=1e-11)
    assert fingerprint(record_model(built_in(), SHAPE)).matches(MODELS[name]) == (name in SAME_AS_THE_ORIGINAL)


@pytest.mark.parametrize("name", [name for name in USUAL if name != "an RNN"])
def test_the_usual_edits_keep_their_matrix_products(name):
    tape = record_model(MODELS[name], SHAPE).tape
    assert np.count_nonzero(tape.code[:, t.OP] == t.MATMUL) >= 6 * SHAPE.n_layer + 1


@pytest.mark.parametrize("name", [*CHOICES, "moe", "rope"])
def test_choices_give_nearly_the_same_in_single_precision(name):
    recording = record_model(MODELS[name], SHAPE)
    network = Network(recording, precision=32)
    network.weights[:] = np.random.default_rng(1).normal(0, 0.3, recording.layout.size)
    tokens = [6, 1, 0, 3, 3, 5, 6]
    found = network.backward_pass(Documents.single(np.array(tokens, np.int32)), 0, 0)
    loss, gradient = loss_and_gradient(recording, network.weights, tokens)
    assert found == pytest.approx(loss, rel=1e-4)
    np.testing.assert_allclose(network.grads[: len(gradient)], gradient, atol=1e-4 * np.abs(gradient).max())


def test_plain_python_has_the_built_in_models_tape():
    ours = record_model(built_in(), SHAPE).tape
    theirs = record_model(MODELS["plain Python"], SHAPE).tape
    for part in ("code", "runs", "slot", "blank"):
        np.testing.assert_equal(getattr(theirs, part), getattr(ours, part))


def test_rewriting_leaves_ordinary_python_as_it_is():
    ordinary = """
import dataclasses, typing
calls = []
def noted(x):
    calls.append(x)
    return x
class Base:
    def name(self):
        return "base"
@dataclasses.dataclass
class Derived(Base):
    size: typing.ClassVar[int] = 3
    doubled = size * 2 if size else 0
    def name(self):
        return super().name() if self.size else ""
def counting():
    yield (yield 1) if calls else 0
assert (noted(0) and noted(1), noted([]) or noted(2) or noted(3), 1 < noted(5) < 9) == (0, 2, True)
assert calls == [0, [], 2, 5] and Derived().name() == "base" and Derived.doubled == 6 and next(counting()) == 1
assert ((n := 4) if calls else 0) == n and not 3 < n < 4
assert sum((a * b for a, b in [([1], 2)]), []) == [1, 1] and sum(a * b for a, b in []) == 0
assert max([], default=3) == 3 and min("ab", "b", key=len) == "b" and max(2, 5, 3) == 5
def shadowed(sum):
    return sum(a * b for a, b in [(2, 3), (4, 5)])
assert shadowed(list) == [6, 20]
"""
    assert fingerprint(record_model(built_in(), SHAPE)).matches(Model("a.py", edited(append=ordinary)))


def test_an_unedited_copy_has_the_built_in_models_tape():
    ours = record_model(built_in(), SHAPE).tape
    theirs = record_model(Model("my_gpt.py", built_in().source), SHAPE).tape
    assert theirs is not ours
    for part in ("code", "runs", "slot", "blank"):
        np.testing.assert_equal(getattr(theirs, part), getattr(ours, part))


@pytest.mark.parametrize("name", USUAL)
def test_the_usual_edits_learn(name):
    assert plan_of(model=saved(USUAL[name])).start().seek(1000).history.evaluations[-1].loss < 2.47


@pytest.mark.parametrize("name", VARIANTS)
def test_every_weight_of_a_variant_is_used(name):
    recording = record_model(built_in(name), SHAPE)
    weights = recording.layout.initial(random.Random(0), 0.3)
    _, gradient = loss_and_gradient(recording, weights, [6, 1, 0, 3, 3, 5, 6])
    for tokens in ([6, 2, 4, 5, 0, 1, 6], [6, 5, 5, 2, 4, 0, 3]):  # so that a router chooses every expert
        gradient += loss_and_gradient(recording, weights, tokens)[1]
    assert all(matrix.any() for matrix in recording.layout.matrices(gradient).values())


def test_new_matrices_have_their_own_first_values_and_fixed_ones_move_no_others():
    entries = '"a": Matrix.zeros(2, 3), "b": Matrix.ones(2, 3), "c": Matrix(50, 50, std=0.5, mean=2), "d": (50, 50)'
    setup = plan_of(model=saved(edited(with_matrices(entries))), init_std=0.02).start().setup
    found = setup.layout.matrices(setup.initial_weights)
    assert (found["a"] == 0).all() and (found["b"] == 1).all()
    assert (found["c"].mean(), found["c"].std(), found["d"].std()) == pytest.approx((2, 0.5, 0.02), rel=0.05)
    fixed_first = edited(("    sizes = {}\n", '    sizes = {"gain": Matrix.ones(1, 5)}\n'))
    np.testing.assert_equal(
        plan_of(model=saved(fixed_first)).start().setup.initial_weights[5:], plan_of().start().setup.initial_weights
    )


def test_held_out_loss_and_the_curve_are_cross_entropy_whatever_the_model_trains_on():
    doubled = edited(
        (
            "yield log_sum_exp(logits) - pick(logits, following)",
            "yield 2 * (log_sum_exp(logits) - pick(logits, following))",
        )
    )
    ours = plan_of(lr=0, steps=50).start().seek(50).history
    theirs = plan_of(lr=0, steps=50, model=saved(doubled)).start().seek(50).history
    np.testing.assert_allclose(theirs.losses, 2 * ours.losses)
    np.testing.assert_allclose(theirs.totals, ours.totals)
    assert theirs.evaluations[-1].loss == pytest.approx(ours.evaluations[-1].loss, rel=1e-13)


def test_a_head_is_switched_off_whole_where_its_depth_varies():
    """With a chain of +, later positions lie deeper in the graph."""
    ours = plan_of().start().snapshot()
    theirs = plan_of(model=saved(UNUSUAL["chains of +"])).start().snapshot()
    off = frozenset(head.output for head in ours.setup.recording.heads[1:3])
    expected = forward_pass(ours, "emmanuel", off).losses
    np.testing.assert_allclose(forward_pass(theirs, "emmanuel", off).losses, expected, rtol=1e-11)
    assert not np.allclose(forward_pass(ours, "emmanuel").losses, expected)


def test_what_a_file_draws_at_its_top_level_is_the_same_each_time_and_is_printed_once():
    draws = "random.random() * np.random.rand() * np.random.default_rng(3).random() * (1 + hash('a') % 7)"
    top_level = f"\nimport random\nimport numpy as np\nfactor = {draws}\nprint('drawn')\n"
    source = edited(("unit.relu()", "unit * factor"), append=top_level)
    recording = record_model(Model("a.py", source), SHAPE)
    assert fingerprint(recording).matches(Model("b.py", source + "# again\n"))
    assert recording.printed == "drawn\n"
