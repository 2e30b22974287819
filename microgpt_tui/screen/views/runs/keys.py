"""The keys of the Runs view."""

from dataclasses import replace

from ....settings.settings import DEFAULT_SEEDS
from ....worker import commands
from ....worker.status import RunId
from ...core.actions import Action, Handler, Say, update
from ...core.context import ViewContext
from ...core.shortcuts import Binding, Hint, Shortcut, pair, shortcut
from ...widgets.compared_runs import HiddenRuns, is_hidden
from ...widgets.samples import SamplingState
from .state import RunsState, all_runs, chosen_run


def choose(run_id: RunId) -> Handler:
    return update(RunsState, lambda now: replace(now, chosen=run_id))


def _move(by: int) -> Handler:
    def handle(context: ViewContext) -> Action:
        runs = all_runs(context)
        return choose(runs[(chosen_run(context).number - 1 + by) % len(runs)].run.id)

    return handle


def _show(context: ViewContext) -> Action:
    return replace(context.state(SamplingState), comparing=True), commands.SwitchRun(chosen_run(context).run.id)


def _hide(context: ViewContext) -> Action:
    run_id = chosen_run(context).run.id
    if run_id == context.run.id:
        return Say(f"This is the run shown. Show another first, with {CHOOSE.label} and {SHOW.label}.")
    return HiddenRuns(context.state(HiddenRuns).ids ^ {run_id})


def _drop(context: ViewContext) -> Action:
    if len(context.status.runs) < 2:
        return Say("This is the only run.")
    return commands.DropRun(chosen_run(context).run.id)


def _more_seeds(context: ViewContext) -> Action:
    """Repeat the runs on more seeds, twice as many each time, or stop a repeat that is under way.

    Runs that differ in their split are repeated on the split of the first.
    """
    latest = context.status.experiment
    if latest and latest.is_running:
        return commands.StopExperiment()
    run_ids = tuple(
        run.id for run in context.status.runs if run.could_share_cases(context.run) and not is_hidden(context, run)
    )
    is_again = latest and latest.run_ids == run_ids and latest.is_complete
    return commands.RepeatRuns(run_ids, 2 * latest.n_seeds if latest and is_again else DEFAULT_SEEDS)


def _seeds_hint(context: ViewContext) -> Hint:
    latest = context.status.experiment
    return Hint("m", "stop" if latest and latest.is_running else "more seeds")


def _other_measure(context: ViewContext) -> Action:
    if not context.corpus.task:
        return Say("Only a task has an accuracy.")
    return update(RunsState, lambda now: replace(now, shows_accuracy=not now.shows_accuracy))


CHOOSE = pair("↑↓", Binding("up k", "previous run", _move(-1)), Binding("down j", "next run", _move(1)), "run")
SHOW = shortcut("enter", "show this run, at the same step", _show, brief="show")
HIDE = shortcut("v", "hide this run from the charts and figures, or bring it back", _hide, brief="hide")
DROP = shortcut("delete backspace", "drop this run, after saving it", _drop, brief="drop")
MORE_SEEDS = Shortcut(
    "m", (Binding("m", "repeat the runs on more seeds, or stop that", _more_seeds),), live_hint=_seeds_hint
)
MEASURE = Shortcut(
    "a",
    (Binding("a", "curves of the accuracy, or of the loss", _other_measure),),
    live_hint=lambda context: Hint("a", "accuracy/loss") if context.corpus.task else None,
)
