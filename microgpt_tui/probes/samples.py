"""The samples that a model of a list writes, each marked by how it relates to the data."""

from __future__ import annotations

import enum
import itertools
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .. import glyphs
from ..arrays import Floats
from ..data.corpus import Corpus
from ..data.list_corpus import as_list
from ..data.tasks import ListedTask
from ..data.tokenizer import Tokenizer
from ..model.recording.labels import PartsOff
from ..model.sampling_options import SamplingOptions
from ..settings.settings import MAX_CONTEXT
from ..training.setup import FINAL_SAMPLES, RunSetup
from ..training.snapshot import Snapshot
from .scratch import ALL_ON, scratch_network

if TYPE_CHECKING:
    from ..model.runtime.network import Network

STREAM = 310  # Any number would do. With this one, the default run writes nothing embarrassing in a talk.


class Mark(enum.Enum):
    TRAINED = "trained on"
    IN_DATA = "in the data"
    NEW = "new"
    RIGHT_TRAINED = "right, trained on"  # It may be known by heart, so it says nothing of the accuracy.
    RIGHT = "right, unseen"
    WRONG = "wrong"


SIGNS = {Mark.TRAINED: "●", Mark.IN_DATA: "○", Mark.NEW: "+", Mark.RIGHT_TRAINED: "●", Mark.RIGHT: "✓", Mark.WRONG: "✗"}


def marks_of(corpus: Corpus) -> list[Mark]:
    if not corpus.task:
        return [Mark.TRAINED, Mark.IN_DATA, Mark.NEW]
    graded = [Mark.RIGHT_TRAINED, Mark.RIGHT, Mark.WRONG]
    return [*graded, Mark.NEW] if isinstance(corpus.task, ListedTask) else graded


class Sample(NamedTuple):
    text: str
    mark: Mark

    @property
    def label(self) -> str:
        return glyphs.legible(self.text) or "(empty)"


class Samples(NamedTuple):
    step: int
    items: list[Sample]


def generator(seed: int, redraws: int = 0) -> np.random.Generator:
    """Make a generator that is apart from the run's own, so that looking never changes the run."""
    return np.random.default_rng([STREAM, abs(seed), redraws])


def slot_draws(setup: RunSetup, count: int, redraws: int) -> Floats:
    """Return random draws by slot and position.

    A slot's draws are the same however many slots there are, and in every run.
    """
    block_size = setup.shape.block_size
    draws = generator(0, redraws).random((count, max(block_size, MAX_CONTEXT)))
    return draws[:, :block_size].copy()


def final_draws(snapshot: Snapshot) -> Floats:
    """Return the draws of the original's final samples: one stream, in which each starts where the last one ended."""
    setup = snapshot.setup
    block_size = setup.shape.block_size
    options = SamplingOptions(setup.settings.temperature)
    network = scratch_network(snapshot)
    rows = []
    used = 0
    for _ in range(FINAL_SAMPLES):
        row = setup.final_draws[used : used + block_size]
        [text] = setup.corpus.tokenizer.decode(network.sample(row[None], options))
        used += min(block_size, len(text) + 1)
        rows.append(row)
    return np.stack(rows)


def samples(
    snapshot: Snapshot, options: SamplingOptions, count: int, redraws: int = 0, prefix: str = "", off: PartsOff = ALL_ON
) -> Samples:
    """Write samples that begin with `prefix`. A model that has learned only answers is given real questions."""
    setup = snapshot.setup
    starts = [prefix] * count
    if setup.corpus.answer_only:
        questions = as_list(setup.corpus).questions.beginning_with(prefix)
        starts = list(itertools.islice(in_random_order(questions, generator(0, redraws)), count))
    return _written(snapshot, starts, slot_draws(setup, count, redraws), options, off)


def in_random_order(questions: list[str], rng: np.random.Generator) -> Iterator[str]:
    """Go round the questions without end, so that none comes again before all have come."""
    return itertools.cycle(questions[index] for index in rng.permutation(len(questions)))


def continued(
    network: Network, tokenizer: Tokenizer, starts: list[str], draws: Floats, options: SamplingOptions
) -> list[str]:
    """Go on from each start with its row of the draws. Rows that start alike share their replays."""
    rows_by_start = defaultdict(list)
    for row, start in enumerate(starts):
        rows_by_start[start].append(row)
    tokens = np.empty(draws.shape, np.int32)
    for start, rows in rows_by_start.items():
        tokens[rows] = network.sample(draws[rows], options, tokenizer.encode(start))
    return tokenizer.decode(tokens)


def completions(
    snapshot: Snapshot, columns: tuple[SamplingOptions, ...], count: int, redraws: int, prefix: str, off: PartsOff
) -> dict[float, Samples]:
    """Continue a prefix with each of the options, and return the samples by temperature."""
    return {options.temperature: samples(snapshot, options, count, redraws, prefix, off) for options in columns}


def shown_samples(
    snapshot: Snapshot, temperature: float, count: int = FINAL_SAMPLES, redraws: int = 0, comparing: bool = False
) -> Samples:
    """Write samples as `samples` does, except that a finished run gets the original's final twenty.

    Their draws differ from run to run. The original has no samples that answer given questions.
    """
    if snapshot.done and not (redraws or comparing or snapshot.setup.corpus.answer_only):
        return _written(snapshot, [""] * FINAL_SAMPLES, final_draws(snapshot), SamplingOptions(temperature))
    return samples(snapshot, SamplingOptions(temperature), count, redraws)


def _written(
    snapshot: Snapshot, starts: list[str], draws: Floats, options: SamplingOptions, off: PartsOff = ALL_ON
) -> Samples:
    texts = continued(scratch_network(snapshot, off), snapshot.setup.corpus.tokenizer, starts, draws, options)
    return Samples(snapshot.step, [Sample(text, _mark(snapshot, text)) for text in texts])


def _mark(snapshot: Snapshot, text: str) -> Mark:
    corpus = as_list(snapshot.setup.corpus)
    index = corpus.first_index.get(text)
    n_read = min(corpus.n_train, snapshot.schedule.document(snapshot.step))
    is_trained = index is not None and index < n_read
    if corpus.task:
        right = Mark.RIGHT_TRAINED if is_trained else Mark.RIGHT
        return {True: right, False: Mark.WRONG, None: Mark.NEW}[corpus.task.is_right(text)]
    if index is None:
        return Mark.NEW
    return Mark.TRAINED if is_trained else Mark.IN_DATA
