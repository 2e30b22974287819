import itertools
import os
import statistics
import subprocess
import sys
import threading
import types
from pathlib import Path

import numpy as np
import pytest

from microgpt_tui.engine import target
from microgpt_tui.model.runtime import crowding, threads
from microgpt_tui.plan import Plan
from microgpt_tui.storage import saves
from microgpt_tui.training.run import Run
from tests.support import ROOT, command, plan_of, refusal

BATCHED = {"n_layer": 2, "n_embd": 32, "batch_size": 32, "steps": 60}


def test_forks_and_saved_runs_keep_their_precision():
    assert plan_of().start().fork(5, {"batch_size": 8}).seek(9).state.weights.dtype == np.float64
    run = plan_of(**BATCHED).start()
    saves.save(run.seek(20), Path("run.safetensors"))
    resumed = Plan.resume(Path("run.safetensors"), {}).start().seek(60).state.weights
    assert resumed.dtype == np.float32
    assert (resumed == run.seek(60).state.weights).all()
    assert "--precision cannot change" in refusal("train", "--resume", "run.safetensors", "--precision", 64)


def test_both_precisions_learn_alike():
    def final_losses(precision):
        plans = (plan_of(batch_size=8, steps=500, seed=seed, split_seed=1, precision=precision) for seed in range(5))
        return [plan.start().seek(500).history.evaluations[-1].loss for plan in plans]

    doubles = final_losses(64)
    assert statistics.mean(final_losses(32)) == pytest.approx(statistics.mean(doubles), abs=statistics.stdev(doubles))


@pytest.mark.parametrize("choices", [{"lr": 1e3}, {"lr": 1e6, "optimizer": "sgd"}, {"init_std": 1000}])
def test_divergence_is_caught_in_float32_on_every_thread(choices):
    run = plan_of(**BATCHED | choices).start()
    run.seek(60)
    assert run.diverges_at
    assert np.isfinite(run.history.losses).all()


def test_one_comparison_uses_one_precision_unless_asked():
    mixed = command("compare", "--batch-size", 1, 2, "--steps", 5, "--seeds", 1).stdout
    assert "precision 32" not in mixed
    assert "--precision 64" in mixed
    assert "precision 32" in command("compare", "--precision", 64, 32, "--steps", 5, "--seeds", 1).stdout


@pytest.mark.parametrize("precision", [32, 64])
def test_the_numbers_are_the_same_on_any_number_of_threads(precision, monkeypatch):
    monkeypatch.setattr(crowding, "CROWDED_BELOW", 0)
    monkeypatch.setattr(threads, "_helpers", lambda pool=threads.ThreadPoolExecutor(7): pool)  # noqa: B008
    plan = plan_of(data="addition", batch_size=128, steps=30, precision=precision)
    start = plan.first_snapshot(plan.recording)
    assert start.setup.n_shards(128) == 8
    alone, *others = (Run(start, n_threads=count).seek(30) for count in (1, 2, 3, 8))
    for other in others:
        assert (other.state.weights == alone.state.weights).all()
        assert (other.history.totals == alone.history.totals).all()
        assert other.history.evaluations == alone.history.evaluations


def test_nothing_waits_for_a_helper_that_is_busy():
    is_over = threading.Event()
    threads.invite(lambda _: is_over.wait(60), threads.usable_cores() + 1)
    try:
        plan = plan_of(**BATCHED)
        assert Run(plan.first_snapshot(plan.recording), n_threads=4).seek(60).done
    finally:
        is_over.set()


def test_a_run_does_without_helpers_while_the_machine_is_crowded(monkeypatch):
    share = 1.0
    cpu_seconds = itertools.accumulate(iter(lambda: share, None))
    clocks = types.SimpleNamespace(perf_counter=itertools.count().__next__, thread_time=cpu_seconds.__next__)
    monkeypatch.setattr(crowding, "time", clocks)
    team_sizes = []
    monkeypatch.setattr(threads, "invite", lambda _, size: team_sizes.append(size))
    plan = plan_of(data="addition", batch_size=128, steps=1000, holdout=0)
    run = Run(plan.first_snapshot(plan.recording), n_threads=2)
    for share, expected in [(1.0, 2), (0.2, 1), (0.9, 2)]:  # noqa: B007 (the clock reads it)
        run.seek(run.step + 1)
        team_sizes.clear()
        run.seek(run.step + 1)
        assert team_sizes[0] == expected


NARROWER = {"haswell": "+avx,+avx2,+fma", "generic": ""}


@pytest.mark.parametrize("cpu", NARROWER)
@pytest.mark.slow
def test_narrower_vectors_give_the_right_results(cpu, cache):
    if not (target.IS_X86 and "+avx2" in target.FEATURES):
        pytest.skip("needs a CPU that can run them")
    environment = os.environ | {"NUMBA_CPU_NAME": cpu, "NUMBA_CPU_FEATURES": NARROWER[cpu]}
    tests = ["tests/engine/test_replay.py", "tests/model/test_exactness.py"]
    # With the cache of this run, that one would take this one's compiled code for stale, and remove it.
    options = ["-qx", "-n0", "-m", "", "-o", f"cache_dir={cache.mkdir(cpu)}"]
    result = subprocess.run(
        [sys.executable, "-m", "pytest", *options, *tests], cwd=ROOT, env=environment, capture_output=True
    )
    assert result.returncode == 0, result.stdout.decode()
