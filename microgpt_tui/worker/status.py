"""What the worker publishes. All of it is frozen, so any thread may read it."""

from dataclasses import dataclass
from typing import NewType

import numpy as np

from ..experiments.results import Results
from ..model.model import Model
from ..plan import Plan
from ..storage.detach import Detached
from ..storage.feed import Activity
from ..training.history import History, Measure
from ..training.schedule import Schedule
from ..training.setup import RunSetup
from ..training.snapshot import Snapshot
from . import pace as paces
from .run_kind import RunKind

RunId = NewType("RunId", int)


@dataclass(frozen=True, eq=False)
class RunSummary:
    id: RunId
    setup: RunSetup
    schedule: Schedule
    history: History
    diverges_at: int | None  # the step whose loss is out of bounds, which is never reached
    kind: RunKind = RunKind.OWN
    activity: Activity | None = None  # what the trainer of a followed run is doing

    @property
    def plan(self) -> Plan:
        """Return the plan that repeats this run, with its forks."""
        setup = self.setup
        return Plan(setup.settings, setup.corpus.text, setup.model, schedule=self.schedule, parent=setup.parent)

    def has_cases_of(self, other: "RunSummary") -> bool:
        """Tell whether both runs are evaluated on the same held-out documents."""
        return self.could_share_cases(other) and self._split_seed == other._split_seed

    def could_share_cases(self, other: "RunSummary") -> bool:
        """Tell whether both runs would hold out the same documents, given the same split seed."""
        ours = self.setup.settings.data_settings._replace(split_seed=other._split_seed)
        is_same_text = self.setup.corpus.text.sha256 == other.setup.corpus.text.sha256
        leaves_out_same = self.setup.corpus.n_left_out == other.setup.corpus.n_left_out
        leaves_out_same &= np.array_equal(self.setup.overlap.edges, other.setup.overlap.edges)
        return is_same_text and leaves_out_same and ours == other.setup.settings.data_settings

    def is_scored_like(self, other: "RunSummary", measure: Measure) -> bool:
        """Tell whether a measure covers the same tokens of a document in both runs."""
        return self._scored_after(measure) == other._scored_after(measure)

    def _scored_after(self, measure: Measure) -> str:
        """Return the separator after which a measure begins, or an empty text if it covers whole documents."""
        corpus = self.setup.corpus
        covers_answers = corpus.answer_only or measure is not Measure.LOSS
        return corpus.task.separator if corpus.task and covers_answers else ""

    @property
    def _split_seed(self) -> int:
        return self.setup.settings.data_settings.split_seed


@dataclass(frozen=True, eq=False)
class Notice:
    """A message that is shown once. Each is a new object, even if it says the same."""

    text: str
    is_bad: bool = False


@dataclass(frozen=True, eq=False)
class ExperimentStatus:
    """The progress of the runs that are being repeated on more seeds."""

    run_ids: tuple[RunId, ...]
    n_seeds: int
    results: Results | None = None  # None until it has started
    is_running: bool = True
    error: str = ""

    @property
    def is_complete(self) -> bool:
        return self.results is not None and self.results.n_finished == self.results.n_runs


@dataclass(frozen=True, eq=False)
class Status:
    run: RunSummary | None = None  # the run shown
    snapshot: Snapshot | None = None
    runs: tuple[RunSummary, ...] = ()  # in a tour, those of the stop and those started from it
    playing: bool = False
    pace: float = paces.AUTOMATIC
    speed: float = 0.0  # steps a second, as measured
    busy: str = ""  # what keeps the worker from showing what was asked for
    error: str = ""
    notice: Notice | None = None  # the latest notice
    watched: Model | None = None  # the latest good version of the file that is reloaded when it is saved
    model_report: Notice | None = None  # why that file is not what is being shown
    experiment: ExperimentStatus | None = None  # the latest experiment
    request_id: int = 0  # the id of the latest `Show` that has been reached
    detached: Detached | None = None  # the run that a trainer in the background has taken over

    @property
    def run_id(self) -> RunId | None:
        return self.run.id if self.run else None
