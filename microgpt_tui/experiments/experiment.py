"""Experiments, which train several plans on several seeds each, on all cores, against one held-out set."""

import concurrent.futures
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..data.list_corpus import as_list
from ..errors import UserError
from ..model.recording.recording import Recording
from ..model.runtime.threads import usable_cores
from ..plan import Plan
from ..scripts.script_model import ScriptModel
from ..training.evaluation import evaluation_steps
from ..training.run import Run
from ..training.snapshot import Snapshot
from .no_effect import notes_on_compared
from .results import Outcome, Results, Row, are_scored_on_answers
from .run_labels import differences
from .shared_documents import script_with_seed, shared_held_out

MAX_ROWS = 100
MAX_RUNS = 10_000
CURVE_EVALUATIONS = 30
SLICE_SECONDS = 0.05
REPORT_SECONDS = 0.1


class _Job(NamedTuple):
    row: int
    seed: int
    start: Snapshot


def check_size(n_rows: int, n_seeds: int) -> None:
    if n_rows > MAX_ROWS or n_rows * n_seeds > MAX_RUNS:
        raise UserError(
            f"that is {n_rows * n_seeds:,} runs: {n_rows:,} combinations on {n_seeds:,} seeds. "
            f"The limits are {MAX_ROWS} combinations and {MAX_RUNS:,} runs"
        )


class Experiment:
    """Several plans, each trained on several seeds.

    The first plan gives the first seed and the held-out set. Only the last step is evaluated, unless `with_curves` is
    set. If any plan trains on the answers alone, all are evaluated on those alone.
    """

    def __init__(self, plans: Sequence[Plan], n_seeds: int, with_curves: bool = False) -> None:
        check_size(len(plans), n_seeds)
        first = plans[0].settings
        away_from_zero = -1 if first.seed < 0 else 1  # Python draws the same from -1 as from 1.
        self._seeds = range(first.seed, first.seed + away_from_zero * n_seeds, away_from_zero)
        self._split_seed = None if first.prose else first.data_settings.split_seed
        self._has_scripts = any(plan.model.is_script for plan in plans)
        self._held = shared_held_out(plans, first.data_settings.split_seed) if self._has_scripts else []
        self._plans = _distinct([self._seeded(plan, first.seed) for plan in plans])
        self._with_curves = with_curves
        self.recordings = _recordings(self._plans)
        self._labels = differences(self._plans, self.recordings) if len(self._plans) > 1 else [plans[0].model.title]
        self._corpus = self._plans[0].first_snapshot(self.recordings[0]).setup.corpus
        if not self._corpus.held_out.size:
            raise UserError(f"nothing is held out to compare on: {self._corpus.why_none_held_out}")
        self._outcomes: dict[tuple[int, int], Outcome] = {}  # by row and seed
        self._taking_job = threading.Lock()
        self._is_over = False

    def notes(self) -> list[str]:
        """List what has no effect in the models' files, and how scripts are held to one held-out set."""
        if all(plan.model.is_built_in for plan in self._plans):
            return []
        notes = notes_on_compared([plan.first_snapshot(each) for plan, each in zip(self._plans, self.recordings)])
        if self._has_scripts:
            scripts = [plan.model for plan in self._plans if isinstance(plan.model, ScriptModel)]
            notes += dict.fromkeys(f"{script.setting}: {note}" for script in scripts for note in script.notes)
            notes.append(f"all runs hold out the same {len(self._held):,} documents, taken out of each script's order")
        return notes

    def run(self, should_stop: Callable[[], object], report: Callable[[Results], object]) -> Results:
        """Train every run, and report now and then. The compiled loops release the GIL, so threads are enough."""
        jobs = self._jobs()
        n_threads = usable_cores()
        with concurrent.futures.ThreadPoolExecutor(n_threads, "experiment") as pool:
            working = {pool.submit(self._work, jobs) for _ in range(n_threads)}
            try:
                while working and not should_stop():
                    report(self.results())
                    finished, working = concurrent.futures.wait(working, REPORT_SECONDS)
                    for future in finished:
                        future.result()
            finally:
                self._is_over = True
        return self.results()

    def results(self) -> Results:
        known = self._outcomes.copy()
        rows = []
        for i, plan in enumerate(self._plans):
            outcomes = {seed: known[i, seed] for seed in self._seeds if (i, seed) in known}
            rows.append(Row(self._labels[i], plan, self.recordings[i].layout.size, outcomes))
        return Results(tuple(rows), self._seeds, self._corpus.held_out_amount, is_task=self._corpus.task is not None)

    def _jobs(self) -> Iterator[_Job]:
        """Yield the runs seed by seed, so that the rows share each shuffle, and stand level if interrupted."""
        for seed in self._seeds:
            for row, plan in enumerate(self._plans):
                seeded = self._seeded(plan, seed)
                start = seeded.first_snapshot(seeded.recording if plan.model.is_script else self.recordings[row])
                if are_scored_on_answers(self._plans):
                    start = _evaluated_on_answers(start)
                yield _Job(row, seed, start)

    def _seeded(self, plan: Plan, seed: int) -> Plan:
        if plan.model.is_script:
            plan = script_with_seed(plan, seed, self._held)
        return replace(plan, settings=replace(plan.settings, seed=seed, split_seed=self._split_seed))

    def _work(self, jobs: Iterator[_Job]) -> None:
        while not self._is_over:
            with self._taking_job:
                job = next(jobs, None)
            if job is None:
                return
            if outcome := self._outcome(job.start):
                self._outcomes[job.row, job.seed] = outcome

    def _outcome(self, start: Snapshot) -> Outcome | None:
        """Train one run to its end. Return None if the experiment is stopped first."""
        last_step = start.schedule.steps
        steps = evaluation_steps(start.setup, start.schedule, CURVE_EVALUATIONS) if self._with_curves else [last_step]
        n_threads = max(1, usable_cores() // (len(self._plans) * len(self._seeds)))  # The runs fill the cores first.
        run = Run(start, rewindable=False, evaluated_steps=steps, n_threads=n_threads)
        while not run.approach(last_step, SLICE_SECONDS):
            if self._is_over:
                return None
        on_parent = run.history.parent_losses
        return Outcome(run.history.evaluations, run.diverges_at, on_parent[-1].loss if on_parent else None)


def _evaluated_on_answers(start: Snapshot) -> Snapshot:
    corpus = as_list(start.setup.corpus).evaluated_on_answers()
    return replace(start, setup=replace(start.setup, corpus=corpus))


def _distinct(plans: list[Plan]) -> list[Plan]:
    by_identity: dict[object, Plan] = {}
    for plan in plans:
        model = plan.model
        by_identity.setdefault(
            (model.name, model.source, model.path, model.revision, plan.settings.recipe(), plan.schedule), plan
        )
    return list(by_identity.values())


def _recordings(plans: list[Plan]) -> list[Recording]:
    """Record each model and shape once, before any run, so that a mistake in a model is reported at once."""
    known: dict[object, Recording] = {}
    keys = [(plan.model, plan.settings.shape(plan.text.symbols)) for plan in plans]
    for key, plan in zip(keys, plans):
        if key not in known:
            known[key] = plan.recording
    return [known[key] for key in keys]
