"""A tour's runs. Those of later stops are trained on a thread of their own, while the first stops are shown."""

import queue
import threading
from collections.abc import Callable, Mapping

from ..plan import Plan
from ..training.run import Run
from .run_kind import RunKind
from .run_store import RunStore

SLICE_SECONDS = 0.05


class TourRuns:
    """The run of each of a tour's plans. Only `stop` may be called from outside the worker's thread."""

    def __init__(self, store: RunStore, start_run: Callable[[Plan], Run]) -> None:
        self._store = store
        self._start_run = start_run
        self._runs: dict[Plan, Run] = {}
        self._prepared: queue.SimpleQueue[tuple[Plan, Run]] = queue.SimpleQueue()
        self._is_stopping = False

    def prepare(self, steps: Mapping[Plan, range]) -> None:
        """Train the plans' runs in the background, in the order given, each through the steps that its stops show."""
        threading.Thread(target=self._prepare, args=[steps], name="preparing", daemon=True).start()

    def stop(self) -> None:
        self._is_stopping = True

    def begin_stop(self, plan: Plan, beside: tuple[Plan, ...], last_step: int) -> Run:
        while not self._prepared.empty():
            self._take(*self._prepared.get())
        others = [self._run_of(other) for other in beside if other is not plan]
        for other in others:
            if other.furthest_step < last_step:
                self._approach(other, last_step)
        run = self._run_of(plan)
        self._store.begin_stop([*others, run])
        return run

    def _run_of(self, plan: Plan) -> Run:
        if plan not in self._runs:
            self._take(plan, _whole_if_quick(self._start_run(plan)))
        return self._runs[plan]

    def _take(self, plan: Plan, run: Run) -> None:
        if plan in self._runs:
            self._store.forget(self._runs[plan])
        self._runs[plan] = self._store.add(run, RunKind.TOUR)

    def _prepare(self, steps: Mapping[Plan, range]) -> None:
        for plan, shown in steps.items():
            if self._is_stopping:
                return
            try:
                self._prepared.put((plan, self._trained(plan, shown)))
            except Exception:  # The worker meets the same error at that stop, and reports it then.
                continue

    def _trained(self, plan: Plan, shown: range) -> Run:
        run = _whole_if_quick(plan.start())
        _ = run.setup.corpus.baselines
        for target in (shown.start, shown.stop):
            self._approach(run, target)
        return run

    def _approach(self, run: Run, target: int) -> None:
        """Go to `target`, unless the dashboard is quit first."""
        while not (run.approach(target, SLICE_SECONDS) or self._is_stopping):
            pass
        run.snapshot()


def _whole_if_quick(run: Run) -> Run:
    """Train a quick run to its end.

    Its scales then hold still from the first stop on, and a fork has the rest to be compared with.
    """
    if run.is_quick_in_all:
        run.seek(run.schedule.steps)
    return run
