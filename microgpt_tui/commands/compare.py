"""The `microgpt-tui compare` command."""

import contextlib
import itertools
import math
import shutil
import sys
import textwrap
from argparse import Namespace
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from .. import files
from ..charts import results_table
from ..data import sources
from ..errors import UserError
from ..experiments.experiment import Experiment, check_size
from ..experiments.results import Results
from ..experiments.shared_documents import plain_plan_like
from ..figures.origin import is_free_for_comparison
from ..model.model import Model, find_model
from ..plan import Plan
from ..settings.recipes import is_prose
from ..settings.settings import SHARED_BY_COMPARED, Choices, flag
from . import results_csv
from .common import flags_of, note_printed, note_reading
from .printing import note, printable
from .signals import stop_requests

FIGURE_SUFFIXES = (".svg", ".png", ".pdf")


def main(arguments: Namespace) -> int:
    values = {name: _values(name, given) for name, given in arguments.choices.items()}
    _check_shared(values)
    check_size(math.prod(map(len, values.values())), arguments.seeds)
    combinations = [dict(zip(values, combination)) for combination in itertools.product(*values.values())]
    csv = None if arguments.csv is None else Path(arguments.csv)
    figure = None if arguments.figure is None else Path(arguments.figure)
    _check_outputs(csv, figure)
    plans = _plans(combinations, arguments.script_arguments)
    for plan in plans:
        plan.check_chosen(values)
    if "precision" not in values and len({plan.settings.precision for plan in plans}) > 1:
        # All runs get one precision, so that only what was asked for differs.
        combinations = [choices | {"precision": 64} for choices in combinations]
        plans = [replace(plan, settings=replace(plan.settings, precision=64)) for plan in plans]
    experiment = Experiment(plans, arguments.seeds, with_curves=figure is not None)
    if not plans[0].model.is_script:  # The experiment has the notes on scripts.
        note_reading(plans[0])
    for recording in dict.fromkeys(experiment.recordings):
        note_printed(recording)
    for line in experiment.notes():
        note(line)
    with stop_requests() as stop:
        with _progress() as show:
            results = experiment.run(lambda: stop.signal, show)
        if stop.signal:
            note(f"stopped after {results.n_finished:,} of {results.n_runs:,} runs")
        if results.n_finished:
            try:
                _print(results, combinations[-1])
            finally:  # The files are written even if the reader has gone.
                _write(results, csv, figure)
    return stop.exit_status if stop.signal else 0


def _values(name: str, given: Any) -> list[Any]:
    """Return the values to compare for one flag. Several sources of data, or patterns to freeze, make one value."""
    if name in ("data", "freeze") or given is True:
        return [given]
    return list(dict.fromkeys(given)) or [True]  # A switch without a value is on.


def _check_shared(values: dict[str, list[Any]]) -> None:
    reasons = {"seed": "--seeds says how many follow it", "temperature": "it does not change training"}
    for name in SHARED_BY_COMPARED:
        is_free = name == "block_size" and is_prose({name: each[0] for name, each in values.items()})
        if len(values.get(name, [])) > 1 and not is_free:
            why = reasons.get(name, "all runs must share one held-out set")
            raise UserError(f"{flag(name)} takes one value here: {why}")


def _plans(combinations: list[Choices], script_arguments: tuple[str, ...]) -> list[Plan]:
    """Plan each combination. Each file is read only once, since it may be a pipe, or be saved meanwhile."""
    names = dict.fromkeys(choices["model"] for choices in combinations if "model" in choices)
    models = {name: find_model(name, script_arguments) for name in names}
    if any(model.is_script for model in models.values()):
        return _plans_with_scripts(combinations, models)
    first = Plan.new(combinations[0], model=models.get(combinations[0].get("model")))
    return [first.with_choices(choices, models.get(choices.get("model"), first.model)) for choices in combinations]


def _plans_with_scripts(combinations: list[Choices], models: dict[str, Model]) -> list[Plan]:
    """Plan each combination. The other models read the first script's documents, as far as it does."""
    choices = next(choices for choices in combinations if models[choices["model"]].is_script)
    plain = plain_plan_like(Plan.new(choices, model=models[choices["model"]]))
    shared = {"block_size": plain.settings.block_size, "seed": plain.settings.seed}
    plans = []
    for choices in combinations:
        model = models[choices["model"]]
        plans.append(plain.with_choices(choices if model.is_script else shared | choices, model))
    return plans


def _check_outputs(csv: Path | None, figure: Path | None) -> None:
    if figure:
        if figure.suffix.lower() not in FIGURE_SUFFIXES:
            raise UserError(f"--figure {figure} must end in one of {', '.join(FIGURE_SUFFIXES)}")
        files.check_writable(figure)
        if not is_free_for_comparison(figure):
            raise UserError(
                f"--figure would replace {figure}, which has no mark of a figure by compare; "
                "choose another name, or remove it"
            )
    if csv:
        files.check_writable(csv)
        if figure and csv.resolve() == figure.resolve():
            raise UserError("--csv and --figure name the same file")
        if csv.is_file() and not results_csv.holds_nothing_else(csv):
            raise UserError(f"--csv would replace {csv}, which compare did not write; choose another name")


@contextlib.contextmanager
def _progress() -> Iterator[Callable[[Results], object]]:
    """Show progress on stderr: as a bar on a terminal, and elsewhere as a line for each tenth."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

        columns = "runs", MofNCompleteColumn(), BarColumn(), TimeRemainingColumn()
        with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task("", total=None)
            yield lambda results: bar.update(task, completed=results.n_finished, total=results.n_runs)
        return
    told = 0

    def tell(results: Results) -> None:
        nonlocal told
        tenths = 10 * results.n_finished // results.n_runs
        if tenths > told:
            told = tenths
            note(f"{results.n_finished:,} of {results.n_runs:,} runs")

    yield tell


def _print(results: Results, last_choices: Choices) -> None:
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    table = results_table.stacked(results_table.columns_of(results), width)
    notes = [line for each in results_table.notes_of(results) for line in textwrap.wrap(each, width)]
    repeat = ["To repeat one run alone, give its settings and seed, as for the last:", _command(results, last_choices)]
    if results.scores_answers and not results.rows[-1].plan.settings.answer_only:
        repeat.append("Alone, it has the same accuracy, but its loss covers the questions too.")
    if any(row.plan.model.is_script for row in results.rows):
        repeat = []  # Alone, a script keeps its own order and its own held-out documents.
    print(printable([*table, "", *notes, *repeat]), end="", flush=True)


def _command(results: Results, choices: Choices) -> str:
    plan = results.rows[-1].plan
    choices = choices | {"split_seed": plan.settings.split_seed, "seed": results.seeds[-1]}
    if "data" in choices and plan.text.transient:  # A URL's secrets are not repeated.
        choices["data"] = [name if sources.folder_named(name) else "THE_SAME_DATA" for name in choices["data"]]
    return " ".join(["  microgpt-tui train", *flags_of(choices)])


def _write(results: Results, csv: Path | None, figure: Path | None) -> None:
    if csv:
        files.write_whole(csv, results_csv.content(results))
    if figure:
        from ..figures.writing import write_comparison  # It is imported here because matplotlib is slow to import.

        write_comparison(results, figure)
