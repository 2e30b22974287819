"""The chosen run, and what the curves show."""

from dataclasses import dataclass
from typing import Self

from ....worker.status import RunId
from ...core.context import ViewContext
from ...core.state import State
from ...widgets.compared_runs import Numbered, numbered


@dataclass(frozen=True)
class RunsState(State):
    chosen: RunId | None = None  # None, or one that is gone, is the run shown
    shows_accuracy: bool = False

    def for_other_data(self) -> Self:
        return self


def all_runs(context: ViewContext) -> list[Numbered]:
    return numbered(dict(enumerate(context.status.runs, start=1)))


def chosen_run(context: ViewContext) -> Numbered:
    runs = all_runs(context)
    by_id = {each.run.id: each for each in runs}
    chosen = context.state(RunsState).chosen
    return by_id[chosen] if chosen in by_id else by_id.get(context.run.id, runs[0])
