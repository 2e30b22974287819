"""The runs of one dashboard: their ids, their share of memory, and their saves."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ..data.sources import BUILT_IN
from ..errors import UserError
from ..storage.keeper import Keeper
from ..storage.saves import Saved, keep_text
from ..training.keyframes import BUDGET_BYTES
from ..training.run import Run
from .followed_run import FollowedRun
from .run_kind import RunKind
from .status import RunId, RunSummary

SUPERSEDED_KEPT = 2  # of the quick runs between the first version of a model and its newest


@dataclass
class _Entry:
    id: RunId
    run: Run
    kind: RunKind
    keeper: Keeper | None  # None for a run that is not saved here
    is_handed_over: bool = False  # whether a trainer in the background has taken over the saving

    @property
    def is_disposable(self) -> bool:
        """Tell whether the run is not worth a file: it is superseded, quick to repeat, and has none yet."""
        has_file = self.keeper is not None and self.keeper.autosave.has_saved
        return self.kind.is_unsaved_if_quick and self.run.is_quick_to_repeat and not has_file


class RunStore:
    def __init__(self) -> None:
        self._entries: dict[Run, _Entry] = {}  # in the order in which they started
        self._of_stop: list[Run] | None = None  # the runs that a tour's stop lists
        self._ids = map(RunId, itertools.count())

    def add(self, run: Run, kind: RunKind = RunKind.OWN, own_file: Path | None = None) -> Run:
        """Hold a run, with a keeper if its kind is saved here. `own_file` is the autosave that it was resumed from."""
        keeper = _keeper_for(run, kind, own_file) if kind.is_saved_here else None
        self._entries[run] = _Entry(next(self._ids), run, kind, keeper)
        if self._of_stop is not None and not kind.is_of_tour:
            self._of_stop.append(run)
        for each in self._entries:
            each.keyframes.fit(BUDGET_BYTES // len(self._entries))
        return run

    def file_of(self, run: Run) -> Path | None:
        keeper = self._entries[run].keeper
        return keeper.autosave.path if keeper else None

    def forget(self, run: Run) -> None:
        """Let go of a run and its file without saving it."""
        keeper = self._entries.pop(run).keeper
        if keeper:
            keeper.close()
        if isinstance(run, FollowedRun):
            run.follower.stop()
        if self._of_stop and run in self._of_stop:
            self._of_stop.remove(run)

    def begin_stop(self, runs: list[Run]) -> None:
        """Begin a tour's stop: list only these runs, and those that the user starts from now on."""
        self._of_stop = runs

    def add_reload(self, run: Run, superseded: Run) -> Run:
        """Hold a run that takes another's place, and forget all but the latest of the quick runs before it."""
        old = self._entries[superseded]
        old.kind = old.kind.after_reload
        spare = [entry for entry in self._entries.values() if entry.kind.is_forgotten_if_quick and entry.is_disposable]
        for entry in spare[:-SUPERSEDED_KEPT]:
            if entry is not old:
                self.forget(entry.run)
        return self.add(run, RunKind.RELOADED)

    def find(self, run_id: RunId) -> Run:
        for entry in self._entries.values():
            if entry.id == run_id:
                return entry.run
        raise UserError("that run is gone: it was dropped, or later versions of its model have taken its place")

    def drop(self, run: Run) -> Saved | None:
        """Save a run if it took a step, and then forget it. If it cannot be saved, it stays."""
        if self._entries[run].kind.is_of_tour:
            raise UserError("it belongs to the tour")
        keeper = self._entries[run].keeper
        saved = keeper.autosave.save(run.newest) if keeper and run.newest.step else None
        self.forget(run)
        return saved

    def hand_over(self, run: Run) -> Saved:
        """Save a run and let go of its file, so that a trainer in the background can take it."""
        entry = self._entries[run]
        keeper = entry.keeper
        assert keeper, "only the dashboard's own runs are offered"
        text = run.setup.corpus.text
        if text.source not in BUILT_IN:  # The file may have changed since it was read.
            keep_text(replace(text, transient=True), for_autosave=True)
        saved = keeper.autosave.save(run.newest)
        keeper.close()
        entry.is_handed_over = True
        return saved

    def take_back(self, run: Run) -> None:
        """Keep a run again that no trainer has taken."""
        entry = self._entries[run]
        assert entry.keeper
        entry.is_handed_over = False
        entry.keeper.autosave.reserve()

    def after(self, run: Run) -> Run:
        """Return the next of the listed runs, or the first after the last."""
        runs = self._listed()
        if run not in runs:
            runs.append(run)
        return runs[(runs.index(run) + 1) % len(runs)]

    def summary(self, run: Run) -> RunSummary:
        entry = self._entries[run]
        activity = run.activity if isinstance(run, FollowedRun) else None
        return RunSummary(entry.id, run.setup, run.schedule, run.history, run.diverges_at, entry.kind, activity)

    def summaries(self) -> tuple[RunSummary, ...]:
        return tuple(self.summary(run) for run in self._listed())

    def seconds_until_save(self) -> float | None:
        """Return how long the next save can wait, or None while there is nothing to save."""
        waits = [keeper.seconds_until_due() for keeper in self._keepers()]
        return min((seconds for seconds in waits if seconds is not None), default=None)

    def save_what_is_due(self) -> UserError | None:
        """Write what is due of each run. Return why a run could not be saved, the first time only."""
        errors = [keeper.write_what_is_due() for keeper in self._keepers()]
        return next(filter(None, errors), None)

    def save_all(self, shown: RunId, shown_step: int) -> Iterator[Saved | UserError]:
        """Save every run that took a step.

        The one shown goes last, so that it is the newest, and it will resume where it stood.
        """
        for entry in sorted(self._entries.values(), key=lambda entry: entry.id == shown):
            newest = entry.run.newest
            is_shown = entry.id == shown
            if entry.keeper and not entry.is_handed_over and newest.step and (is_shown or not entry.is_disposable):
                step = min(shown_step, newest.step) if is_shown else newest.step
                try:
                    yield entry.keeper.autosave.save(newest, step)._replace(step=step)
                except UserError as error:
                    yield error

    def close(self) -> None:
        """Let go of every run's file."""
        for entry in self._entries.values():
            if entry.keeper:
                entry.keeper.close()

    def _listed(self) -> list[Run]:
        if self._of_stop is not None:
            return self._of_stop.copy()
        return [entry.run for entry in self._entries.values() if not entry.kind.is_of_tour]

    def _keepers(self) -> list[Keeper]:
        kept = [entry for entry in self._entries.values() if not (entry.is_disposable or entry.is_handed_over)]
        return [entry.keeper for entry in kept if entry.keeper]


def _keeper_for(run: Run, kind: RunKind, own_file: Path | None) -> Keeper:
    if kind is RunKind.RELOADED:  # The next reload may soon supersede it, so it takes no file before it needs one.
        return Keeper(run, is_watchable=not run.is_quick_in_all, is_dashboard=True)
    keeper = Keeper(run, is_watchable=True, is_dashboard=True, own_file=own_file)
    keeper.autosave.reserve()
    return keeper
