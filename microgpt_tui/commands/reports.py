"""How a command tells of the steps it takes. A report is called with the step at which the latest slice began."""

import contextlib
import math
import sys
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from .. import files
from ..model.sampling_options import SamplingOptions
from ..progress import long_work
from ..training.history import Evaluation
from ..training.run import Run
from .printing import note
from .sample_output import output_for
from .signals import StopRequest

Report = Callable[[int], None]

BAR_WIDTH = 12
SAMPLE_SECONDS = 1.0


@contextlib.contextmanager
def progress(run: Run, is_quiet: bool) -> Iterator[Report]:
    """Report as a bar on a terminal, and elsewhere as the original's line for each step."""
    if is_quiet:
        yield lambda _: None
        return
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
    from rich.table import Column

    if not sys.stdout.isatty():
        yield lambda _: None
        return
    columns = (
        TextColumn("step {task.completed}/{task.total}"),
        BarColumn(BAR_WIDTH),
        TimeRemainingColumn(elapsed_when_finished=True),
        TextColumn("{task.description}"),
        TextColumn("{task.fields[sample]}", markup=False, table_column=Column(no_wrap=True, ratio=1)),
    )
    with Progress(*columns, expand=True) as bar:
        task = bar.add_task("", total=run.schedule.steps, completed=run.step, sample="")
        next_sample = 0.0

        def update(_: int) -> None:
            nonlocal next_sample
            bar.update(task, completed=run.step, description=_losses(run))
            if time.monotonic() > next_sample or run.step == run.schedule.steps:
                bar.update(task, sample=_glimpse(run))
                next_sample = time.monotonic() + SAMPLE_SECONDS

        yield update


def _losses(run: Run) -> str:
    history = run.history
    figures = [f"loss {history.smoothed_at(run.step):.3f}"] if run.step else []
    if evaluation := history.evaluation_at(run.step):
        figures.append(f"held-out {evaluation.loss:.3f}")
    return " ".join(figures)


def _glimpse(run: Run) -> str:
    return output_for(run.setup.corpus).glimpse(run.snapshot(), SamplingOptions(run.setup.settings.temperature))


@contextlib.contextmanager
def telling_of_replays() -> Iterator[None]:
    """Print a line on stderr for each tenth of a long replay."""
    is_over = threading.Event()

    def tell() -> None:
        told = -1
        while not is_over.wait(0.25):
            work = long_work()
            if work and int(10 * work.share) > told:
                told = int(10 * work.share)
                note(work.text)

    threading.Thread(target=tell, daemon=True).start()
    try:
        yield
    finally:
        is_over.set()


@contextlib.contextmanager
def json_log(run: Run, path: Path | None, stop: StopRequest) -> Iterator[Report]:
    """Log every step from the first, also after a resume, so that the file is always the whole run."""
    if path is None:
        yield lambda _: None
        return
    with files.writing(path), stop.at_once():  # A named pipe blocks until it has a reader.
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
    evaluated = {each.step: _evaluation_fields(each, is_task) for each in history.evaluations if each.step > start}
    unevaluated = _evaluation_fields(Evaluation(0, math.nan), is_task)
    parent_losses = dict(history.parent_losses)
    for segment, end in run.schedule.spans():
        first = max(start, segment.first_step)
        last = min(end, run.step)
        rates = run.schedule.rates(first, last).tolist()
        losses = history.losses[first:last].tolist()
        for step, (loss, rate) in enumerate(zip(losses, rates), start=first + 1):
            figures = evaluated.get(step, unevaluated)
            if run.setup.parent:
                figures += ", " + _fields({"parent_loss": parent_losses.get(step, math.nan)})
            yield f'{{"step": {step}, "loss": {loss}, {figures}, "lr": {rate}}}\n'


def _evaluation_fields(evaluation: Evaluation, is_task: bool) -> str:
    figures = {"held_out_loss": evaluation.loss}
    if is_task:
        figures |= {"accuracy": evaluation.trained_accuracy, "held_out_accuracy": evaluation.accuracy}
    return _fields(figures)


def _fields(figures: dict[str, float]) -> str:
    return ", ".join(f'"{name}": {figure if math.isfinite(figure) else "null"}' for name, figure in figures.items())
