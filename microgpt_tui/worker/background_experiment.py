"""An experiment that runs beside the dashboard, and reports its progress to the worker."""

import threading
from collections.abc import Callable
from dataclasses import replace

from .. import faults
from ..errors import UserError
from ..experiments.experiment import Experiment
from ..experiments.results import Results
from ..plan import Plan
from .commands import ReportOnExperiment
from .status import ExperimentStatus


class BackgroundExperiment:
    def __init__(self, plans: list[Plan], status: ExperimentStatus, send: Callable[[ReportOnExperiment], None]) -> None:
        self._plans = plans
        self._status = status
        self._send = send
        self._stopping = threading.Event()
        threading.Thread(target=self._run, name="experiment", daemon=True).start()

    def stop(self) -> None:
        self._stopping.set()

    def _run(self) -> None:
        try:
            results = Experiment(self._plans, self._status.n_seeds).run(self._stopping.is_set, self._report)
            last = replace(self._status, results=results)
        except UserError as error:
            last = replace(self._status, error=f"These runs cannot be repeated: {error}.")
        except Exception as error:
            last = replace(self._status, error=faults.record(error))
        self._send(ReportOnExperiment(replace(last, is_running=False)))

    def _report(self, results: Results) -> None:
        before = self._status.results
        if before is None or before.n_finished < results.n_finished:
            self._status = replace(self._status, results=results)
            self._send(ReportOnExperiment(self._status))
