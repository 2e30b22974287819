"""The `microgpt-tui train` command."""

import math
import os
import sys
from argparse import Namespace
from pathlib import Path

from .. import files, glyphs
from ..data.corpus import Corpus, counted
from ..errors import UserError
from ..plan import Plan
from ..storage import checkpoint, saves
from ..training.best import setback
from ..training.own_mask import notes_on_own_mask
from ..training.run import Run, divergence_message
from ..training.setup import RunSetup
from . import streams
from .batch_job import BatchJob
from .common import note_model, note_reading, plan_for, quoted
from .printing import note
from .reports import json_log, progress
from .sample_output import heading_for, numbered, output_for, print_samples
from .signals import stop_requests

LISTED = 10
READER_LEFT = 141  # the status that shells give to a program that SIGPIPE ends


def main(arguments: Namespace) -> int:
    plan = plan_for(arguments)
    save = None if arguments.save is None else Path(arguments.save)
    log = None if arguments.log is None else Path(arguments.log)
    _check_outputs(plan, save, log)
    if save and plan.parent and "parent" in arguments.choices:
        _check_keeps_parent(save, saves.find(arguments.choices["parent"]))
    run = plan.start(rewindable=False)
    note_model(run)
    with stop_requests() as stop, json_log(run, log, stop) as write_log:
        note(_about(run.setup.corpus))
        _note_fine_tuning(run.setup)
        note_reading(plan)
        for line in notes_on_own_mask(run.setup):
            note(line)
        job = BatchJob(plan, run, stop, save)
        job.claim(must_keep_id=arguments.handed_over)
        if run.step == run.schedule.steps:
            note(f"nothing to train: the run has finished, at step {run.step:,}; to train on, give more --steps")
        try:
            _print_sizes(run)
            with progress(run, arguments.quiet) as show:
                job.train([write_log, show])
        except BrokenPipeError:
            streams.discard(sys.stdout.fileno())
            was_wanted = job.keep() or save is not None
            if stop.signal:
                return stop.exit_status
            return READER_LEFT if was_wanted and not job.is_complete else 0
        except BaseException:
            job.keep(failed=True)
            raise
        job.keep()
        if not stop.signal:
            _print_result(run, job.saved.path if job.saved else plan.saved_in)
    return stop.exit_status if stop.signal else 0


def _print_sizes(run: Run) -> None:
    corpus = run.setup.corpus
    print(f"num {output_for(corpus).counted}: {corpus.sizes.whole}")
    print(f"vocab size: {corpus.tokenizer.size}")
    print(f"num params: {run.setup.layout.size}", flush=True)


def _about(corpus: Corpus) -> str:
    counts = [f"{corpus.tokenizer.label(token)} {corpus.counts[token]}" for token in corpus.letters_by_count[:LISTED]]
    facts = [*corpus.summary(), "commonest: " + ", ".join(counts)]
    if corpus.rare_symbols:
        facts.append("rare: " + " ".join(map(glyphs.visible, corpus.rare_symbols[:LISTED])))
    return f"{corpus.text.name}: {'; '.join(facts)}"


def _note_fine_tuning(setup: RunSetup) -> None:
    if setup.parent:
        n_new = len(setup.corpus.text.symbols) - len(setup.parent.symbols)
        note(f"from the weights of {setup.settings.parent}, with {counted(n_new, 'new letter')}")
    if setup.frozen is not None:
        note(f"{setup.n_trainable:,} of {setup.layout.size:,} parameters train, and the rest are frozen")


def _check_keeps_parent(save: Path, parent: Path) -> None:
    if save.resolve() == parent.resolve():
        raise UserError(f"--save would replace {save}, which --from starts from; choose another name")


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
    if log and not log.exists():
        files.check_writable(log)
    if log and log.is_file():
        with log.open("rb") as file:
            if not b'{"step":'.startswith(file.read(8)) or str(log.resolve()) in plan.text.sources:
                raise UserError(f"--log would replace {log}, which is not a log; choose another name")


def _print_result(run: Run, saved_in: Path | None) -> None:
    if run.diverges_at:
        raise UserError(divergence_message(run.diverges_at, run.schedule.steps))
    snapshot = run.snapshot()
    print(f"\n{heading_for(run.setup.corpus)}")
    print_samples(snapshot, run.setup.settings.temperature, numbered)
    if why := setback(snapshot):
        note(f"it {why}; {_how_to_use_the_best(saved_in)}")
    if measured := snapshot.history.parent_losses:
        first, last = measured[0], measured[-1]
        note(f"loss on the parent's data {last.loss:.4f} at step {last.step:,}, and {first.loss:.4f} at {first.step:,}")
    if evaluation := snapshot.history.evaluation_at(run.step):
        accuracy = "" if math.isnan(evaluation.accuracy) else f", accuracy {evaluation.accuracy:.1%}"
        note(f"held-out {run.setup.corpus.loss_name} {evaluation.loss:.4f}{accuracy}")


def _how_to_use_the_best(saved_in: Path | None) -> str:
    if saved_in is None:
        return "train with fewer --steps, or with --save FILE and then use: microgpt-tui sample FILE --best"
    name = saves.short_id(saved_in) if saves.is_own(saved_in) else quoted(str(saved_in), os.name)
    return f"use those weights with: microgpt-tui sample {name} --best"
