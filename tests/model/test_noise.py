"""Dropout and other draws are new for each document, and follow from the seed alone."""

import random
from pathlib import Path

import numpy as np
import pytest

from microgpt_tui.api import Shape
from microgpt_tui.arrays import Documents
from microgpt_tui.engine.graph import DRAWS, TRAINING_DRAWS
from microgpt_tui.errors import UserError
from microgpt_tui.model.model import Model, built_in
from microgpt_tui.model.recording.recording import record_model
from microgpt_tui.model.runtime.network import Network
from microgpt_tui.model.sampling_options import SamplingOptions
from microgpt_tui.plan import Plan
from microgpt_tui.probes.attribution import attribution
from microgpt_tui.probes.letter import Letter
from microgpt_tui.storage.checkpoint import Checkpoint
from microgpt_tui.training.run import Run
from tests.support import plan_of

from .eager import loss_and_gradient
from .edits import LOGITS, saved, with_imports

SHAPE = Shape(vocab_size=7, n_layer=2, n_embd=8, n_head=2, block_size=6)
TOKENS = [6, 1, 0, 3, 3, 5, 6]
DOCUMENT = Documents.single(np.array(TOKENS, np.int32))
BY_HAND = with_imports(("unit.relu()", "(unit.relu() / 0.7 if random.random() > 0.3 else 0)"))
IN_TRAINING = with_imports(("unit.relu()", "unit.relu() + (random.gauss(0, 1) if is_training() else 0)"))


def network_of(model, precision=64, seed=0):
    network = Network(record_model(model, SHAPE), precision, seed=seed)
    network.weights[:] = np.random.default_rng(0).normal(0, 0.3, len(network.weights))
    return network


def draws_of(network):
    return network.values[network.tape.slot[np.isin(network.tape.graph.group, [DRAWS, TRAINING_DRAWS])]]


@pytest.mark.parametrize(("precision", "tolerance"), [(64, 1e-10), (32, 1e-4)])
@pytest.mark.parametrize("model", [built_in("dropout"), Model("by_hand.py", BY_HAND)], ids=["dropout", "by hand"])
def test_given_the_same_draws_it_is_what_eager_values_compute(model, precision, tolerance, monkeypatch):
    network = network_of(model, precision)
    found = network.backward_pass(DOCUMENT, first_document=5, member=0)
    draws = iter(draws_of(network).tolist())
    monkeypatch.setattr(random, "random", draws.__next__)
    loss, gradient = loss_and_gradient(network.recording, network.weights, TOKENS)
    assert next(draws, None) is None
    assert found == pytest.approx(loss, rel=tolerance)
    np.testing.assert_allclose(network.grads[: len(gradient)], gradient, atol=tolerance)


def test_draws_are_new_for_each_document_and_seed_and_alike_in_both_precisions():
    def draws(number, **options):
        network = network_of(built_in("dropout"), **options)
        network.backward_pass(DOCUMENT, number, 0)
        return draws_of(network)

    many = np.array([draws(number) for number in range(200)] + [draws(0, seed=seed) for seed in range(1, 50)])
    assert np.histogram(many, 10, (0, 1))[0] / many.size == pytest.approx([0.1] * 10, abs=0.006)
    for correlations in (np.corrcoef(many), np.corrcoef(many.T)):
        assert np.abs(correlations - np.eye(len(correlations))).max() < 0.36
    np.testing.assert_equal(draws(7, precision=32), many[7])


