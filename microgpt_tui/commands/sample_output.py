"""How the commands that train show what a model writes: samples for a list, and a passage for prose."""

from collections.abc import Callable
from typing import Protocol

from .. import glyphs
from ..data.corpus import Corpus
from ..data.list_corpus import as_list
from ..model.sampling_options import SamplingOptions
from ..probes.passages import passage
from ..probes.samples import samples, shown_samples
from ..training.snapshot import Snapshot
from .printing import printable, printable_prose

SAMPLES_IN_A_ROW = 5
GLIMPSE_LENGTH = 60

Layout = Callable[[list[str]], list[str]]  # It turns the samples of a list into lines.


def numbered(texts: list[str]) -> list[str]:
    return [f"sample {number:2d}: {text}" for number, text in enumerate(texts, start=1)]


def in_rows(texts: list[str]) -> list[str]:
    return ["  ".join(texts[i : i + SAMPLES_IN_A_ROW]) for i in range(0, len(texts), SAMPLES_IN_A_ROW)]


class SampleOutput(Protocol):
    counted: str  # what the size of the data is counted in
    written: str  # what the heading above the samples calls them

    def text(self, snapshot: Snapshot, temperature: float, layout: Layout, redraws: int, comparing: bool) -> str:
        """Return what the model writes, as whole lines that are safe to print."""

    def glimpse(self, snapshot: Snapshot, options: SamplingOptions) -> str:
        """Return one short line of what the model writes, from other draws at each step."""


class _ListOutput:
    counted = "docs"
    written = "names"

    def text(self, snapshot: Snapshot, temperature: float, layout: Layout, redraws: int, comparing: bool) -> str:
        shown = shown_samples(snapshot, temperature, redraws=redraws, comparing=comparing)
        return printable(layout([sample.text for sample in shown.items]))

    def glimpse(self, snapshot: Snapshot, options: SamplingOptions) -> str:
        return samples(snapshot, options, 1, redraws=snapshot.step).items[0].label


class _ProseOutput:
    counted = "chars"
    written = "text"

    def text(self, snapshot: Snapshot, temperature: float, layout: Layout, redraws: int, comparing: bool) -> str:
        return printable_prose(passage(snapshot, SamplingOptions(temperature), redraws=redraws).text) + "\n"

    def glimpse(self, snapshot: Snapshot, options: SamplingOptions) -> str:
        return glyphs.legible(passage(snapshot, options, GLIMPSE_LENGTH, redraws=snapshot.step).text.strip())


def output_for(corpus: Corpus) -> SampleOutput:
    return _ProseOutput() if corpus.is_prose else _ListOutput()


def heading_for(corpus: Corpus) -> str:
    """Return the line above a finished run's samples."""
    if corpus.answer_only:
        return f"--- inference (answers to {as_list(corpus).questions.title}) ---"
    return f"--- inference (new, hallucinated {output_for(corpus).written}) ---"


def print_samples(
    snapshot: Snapshot, temperature: float, layout: Layout, redraws: int = 0, comparing: bool = False
) -> None:
    """Print what the model writes at this snapshot. The last two arguments choose the draws, as on the screen."""
    output = output_for(snapshot.setup.corpus)
    print(output.text(snapshot, temperature, layout, redraws, comparing), end="", flush=True)
