"""`microgpt-tui figures`"""

import unicodedata
from argparse import Namespace
from pathlib import Path

from .. import files
from ..errors import UserError
from ..figures.writing import fonts_for, write_figures
from ..probes.story import story
from ..training.run import divergence_message
from .common import plan_for
from .reports import progress_bar


def main(arguments: Namespace) -> int:
    plan, folder = plan_for(arguments), Path(arguments.folder)
    word = unicodedata.normalize("NFC", arguments.word or "")
    if not plan.can_read(word):
        raise UserError(f"--word {word} has a letter that is not in the data, or is longer than the context")
    if arguments.format != "svg" and (missing := fonts_for(plan.text.symbols)[1]):
        raise UserError(f"no installed font has {missing[:8]}; install one that does, or use --format svg")
    with files.writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    files.check_writable(folder / f"01_loss_curve.{arguments.format}")
    run = plan.start()
    with progress_bar(run) as report:
        while not run.approach(run.schedule.steps, seconds=0.05):
            report(0)
        report(0)
    corpus = run.origin.corpus
    told = story(run.snapshot(), run, word or corpus.example, plan.settings.temperature)
    for path in write_figures(told, folder, arguments.format, absolute=bool(corpus.task)):
        print(path)
    if run.diverges_at:
        raise UserError(divergence_message(run.diverges_at))
    return 0
