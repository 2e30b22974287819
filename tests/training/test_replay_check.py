"""A run that was trained where rounding differs: no replay here may pass for its past."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from microgpt_tui.plan import Plan
from microgpt_tui.probes.story import tell_story
from microgpt_tui.storage.checkpoint import Checkpoint
from microgpt_tui.training.run import Run
from microgpt_tui.training.trainer import ReplayMismatch, rewound
from tests.support import command, plan_of

from .test_run import same_state

PATH = Path("elsewhere.safetensors")


def trained_elsewhere(nudge, at=40, until=900):
    """Saves a run whose weights were moved a little at one step. Returns it."""
    there = plan_of().start().seek(at)
    state = replace(there.state, weights=there.state.weights * (1 + nudge))
    run = Run(replace(there, state=state))
    Checkpoint.of(run.seek(until)).write(PATH)
    return run


@pytest.mark.parametrize("target", [40, 41, 500, 899])
def test_a_seek_stops_at_the_last_true_state(target, trained):
    elsewhere = trained_elsewhere(nudge=1e-4)
    run = Plan.resume(PATH, {}).start()
    assert same_state(run.seek(target).state, rewound(trained.newest, 39).state)
    assert run.gaps == [range(40, 900)]
    assert same_state(run.seek(900).state, elsewhere.newest.state)
    assert same_state(run.seek(1000).state, elsewhere.seek(1000).state)
    assert same_state(run.seek(950).state, elsewhere.seek(950).state)


def test_rounding_that_stays_small_parts_nothing():
    elsewhere = trained_elsewhere(nudge=2e-16)
    run = Plan.resume(PATH, {}).start()
    found = run.seek(700).state
    assert not same_state(found, elsewhere.seek(700).state) and not run.gaps
    np.testing.assert_allclose(found.weights, elsewhere.seek(700).state.weights, atol=1e-9)


def test_forks_start_only_from_true_states_and_keep_them():
    elsewhere = trained_elsewhere(nudge=1e-4)
    run = Plan.resume(PATH, {}).start()
    assert run.fork(500, {"steps": 2000, "lr": 0.01, "batch_size": 1}).step == 39
    fork = run.fork(950, {"steps": 2000, "lr": 0.01, "batch_size": 1})
    fork.keyframes.fit(0)
    assert same_state(fork.seek(920).state, elsewhere.seek(920).state) and fork.seek(600).step == 39


def test_the_story_and_the_figures_leave_out_what_cannot_be_replayed():
    trained_elsewhere(nudge=1e-4)
    end = Plan.resume(PATH, {}).start().seek(1000)
    with pytest.raises(ReplayMismatch):
        rewound(end, 40)
    told = tell_story(end, "emma", 0.5)
    assert [milestone.step for milestone in told.milestones] == [1, 11, 1000]
    assert "differs from the saved losses: 51, 101, 201, 501" in command("figures", "out", "--resume", PATH).stderr
