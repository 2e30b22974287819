import random
from dataclasses import replace

import numpy as np
import pytest

from microgpt_tui.data.tasks import TASKS
from microgpt_tui.engine.target import IS_X86
from microgpt_tui.plan import Plan
from microgpt_tui.probes.forward import forward_pass
from microgpt_tui.settings.settings import PRESETS
from microgpt_tui.training.evaluation import evaluation_steps
from microgpt_tui.training.keyframes import Keyframes
from microgpt_tui.training.setup import RunSetup
from microgpt_tui.training.trainer import rewound
from tests.model.eager import loss_and_gradient
from tests.support import plan_of


def same_state(one, other):
    return one.step == other.step and all(
        np.array_equal(getattr(one, p), getattr(other, p)) for p in ("weights", "optimizer")
    )


def test_a_batch_takes_the_mean_of_its_documents():
    run = plan_of(batch_size=3, precision=64).start()
    setup = run.setup
    first = run.seek(1)
    documents = [[26, *setup.corpus.tokenizer.encode(text), 26] for text in setup.corpus.texts[:3]]
    losses, gradients = zip(
        *(loss_and_gradient(setup.recording, setup.initial_weights, tokens) for tokens in documents)
    )
    assert first.history.losses[0] == pytest.approx(np.mean(losses), rel=1e-12)
    np.testing.assert_allclose(first.state.optimizer[0], 0.15 * np.mean(gradients, axis=0), rtol=1e-8, atol=1e-15)


def test_a_batch_in_shards_is_the_same_batch(monkeypatch):
    plan = plan_of(preset="small", batch_size=29, steps=20, precision=64)
    shared = plan.start().seek(20)
    monkeypatch.setattr(RunSetup, "n_shards", lambda *_: 1)
    alone = plan.start().seek(20)
    assert not same_state(shared.state, alone.state)
    np.testing.assert_allclose(shared.history.losses, alone.history.losses, atol=1e-10)
    np.testing.assert_allclose(shared.state.weights, alone.state.weights, atol=1e-8)


def test_held_out_loss_is_the_mean_per_token():
    end = plan_of(steps=30, holdout=40).start().seek(30)
    losses = np.concatenate([forward_pass(end, text).losses for text in end.setup.corpus.held_out_texts])
    assert end.history.evaluations[-1][:2] == (30, pytest.approx(losses.mean()))


def test_any_walk_through_a_run_finds_the_same_states_and_history():
    straight = plan_of(steps=3000).start()
    wandering = plan_of(steps=3000).start()
    rng = random.Random(0)
    steps = [*(rng.randrange(3001) for _ in range(25)), 0, 3000]
    states = {step: straight.seek(step).state for step in sorted(steps)}
    for step in steps:
        assert same_state(wandering.seek(step).state, states[step])
    assert same_state(rewound(wandering.newest, steps[0]).state, states[steps[0]]) and wandering.step == 3000
    np.testing.assert_equal(vars(wandering.history), vars(straight.history))


def test_keyframes_stay_within_their_budget():
    run = plan_of(steps=20_000).start()
    run.keyframes.fit(500_000)
    middle = run.seek(12_345).state
    run.seek(20_000)
    assert 0 < run.keyframes.bytes <= 500_000
    assert same_state(run.seek(12_345).state, middle)


@pytest.mark.skipif(not IS_X86, reason="other CPUs are not slow on them")
def test_moments_never_decay_into_denormals():
    state = plan_of("a\nb" + "\na" * 9000, steps=9000, holdout=0).start().seek(10**6).state
    assert np.abs(state.optimizer[0][state.optimizer[0] != 0]).min() >= np.finfo(float).tiny


def test_a_fork_shares_the_past_and_leaves_its_parent_alone(trained):
    parent = plan_of().start()
    fork = parent.fork(400, {"steps": 1500, "lr": 0.02, "batch_size": 4})
    end = fork.seek(1500)
    np.testing.assert_equal(end.history.losses[:400], trained.history.losses[:400])
    assert end.history.losses[400] != trained.history.losses[400] and end.history.evaluations[-1].step == 1500
    assert (fork.schedule.rate(399), fork.schedule.rate(400)) == (pytest.approx(0.00601), 0.02)
    assert fork.schedule.document(402) == 408
    assert same_state(fork.seek(250).state, rewound(trained.newest, 250).state)
    assert same_state(fork.seek(1499).state, rewound(fork.newest, 1499).state)
    assert same_state(parent.seek(1000).state, trained.newest.state)


@pytest.mark.parametrize("preset", ["original", "small"])
def test_a_diverging_run_stops_and_can_be_wound_back(preset):
    run = plan_of(preset=preset, lr=30).start()
    last = run.seek(1000)
    assert run.diverges_at == last.step + 1 < 1000 and np.isfinite(last.history.losses).all()
    assert run.seek(0).step == 0 and same_state(run.seek(1000).state, last.state)


@pytest.mark.parametrize("batch_size", [1, 3, 64])
def test_the_training_curve_is_measured_as_the_held_out_loss_is(batch_size):
    """Common short lines, as the speakers' names are in a play, must not pull the curve below the held-out loss."""
    rng = random.Random(0)
    lines = ["".join(rng.choices("abcdefgh", k=rng.randint(8, 14))) if i % 2 else "z" for i in range(8000)]
    end = plan_of("\n".join(lines), steps=7000 // max(7, batch_size), batch_size=batch_size).start().seek(10**6)
    held_out = end.history.evaluations[-1].loss
    assert end.history.losses[-20:].mean() < held_out - 0.4
    assert end.history.smoothed_at(end.step) == pytest.approx(held_out, abs=0.04)


def test_the_training_curve_weighs_each_token_of_the_texts_that_occur_once():
    run = plan_of("ab\n" * 6 + "abcabc\nba\nc\ncab\nbb\nacb\nbca", holdout=3, lr=0, batch_size=2).start()
    end = run.seek(100)
    trained = run.setup.corpus.texts[:10]
    losses = np.concatenate([forward_pass(end, text).losses for text in trained if text != "ab"])
    assert end.history.smoothed_at(100) == pytest.approx(losses.mean())
    assert np.isfinite(end.history.smoothed(np.arange(1, 101), smoothing=0)).all()


@pytest.mark.parametrize("preset", [None, *PRESETS])
@pytest.mark.parametrize("data", ["names", "japanese-names", *TASKS])
def test_every_built_in_recipe_is_tested_often(data, preset):
    run = Plan.new({"data": data, "preset": preset}).start()
    assert len(evaluation_steps(run.setup, run.schedule)) >= 25


@pytest.mark.parametrize("holdout", [0, 100])
def test_a_last_step_that_wrecks_the_weights_has_diverged(holdout):
    run = plan_of(steps=1, lr=1_000_000, holdout=holdout).start()
    assert run.seek(1).step == 1 and run.diverges_at == 2


def test_the_keyframes_of_a_watched_run_stay_spread_over_it():
    start = plan_of().start().newest.state
    keyframes = Keyframes(spacing=10, pinned=[start])
    keyframes.fit(20 * start.bytes)
    for step in range(37, 37_000, 37):
        keyframes.add(replace(start, step=step))
    steps = sorted(state.step for state in keyframes.states)
    assert len(steps) <= 21 and keyframes.spacing < 37_000 / 10
    assert max(np.diff([*steps, 37_000])) < 37_000 / 9
