"""Train a tour's runs on a thread of their own, while its first stops are shown."""

import threading
from collections.abc import Callable, Mapping

from .plan import Plan
from .run import Run

SLICE_SECONDS = 0.05


class TourPreparer:
    def __init__(self, steps: Mapping[Plan, range], hand_over: Callable[[Plan, Run], object]) -> None:
        """In the order given, each through the steps that its stops show."""
        self._is_stopping = False
        self._thread = threading.Thread(target=self._prepare, args=(steps, hand_over), name="preparing", daemon=True)
        self._thread.start()

    @property
    def is_done(self) -> bool:
        return not self._thread.is_alive()

    def stop(self) -> None:
        self._is_stopping = True

    def _prepare(self, steps: Mapping[Plan, range], hand_over: Callable[[Plan, Run], object]) -> None:
        for plan, shown in steps.items():
            try:
                run = plan.start()
                _ = run.setup.corpus.baselines
                for target in (shown.start, shown.stop):
                    while not (run.approach(target, SLICE_SECONDS) or self._is_stopping):
                        pass
                run.snapshot()
            except Exception:  # the worker meets the same when it gets there, and tells of it then
                continue
            if self._is_stopping:
                return
            hand_over(plan, run)
