"""How a command tells of the steps it takes. A report is called with the step at which the latest slice began."""

import contextlib
import math
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from .. import files
from ..training.history import Evaluation
from ..training.run import Run
from .signals import StopRequest

Report = Callable[[int], None]


@contextlib.contextmanager
def progress(run: Run) -> Iterator[Report]:
    """A bar on a terminal, and elsewhere the original's line for each step."""
    if sys.stdout.isatty():
        with progress_bar(run) as report:
            yield report
        return
    line = f"step %4d / {run.schedule.steps:4d} | loss %.4f\n"

    def print_lines(start: int) -> None:
        sys.stdout.write("".join([line % pair for pair in enumerate(run.history.losses[start:].tolist(), start + 1)]))
        sys.stdout.flush()

    yield print_lines


@contextlib.contextmanager
def progress_bar(run: Run) -> Iterator[Report]:
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    columns = TextColumn("step {task.completed}/{task.total}"), BarColumn(), TextColumn("{task.description}")
    with Progress(*columns, TimeRemainingColumn(elapsed_when_finished=True), disable=not sys.stdout.isatty()) as bar:
        task = bar.add_task("", total=run.schedule.steps, completed=run.step)

        def update(_: int) -> None:
            loss = f"loss {run.history.smoothed_at(run.step):.4f}" if run.step else ""
            bar.update(task, completed=run.step, description=loss)

        yield update


@contextlib.contextmanager
def json_log(run: Run, path: Path | None, stop: StopRequest) -> Iterator[Report]:
    """Every step from the first, also after a resume, so that the file is always the whole run."""
    if path is None:
        yield lambda _: None
        return
    with files.writing(path), stop.at_once():  # a named pipe blocks until it has a reader
        file = path.open("wb", buffering=0)

    def write(start: int) -> None:
        with files.writing(path):
            content = "".join(_log_lines(run, start)).encode()
            while content:
                content = content[file.write(content) :]

    with file, stop.watching(file.fileno()):
        write(0)
        yield write


def _log_lines(run: Run, start: int) -> Iterator[str]:
    history = run.history
    is_task = run.setup.corpus.task is not None
    tests = {each.step: _test_fields(each, is_task) for each in history.evaluations if each.step > start}
    untested = _test_fields(Evaluation(0, math.nan), is_task)
    for segment, end in run.schedule.spans():
        first = max(start, segment.first_step)
        last = min(end, run.step)
        rates = run.schedule.rates(first, last).tolist()
        losses = history.losses[first:last].tolist()
        for step, (loss, rate) in enumerate(zip(losses, rates), start=first + 1):
            yield f'{{"step": {step}, "loss": {loss}, {tests.get(step, untested)}, "lr": {rate}}}\n'


def _test_fields(evaluation: Evaluation, is_task: bool) -> str:
    figures = {"held_out_loss": evaluation.loss}
    if is_task:
        figures |= {"accuracy": evaluation.trained_accuracy, "held_out_accuracy": evaluation.accuracy}
    return ", ".join(f'"{name}": {figure if math.isfinite(figure) else "null"}' for name, figure in figures.items())
