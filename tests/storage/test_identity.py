"""Every name here is one that the command of release 0.2.0 gave."""

import collections
import dataclasses
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from microgpt_tui.model.model import Model, built_in
from microgpt_tui.plan import Plan
from microgpt_tui.storage import identity
from microgpt_tui.storage.autosave import Autosave
from microgpt_tui.training.history import History
from microgpt_tui.training.schedule import Schedule, Segment
from tests.support import plan_of

FILES = {
    "t.csv": "name,age\nzoë,1\nann,2\nbo,3\n",
    "p.txt": "the king is not what he was\n" * 300,
    "q.txt": "a'→1\nb'→2\n",
}
UNUSUAL = {
    "data": "reverse", "model": "gelu", "optimizer": "sgd", "lr": 0.3, "warmup": 5, "split_seed": 3, "seed": -7,
    "precision": 32, "block_size": 20, "init_std": 0.1, "weight_decay": 1e-5,
}  # fmt: skip
NAMES = "f4b45064ad", "b4ae982882518c99", "a5017ffd0b4bc91d"


@pytest.fixture
def long_run():
    """Return the run of `train --steps 100000`, with the loss and totals that it had at step 5,000."""
    losses = np.full(5000, 1.7730638415890538)
    totals = np.tile([73192.97002225656, 29896.0], (5001, 1))
    return replace(plan_of(steps=100_000).start().newest, history=History(losses, totals, ()))


def names_of(snapshot, model=None, settings=None):
    setup = snapshot.setup
    settings = settings or setup.settings
    data = setup.corpus.text.sha256
    run_id = identity.of_run(model or setup.model, settings, snapshot.schedule, data)
    return run_id, identity.of_states(settings, data), identity.of_state(snapshot, 5000)


def extended(instance, value):
    """Return `instance` as a later release would have it, with one more field, whose default is 0."""
    if isinstance(instance, Segment):
        later = collections.namedtuple("Later", [*Segment._fields, "novel"], defaults=[0.0])
        return later(*instance, value)
    later = dataclasses.make_dataclass("Later", [("novel", float, 0.0)], bases=(type(instance),), frozen=True)
    return later(**vars(instance), novel=value)


@pytest.mark.parametrize(
    ("choices", "digits"),
    [
        ({"data": "names"}, "4ab2c5a642"),
        (UNUSUAL, "8de296efe3"),
        ({"data": "t.csv", "column": "name"}, "0ab31d61d8"),
        ({"data": "p.txt", "prose": True, "n_layer": 1, "n_embd": 16}, "e9e95be6c4"),
        ({"data": "q.txt", "answer_after": "'→"}, "303bf29515"),
    ],
)
def test_a_run_gets_the_file_that_it_got_in_the_release(choices, digits):
    for name, content in FILES.items():
        Path(name).write_text(content, encoding="utf-8")
    start = Plan.new(choices).start().newest
    assert Autosave(start).save(start).path.name == f"run-{digits}.safetensors"


def test_a_fork_and_the_stored_states_have_their_released_names(long_run):
    assert names_of(long_run) == NAMES
    schedule = long_run.schedule.forked(100_000, {"steps": 200_000, "lr": 0.003, "batch_size": 2, "weight_decay": 0.1})
    assert names_of(replace(long_run, schedule=schedule)) == ("59b50258aa", *NAMES[1:])


def test_a_new_setting_counts_only_away_from_its_default(long_run):
    settings = long_run.setup.settings
    assert names_of(long_run, settings=extended(settings, 0.0)) == NAMES
    run_id, folder, _ = names_of(long_run, settings=extended(settings, 1.0))
    assert run_id != NAMES[0] and folder != NAMES[1]


def test_a_new_field_of_a_schedule_or_a_segment_counts_only_away_from_its_default(long_run):
    def names_with(value):
        segment = extended(long_run.schedule.segments[0], value)
        schedules = extended(long_run.schedule, value), Schedule((segment,))
        return [names_of(replace(long_run, schedule=schedule)) for schedule in schedules]

    assert names_with(0.0) == [NAMES, NAMES]
    of_schedule, of_segment = names_with(1.0)
    assert NAMES[0] not in (of_schedule[0], of_segment[0]) and of_segment[2] != NAMES[2]


def test_what_a_resume_may_change_and_the_release_that_began_a_run_do_not_count(long_run):
    settings = replace(long_run.setup.settings, is_legacy=True, temperature=1.0, data=("moved.txt",))
    assert names_of(long_run, settings=settings) == NAMES


def test_a_built_in_model_may_be_reworded_but_a_users_file_is_known_by_its_source(long_run):
    reworded = built_in().source + "# A comment.\n"
    assert names_of(long_run, model=replace(built_in(), source=reworded)) == NAMES
    assert names_of(long_run, model=Model("original", reworded))[0] != NAMES[0]
