import time
from dataclasses import replace

import pytest

from microgpt_tui.storage import checkpoint, saves, throttle
from microgpt_tui.storage.autosave import Autosave
from microgpt_tui.storage.checkpoint import Checkpoint
from tests.support import plan_of


def snapshot_at(step):
    return plan_of().start().seek(step)


def saved_at(step):
    snapshot = snapshot_at(step)
    return Autosave(snapshot).save(snapshot)


def test_a_repeated_run_reuses_its_file_and_loses_no_progress():
    path = saved_at(300).path
    assert saved_at(20)[:3] == (path, 300, False) and path == saves.newest()
    assert (checkpoint.read(path).step, checkpoint.read(path).shown_step) == (300, 20)
    assert path.stat().st_mode & 0o077 == path.parent.stat().st_mode & 0o077 == 0
    assert saved_at(400)[:3] == (path, 400, False)


def test_two_at_once_get_a_file_each():
    snapshots = [snapshot_at(30), snapshot_at(20)]
    autosaves = [Autosave(snapshot) for snapshot in snapshots]
    for each in autosaves:
        each.reserve()
    paths = [each.save(snapshot).path for each, snapshot in zip(autosaves, snapshots)]
    assert [checkpoint.read(path).step for path in paths] == [30, 20]


@pytest.mark.parametrize("step", [20, 400])
def test_a_repeat_with_other_numbers_is_another_run(step):
    first = saved_at(300).path
    theirs = checkpoint.read(first)
    replace(theirs, losses=theirs.losses * (1 + 1e-15)).write(first)
    before = first.read_bytes()
    assert checkpoint.read(saved_at(step).path).step == step and first.read_bytes() == before


@pytest.mark.parametrize(("saving_takes", "interval"), [(0.01, 30), (2, 100)])
def test_saves_are_due_every_30_s_unless_that_would_take_over_a_fiftieth_of_the_time(
    saving_takes, interval, monkeypatch
):
    class Clock:
        now = time.monotonic()

        @classmethod
        def monotonic(cls):
            return cls.now

    def slow_write(*_, **__):
        Clock.now += saving_takes

    monkeypatch.setattr(throttle, "time", Clock)
    monkeypatch.setattr(Checkpoint, "write", slow_write)
    saver = Autosave(snapshot_at(0))
    assert saver.seconds_until_due(0) is None
    assert saver.seconds_until_due(5) == pytest.approx(30)
    Clock.now += 31
    assert saver.seconds_until_due(9) == 0
    saver.save(snapshot_at(9))
    assert saver.seconds_until_due(9) is None
    assert saver.seconds_until_due(10) == pytest.approx(interval)
