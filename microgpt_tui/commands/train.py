"""`microgpt-tui train`"""

import contextlib
import math
import signal
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from pathlib import Path

from .. import files, glyphs
from ..data.corpus import Corpus
from ..errors import UserError
from ..probes.samples import shown_samples
from ..training import checkpoint
from ..training.checkpoint import Checkpoint
from ..training.plan import Plan
from ..training.run import Run, divergence_message
from ..training.saves import Autosave
from .common import STOP_SIGNALS, how_to_resume, note, plan_for, printable
from .reports import Report, json_log, progress

LISTED = 10


def main(arguments: Namespace) -> int:
    plan = plan_for(arguments)
    save, log = (Path(name) if name is not None else None for name in (arguments.save, arguments.log))
    _check_outputs(plan, save, log)
    run = plan.start(rewindable=False)
    corpus = run.origin.corpus
    note(_about(corpus))
    print(f"num docs: {len(corpus.texts)}\nvocab size: {corpus.tokenizer.size}\nnum params: {len(run.origin.weights)}")
    with _signals() as caught:
        keep = True  # if the log or the terminal fails, the steps so far are not lost with it
        try:
            with progress(run) as show, json_log(run, log) as write:
                _train(run, [write, show], caught)
            keep = bool(caught())
        except BrokenPipeError:
            keep = bool(caught())
            raise
        finally:
            if save or (keep and run.step):
                _save(run, save)
    if number := caught():
        return 128 + number
    if run.diverges_at:
        raise UserError(divergence_message(run.diverges_at))
    _print_result(run)
    return 0


def _about(corpus: Corpus) -> str:
    tokens = [token for token in corpus.by_count if token != corpus.tokenizer.boundary][:LISTED]
    counts = [f"{corpus.tokenizer.label(token)} {corpus.counts[token]}" for token in tokens]
    facts = [*corpus.summary(), "commonest: " + ", ".join(counts)]
    facts += ["rare: " + " ".join(map(glyphs.visible, corpus.rare_symbols[:LISTED]))] * bool(corpus.rare_symbols)
    return f"{corpus.text.name}: {'; '.join(facts)}"


def _check_outputs(plan: Plan, save: Path | None, log: Path | None) -> None:
    if save:
        files.check_writable(save)
        if save.exists() and save.stat().st_size:
            try:
                checkpoint.read(save)
            except UserError:
                raise UserError(
                    f"--save would replace {save}, which is not a checkpoint; choose another name"
                ) from None
    if log and save and log.resolve() == save.resolve():
        raise UserError("--log and --save name the same file")
    if log and log.is_file():
        with log.open("rb") as file:
            if not b'{"step":'.startswith(file.read(8)) or str(log.resolve()) == plan.text.source:
                raise UserError(f"--log would replace {log}, which is not a log; choose another name")


@contextlib.contextmanager
def _signals() -> Iterator[Callable[[], int]]:
    """Yields a function that tells which signal has asked to stop, if any. Under `nohup`, a hang-up does not."""
    caught: list[int] = []
    heeded = [number for number in STOP_SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
    before = {number: signal.signal(number, lambda number, _: caught.append(number)) for number in heeded}
    try:
        yield lambda: caught[0] if caught else 0
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _train(run: Run, reports: list[Report], caught: Callable[[], int]) -> None:
    finished = False
    while not finished and not caught():
        start = run.step
        finished = run.approach(run.schedule.steps, seconds=0.05)
        for report in reports:
            report(start)


def _save(run: Run, path: Path | None) -> None:
    snapshot = run.snapshot()
    if path:
        try:
            Checkpoint.of(snapshot).write(path)
        except UserError as error:  # the run is not lost with it, if the state folder has room
            with contextlib.suppress(UserError):
                error = UserError(f"{error}; the run is saved in {Autosave(run).save()} instead")
            raise error from None
    path = path or Autosave(run).save()
    note(f"saved to {path}" if snapshot.done else how_to_resume("microgpt-tui train", path, run.step))


def _print_result(run: Run) -> None:
    snapshot = run.snapshot()
    samples = shown_samples(snapshot, run.origin.settings.temperature).items
    print("\n--- inference (new, hallucinated names) ---")
    sys.stdout.write(printable([f"sample {i:2d}: {sample.text}" for i, sample in enumerate(samples, start=1)]))
    sys.stdout.flush()
    if exam := snapshot.history.exam_at(run.step):
        accuracy = "" if math.isnan(exam.accuracy) else f", accuracy {exam.accuracy:.1%}"
        note(f"held-out loss {exam.loss:.4f}{accuracy}")
