import numpy as np
import pytest

from microgpt_tui.experiments.experiment import Experiment
from microgpt_tui.experiments.run_labels import differences
from microgpt_tui.experiments.significance import critical_t, interval_of_mean
from microgpt_tui.plan import Plan
from microgpt_tui.storage import checkpoint
from microgpt_tui.storage.checkpoint import Checkpoint
from microgpt_tui.training.history import Measure
from tests.support import plan_of


@pytest.mark.parametrize(
    ("confidence", "degrees", "tabled"),
    [(0.95, 2, 4.303), (0.95, 4, 2.776), (0.99, 9, 3.250), (0.999, 2, 31.599), (0.95, 1000, 1.962)],
)
def test_critical_values_are_those_of_the_tables(confidence, degrees, tabled):
    assert critical_t(confidence, degrees) == pytest.approx(tabled, abs=0.001)


def test_pure_noise_passes_for_a_result_in_one_table_of_twenty():
    tables = np.random.default_rng(0).normal(size=(2000, 4, 5))
    false_alarms = [
        any(not each.low < 0 < each.high for each in (interval_of_mean(row, 4) for row in table)) for table in tables
    ]
    assert np.mean(false_alarms) == pytest.approx(0.05, abs=0.012)


def test_the_split_seed_fixes_the_held_out_set_and_nothing_else():
    plain, same, other = (
        plan_of(**flags).start().setup
        for flags in ({"seed": 7}, {"seed": 7, "split_seed": 7}, {"seed": 8, "split_seed": 7})
    )
    assert plain.corpus.texts == same.corpus.texts
    np.testing.assert_equal(plain.initial_weights, same.initial_weights)
    assert (
        plain.corpus.held_out_texts
        == other.corpus.held_out_texts
        != plan_of(seed=8).start().setup.corpus.held_out_texts
    )
    assert plain.corpus.texts != other.corpus.texts and sorted(plain.corpus.texts) == sorted(other.corpus.texts)
    assert (plain.initial_weights != other.initial_weights).all()


def test_a_run_with_a_split_seed_and_a_task_resumes(tmp_path):
    (tmp_path / "sums.txt").write_text("\n".join(f"{n}>{n + 1}" for n in range(300)))
    plan = Plan.new({"data": "sums.txt", "split_seed": 3, "answer_after": ">", "steps": 60})
    Checkpoint.of(plan.start().seek(30)).write(tmp_path / "run")
    assert checkpoint.read(tmp_path / "run").settings == plan.settings
    resumed = Plan.resume(tmp_path / "run", {}).start().seek(60)
    assert resumed.history.evaluations == plan.start().seek(60).history.evaluations


def test_no_two_seeds_are_alike_below_zero():
    results = Experiment([plan_of(seed=-1, steps=5)], 4).run(lambda: False, lambda _: None)
    assert len(set(results.rows[0].finals(Measure.LOSS).values())) == 4


def test_labels_have_as_many_digits_as_tell_runs_apart():
    plans = [plan_of(lr=0.0100001), plan_of(lr=0.01), plan_of(lr=1000.0)]
    assert differences(plans, [plan.recording for plan in plans]) == ["lr 0.0100001", "lr 0.01", "lr 1000"]