@pytest.mark.parametrize(
    ("draw", "mean", "std"),
    [
        ("random.random()", 0.5, 12**-0.5),
        ("random.uniform(2, 8)", 5, 3**0.5),
        ("random.gauss(1, 2)", 1, 2),
        ("own.normalvariate(mu=-1, sigma=0.5)", -1, 0.5),
        ("random.randint(1, 6)", 3.5, (35 / 12) ** 0.5),
        ("random.randrange(0, 30, 10)", 10, (200 / 3) ** 0.5),
        ("random.choice([-1, 3])", 1, 2),
        ("dropout([x[0] * 0 + 1], 0.2)[0]", 1, 0.5),
    ],
)
def test_each_kind_of_draw_has_its_distribution(draw, mean, std):
    edit = ("    hidden = ", f'    named("noise", [{draw} for _ in range(50)])\n    hidden = ')
    network = network_of(Model("a.py", with_imports(edit, append="own = random.Random(1)")))
    found = []
    for number in range(30):
        network.backward_pass(DOCUMENT, number, 0)
        found.append(network.named("noise", *range(SHAPE.block_size)))
    assert (np.mean(found), np.std(found)) == pytest.approx((mean, std), abs=0.03 * std)


@pytest.mark.parametrize("model", [built_in("dropout"), Model("a.py", IN_TRAINING)], ids=["dropout", "asking"])
def test_outside_training_it_is_the_model_without_noise(model):
    noisy = network_of(model)
    plain = network_of(built_in())
    assert noisy.backward_pass(DOCUMENT, 0, 0) != plain.backward_pass(DOCUMENT, 0, 0)
    draws = np.random.default_rng(0).random((30, SHAPE.block_size))
    np.testing.assert_equal(noisy.sample(draws, SamplingOptions(1.0)), plain.sample(draws, SamplingOptions(1.0)))
    noisy.backward_pass(DOCUMENT, 0, 0)
    np.testing.assert_allclose(noisy.losses(DOCUMENT), plain.losses(DOCUMENT), rtol=1e-12)


def test_other_draws_are_made_in_evaluations_and_for_each_sample():
    network = network_of(Model("a.py", with_imports((LOGITS, f"[x + random.gauss(0, 9) for x in {LOGITS}]"))))
    twice = Documents(np.array(TOKENS + TOKENS[1:], np.int32), np.array([0, 6]), np.array([6, 12]))
    first, second = network.losses(twice).reshape(2, -1)
    assert (first != second).all()
    greedy = network.sample(np.random.default_rng(0).random((40, SHAPE.block_size)), SamplingOptions(0.0))
    assert set(greedy[:, 0].tolist()) == set(range(SHAPE.vocab_size))


@pytest.mark.parametrize("name", ["dropout", "by hand"])
def test_cores_rewinding_forks_and_resuming_change_no_number(name):
    given = {"model": saved(BY_HAND) if name == "by hand" else name}
    plan = plan_of(batch_size=32, n_embd=24, steps=60, **given)
    alone = Run(plan.first_snapshot(plan.recording), n_threads=1)
    assert alone.setup.n_shards(32) > 1
    end = alone.seek(60)
    run = Run(plan.first_snapshot(plan.recording), n_threads=3)
    Checkpoint.of(run.seek(25)).write(Path("run"))
    resumed = Plan.resume(Path("run"), given).start()
    for other in (run, resumed):
        np.testing.assert_equal(other.seek(60).state.weights, end.state.weights)
        np.testing.assert_equal(other.seek(11).state.weights, alone.seek(11).state.weights)
        assert other.history.evaluations[-1].loss == end.history.evaluations[-1].loss
    fork = run.fork(20, run.schedule.going_on(20))
    np.testing.assert_allclose(fork.seek(30).history.losses, end.history.losses[:30], rtol=1e-5)


def test_a_checkpoint_knows_its_dropout():
    Checkpoint.of(plan_of(model="dropout", steps=20).start().seek(10)).write(Path("run"))
    for other in ("original", saved(built_in("dropout").source.replace("DROPOUT = 0.1", "DROPOUT = 0.11"))):
        with pytest.raises(UserError, match="another model"):
            Plan.resume(Path("run"), {"model": other}).start()


def test_why_adds_up_through_dropout():
    found = attribution(plan_of(model="dropout").start().seek(50), Letter("emma", 2), None)
    assert len(found.shares) == 6
    assert sum(share.amount for share in found.shares) == pytest.approx(found.logit)
