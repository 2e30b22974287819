"""What it costs to keep a run and to look back on it, each as a share of the time that it took to train."""

import functools
import time
from pathlib import Path

from microgpt_tui.commands.batch_job import SLICE_SECONDS
from microgpt_tui.storage.keeper import Keeper
from microgpt_tui.storage.stored_states import PER_RUN
from tests.support import plan_of
from tests.terminal.emulator import Terminal, click_on_tab

from .keys import answer

RUNS = {
    "2M steps": {"steps": 2_000_000},
    "`medium`, 20,000 steps": {"preset": "medium", "steps": 20_000},
    "`medium` on prose": {"data": "shakespeare", "preset": "medium"},
}


class TimedKeeper(Keeper):
    seconds = 0.0

    def __init__(self, run, **options):
        super().__init__(run, **options)
        run.call_at(run._called_at, functools.partial(self._timed, run._call))

    def write_what_is_due(self):
        return self._timed(super().write_what_is_due)

    def _timed(self, method, *arguments):
        start = time.perf_counter()
        result = method(*arguments)
        self.seconds += time.perf_counter() - start
        return result


def train(choices):
    """As `train` does. Returns its autosave, the seconds of it all, and those spent on keeping it."""
    run = plan_of(**choices).start(rewindable=False)
    keeper = TimedKeeper(run, is_watchable=True, is_dashboard=False)
    start = time.perf_counter()
    while not run.approach(run.schedule.steps, SLICE_SECONDS):
        keeper.write_what_is_due()
    seconds = time.perf_counter() - start
    saved = keeper.autosave.save(run.snapshot())
    keeper.close()
    return saved, seconds, keeper.seconds


def looking_back(path: Path, last_step):
    """The milliseconds of History's first opening, and of a seek to just before a stored state."""
    with Terminal("--resume", path, answers=False) as terminal:
        terminal.wait("done")
        history = answer(terminal, click_on_tab("history", terminal.text))[1]
        answer(terminal, click_on_tab("data", terminal.text))
        answer(terminal, f"g{last_step * (PER_RUN - 1) // PER_RUN - 1}")
        return history, answer(terminal, "enter")[1]


def rows(_):
    yield "run", "training", "feed, states and saves", "History after `--resume`", "the worst seek"
    for label, choices in RUNS.items():
        saved, seconds, keeping = train(choices)
        history, seek = looking_back(saved.path, saved.step)
        shares = [f"{part / seconds:.1%}" for part in (keeping, history / 1000, seek / 1000)]
        yield label, f"{seconds:.0f} s", *shares
