"""The runs of one dashboard: their ids, their share of memory, and their saves."""

from collections.abc import Iterator

from ..errors import UserError
from .autosave import Autosave
from .keyframes import BUDGET_BYTES
from .run import Run
from .saves import Saved
from .status import RunId, RunSummary


class RunStore:
    def __init__(self) -> None:
        self._ids: dict[Run, RunId] = {}
        self._autosaves: dict[Run, Autosave] = {}  # of the user's own runs, in the order in which they started

    def add(self, run: Run, is_users: bool = True) -> Run:
        """A tour's runs are not the user's: they are neither listed nor saved."""
        self._ids[run] = RunId(len(self._ids))
        if is_users:
            self._autosaves[run] = Autosave(run.newest)
            self._autosaves[run].reserve()
        for each in self._ids:
            each.keyframes.fit(BUDGET_BYTES // len(self._ids))
        return run

    def find(self, run_id: RunId) -> Run:
        return next(run for run, its_id in self._ids.items() if its_id == run_id)

    def after(self, run: Run) -> Run:
        """The user's next run, going round."""
        runs = list(self._autosaves)
        if run not in runs:
            runs.append(run)
        return runs[(runs.index(run) + 1) % len(runs)]

    def summary(self, run: Run) -> RunSummary:
        return RunSummary(self._ids[run], run.setup, run.schedule, run.history, run.diverges_at)

    def summaries(self) -> tuple[RunSummary, ...]:
        return tuple(self.summary(run) for run in self._autosaves)

    def seconds_until_save(self) -> float | None:
        """None while there is nothing to save."""
        waits = [autosave.seconds_until_due(run.furthest_step) for run, autosave in self._autosaves.items()]
        return min((seconds for seconds in waits if seconds is not None), default=None)

    def save_what_is_due(self) -> UserError | None:
        """Returns why a run could not be saved, the first time that happens to it."""
        for run, autosave in self._autosaves.items():
            if autosave.seconds_until_due(run.furthest_step) == 0:
                shown_step = run.snapshot().step
                try:
                    autosave.save(run.newest, shown_step)
                except UserError as error:
                    if autosave.failures == 1:
                        return error
        return None

    def save_all(self, shown: RunId | None, shown_step: int) -> Iterator[Saved | UserError]:
        """Every run that took a step. The one shown goes last, to be the newest, and will resume where it stood."""
        for run in sorted(self._autosaves, key=lambda run: self._ids[run] == shown):
            newest = run.newest
            if not newest.step:
                continue
            step = min(shown_step, newest.step) if self._ids[run] == shown else newest.step
            try:
                yield self._autosaves[run].save(newest, step)._replace(step=step)
            except UserError as error:
                yield error
