"""The `microgpt-tui figures` command."""

import unicodedata
from argparse import Namespace
from pathlib import Path

from .. import files
from ..errors import UserError
from ..figures.drawing import FIGURES, TASK_FIGURES
from ..figures.origin import is_free_for_slide
from ..figures.writing import fonts_for, write_figures
from ..plan import Plan
from ..probes.story import tell_story
from ..training.own_mask import notes_on_own_mask
from ..training.run import divergence_message
from .batch_job import BatchJob
from .common import note_model, note_reading, plan_for
from .printing import note, printable
from .reports import progress_bar, telling_of_replays
from .signals import stop_requests


def main(arguments: Namespace) -> int:
    plan = plan_for(arguments)
    folder = Path(arguments.folder)
    word = unicodedata.normalize("NFC", arguments.word or "")
    if not plan.can_read(word):
        raise UserError(f"--word {word!r} has a letter that is not in the data, or is longer than the context")
    _check_outputs(plan, folder, arguments.format)
    note_reading(plan)
    run = plan.start()
    note_model(run)
    for line in notes_on_own_mask(run.setup):
        note(line)
    with stop_requests() as stop:
        job = BatchJob(plan, run, stop)
        job.claim()
        try:
            with progress_bar(run) as show:
                job.train([show])
        except BaseException:
            job.keep(failed=True)
            raise
        job.keep()
    if stop.signal:
        return stop.exit_status
    corpus = run.setup.corpus
    with telling_of_replays():
        story = tell_story(run.snapshot(), word or corpus.example, plan.settings.temperature)
    paths = write_figures(story, folder, arguments.format, corpus.has_sharp_attention, arguments.theme)
    print(printable([str(path) for path in paths]), end="")
    if story.missing:
        note(story.why_missing)
    if run.diverges_at:
        raise UserError(divergence_message(run.diverges_at, run.schedule.steps))
    return 0


def _check_outputs(plan: Plan, folder: Path, kind: str) -> None:
    if kind != "svg" and (missing := fonts_for(plan.text.symbols)[1]):
        raise UserError(f"no installed font has {missing[:8]}; install one that does, or use --format svg")
    with files.writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    for name in FIGURES | TASK_FIGURES:
        path = folder / f"{name}.{kind}"
        files.check_writable(path)
        if not is_free_for_slide(path):
            raise UserError(f"figures would replace {path}, which was edited or is not its own; choose another folder")
