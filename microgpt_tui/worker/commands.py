"""What other threads may ask of the worker."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..model.model import Model
from ..plan import Plan
from ..settings.settings import Choices
from .status import ExperimentStatus, Notice, RunId


class Command:
    pass


@dataclass(frozen=True)
class Open(Command):
    """Start a run, and keep the earlier ones."""

    plan: Plan
    play: bool


@dataclass(frozen=True)
class Follow(Command):
    """Show the run that another process saves at `path`, as it goes."""

    plan: Plan
    path: Path


@dataclass(frozen=True)
class Detach(Command):
    """Leave the run shown to a trainer in the background."""


@dataclass(frozen=True)
class Fork(Command):
    run_id: RunId
    step: int
    changes: Choices


@dataclass(frozen=True)
class Watch(Command):
    """Reload this model whenever its file is saved, in place of any other."""

    model: Model


@dataclass(frozen=True)
class Reload(Command):
    """Repeat the run shown with this model, as far as the step shown."""

    model: Model


@dataclass(frozen=True)
class ReportOnModel(Command):
    """Say why the watched file is not what is being shown, or clear that report with None."""

    report: Notice | None


@dataclass(frozen=True)
class Prepare(Command):
    """Train a tour's runs out of sight, so that `Show` has nothing to wait for."""

    steps: Mapping[Plan, range]  # for each plan, the steps from the first that is shown to the last


@dataclass(frozen=True)
class Show(Command):
    """Go to a step of a tour's run, and perhaps play from there."""

    plan: Plan
    step: int
    play_to: int | None
    pace: float
    beside: tuple[Plan, ...]  # the runs that it is compared with
    request_id: int  # It comes back in the status once the step is reached.


@dataclass(frozen=True)
class SwitchRun(Command):
    """Show the run with this id or else the next one, at the same step."""

    run_id: RunId | None = None


@dataclass(frozen=True)
class DropRun(Command):
    """Save a run, and take it off the list."""

    run_id: RunId


@dataclass(frozen=True)
class RepeatRuns(Command):
    """Repeat these runs on several seeds, as an experiment in the background."""

    run_ids: tuple[RunId, ...]
    n_seeds: int


@dataclass(frozen=True)
class StopExperiment(Command):
    pass


@dataclass(frozen=True)
class ReportOnExperiment(Command):
    status: ExperimentStatus


@dataclass(frozen=True)
class TogglePlay(Command):
    """Pause or play. During a long seek, stop where it has got to."""


@dataclass(frozen=True)
class Play(Command):
    """Play from the step that the playhead is heading for."""


@dataclass(frozen=True)
class Seek(Command):
    step: int


@dataclass(frozen=True)
class SeekNewest(Command):
    pass


@dataclass(frozen=True)
class Move(Command):
    steps: int  # counted from the step that the playhead is heading for


@dataclass(frozen=True)
class ChangePace(Command):
    faster: bool
