"""The runs of one dashboard: their ids, their share of memory, and their saves."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from ..errors import UserError
from .autosave import Autosave
from .keyframes import BUDGET_BYTES
from .run import Run
from .saves import Saved
from .status import RunId, RunSummary

DRAFTS_KEPT = 2  # of the quick runs between the first version of a model and its newest


@dataclass
class _Entry:
    id: RunId
    run: Run
    autosave: Autosave | None  # a tour's runs have none, and are not listed
    is_reload: bool = False
    is_replaced: bool = False

    @property
    def is_draft(self) -> bool:
        """Quick to repeat, and replaced by a reload: not worth a file."""
        return self.is_replaced and self.run.is_quick_to_repeat and not (self.autosave and self.autosave.has_saved)


class RunStore:
    def __init__(self) -> None:
        self._entries: dict[Run, _Entry] = {}  # in the order in which they started
        self._ids = map(RunId, itertools.count())

    def add(self, run: Run) -> Run:
        autosave = Autosave(run.newest)
        autosave.reserve()
        return self._add(_Entry(next(self._ids), run, autosave))

    def add_for_tour(self, run: Run) -> Run:
        return self._add(_Entry(next(self._ids), run, autosave=None))

    def add_reload(self, run: Run, replaced: Run) -> Run:
        self._entries[replaced].is_replaced = True
        drafts = [entry.run for entry in self._entries.values() if entry.is_draft and entry.is_reload]
        for draft in drafts[:-DRAFTS_KEPT]:
            if draft is not replaced:
                del self._entries[draft]
        return self._add(_Entry(next(self._ids), run, Autosave(run.newest), is_reload=True))

    def find(self, run_id: RunId) -> Run:
        for entry in self._entries.values():
            if entry.id == run_id:
                return entry.run
        raise UserError("that run is gone: it was dropped, or later versions of its model have taken its place")

    def drop(self, run: Run) -> Saved | None:
        """It is saved first, if it took a step. If that fails, it stays."""
        autosave = self._entries[run].autosave
        saved = autosave.save(run.newest) if autosave and run.newest.step else None
        del self._entries[run]
        return saved

    def after(self, run: Run) -> Run:
        """The user's next run, going round."""
        runs = self._listed()
        if run not in runs:
            runs.append(run)
        return runs[(runs.index(run) + 1) % len(runs)]

    def summary(self, run: Run) -> RunSummary:
        return RunSummary(self._entries[run].id, run.setup, run.schedule, run.history, run.diverges_at)

    def summaries(self) -> tuple[RunSummary, ...]:
        return tuple(self.summary(run) for run in self._listed())

    def seconds_until_save(self) -> float | None:
        """None while there is nothing to save."""
        waits = [autosave.seconds_until_due(run.furthest_step) for run, autosave in self._to_save()]
        return min((seconds for seconds in waits if seconds is not None), default=None)

    def save_what_is_due(self) -> UserError | None:
        """Returns why a run could not be saved, the first time that happens to it."""
        for run, autosave in self._to_save():
            if autosave.seconds_until_due(run.furthest_step) == 0:
                shown_step = run.snapshot().step
                try:
                    autosave.save(run.newest, shown_step)
                except UserError as error:
                    if autosave.failures == 1:
                        return error
        return None

    def save_all(self, shown: RunId, shown_step: int) -> Iterator[Saved | UserError]:
        """Every run that took a step. The one shown goes last, to be the newest, and will resume where it stood."""
        for entry in sorted(self._entries.values(), key=lambda entry: entry.id == shown):
            newest = entry.run.newest
            is_shown = entry.id == shown
            if entry.autosave and newest.step and (is_shown or not entry.is_draft):
                step = min(shown_step, newest.step) if is_shown else newest.step
                try:
                    yield entry.autosave.save(newest, step)._replace(step=step)
                except UserError as error:
                    yield error

    def _add(self, entry: _Entry) -> Run:
        self._entries[entry.run] = entry
        for run in self._entries:
            run.keyframes.fit(BUDGET_BYTES // len(self._entries))
        return entry.run

    def _listed(self) -> list[Run]:
        return [entry.run for entry in self._entries.values() if entry.autosave]

    def _to_save(self) -> list[tuple[Run, Autosave]]:
        return [(run, entry.autosave) for run, entry in self._entries.items() if entry.autosave and not entry.is_draft]
