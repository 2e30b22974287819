"""What the worker publishes. All of it is frozen, so any thread may read it."""

from dataclasses import dataclass
from typing import NewType

from ..model.model import Model
from . import pace as paces
from .history import History
from .schedule import Schedule
from .settings import Choices
from .setup import RunSetup
from .snapshot import Snapshot

RunId = NewType("RunId", int)


@dataclass(frozen=True, eq=False)
class RunSummary:
    id: RunId
    setup: RunSetup
    schedule: Schedule
    history: History
    diverges_at: int | None  # the step whose loss is out of bounds; it is never reached

    @property
    def choices(self) -> Choices:
        """The settings in force: a fork has some of its own."""
        return vars(self.setup.settings) | self.schedule.segments[-1].choices


@dataclass(frozen=True, eq=False)
class Notice:
    """To be shown once. Each is a new object, even if it says the same."""

    text: str
    is_bad: bool = False


@dataclass(frozen=True, eq=False)
class Status:
    run: RunSummary | None = None  # the one shown
    snapshot: Snapshot | None = None
    runs: tuple[RunSummary, ...] = ()  # the user's own, without a tour's
    playing: bool = False
    pace: float = paces.AUTOMATIC
    speed: float = 0.0  # steps a second, as measured
    busy: str = ""  # what keeps the worker from showing what was asked for
    error: str = ""
    notice: Notice | None = None  # the latest
    watched: Model | None = None  # the latest good version of the file that is reloaded when it is saved
    model_report: Notice | None = None  # why that file is not what is being shown
    request_id: int = 0  # of the latest `Show` that has been reached

    @property
    def run_id(self) -> RunId | None:
        return self.run.id if self.run else None
