"""What does the model write?"""

from __future__ import annotations

import enum
from typing import NamedTuple

import numpy as np

from .. import glyphs
from ..arrays import Floats
from ..data.corpus import Corpus
from ..model.sampling_options import HeadsOff, SamplingOptions
from ..training.settings import MAX_CONTEXT
from ..training.setup import FINAL_SAMPLES, RunSetup
from ..training.snapshot import Snapshot
from .scratch import scratch_network

STREAM = 310  # any would do; with this one the default run writes nothing embarrassing on stage


class Mark(enum.Enum):
    TRAINED = "trained on"
    IN_DATA = "in the data"
    NEW = "new"
    RIGHT = "right"
    WRONG = "wrong"


SIGNS = {Mark.TRAINED: "●", Mark.IN_DATA: "○", Mark.NEW: "+", Mark.RIGHT: "✓", Mark.WRONG: "✗"}


def marks_of(corpus: Corpus) -> list[Mark]:
    return [Mark.RIGHT, Mark.WRONG] if corpus.task else [Mark.TRAINED, Mark.IN_DATA, Mark.NEW]


class Sample(NamedTuple):
    text: str
    mark: Mark

    @property
    def label(self) -> str:
        return glyphs.visible(self.text) or "(empty)"


class Samples(NamedTuple):
    step: int
    items: list[Sample]


def generator(seed: int, redraws: int = 0) -> np.random.Generator:
    """Apart from the run's own generator, so that looking never changes the run."""
    return np.random.default_rng([STREAM, abs(seed), redraws])


def slot_draws(setup: RunSetup, count: int, redraws: int) -> Floats:
    """[slot, position]. A slot's draws are its own, however many slots there are, and in every run alike."""
    block = setup.shape.block_size
    return generator(0, redraws).random((count, max(block, MAX_CONTEXT)))[:, :block].copy()


def final_draws(snapshot: Snapshot) -> Floats:
    """The original's: one stream, in which each sample starts where the one before it ended."""
    setup = snapshot.setup
    network = scratch_network(snapshot)
    rows = []
    used = 0
    for _ in range(FINAL_SAMPLES):
        rows.append(setup.draws[used : used + setup.shape.block_size])
        tokens = network.sample(rows[-1][None], SamplingOptions(setup.settings.temperature))
        used += min(setup.shape.block_size, len(setup.corpus.tokenizer.decode(tokens)[0]) + 1)
    return np.stack(rows)


def samples(
    snapshot: Snapshot,
    sampling_options: SamplingOptions,
    count: int,
    redraws: int = 0,
    prefix: str = "",
    off: HeadsOff = frozenset(),
) -> Samples:
    return _written(snapshot, slot_draws(snapshot.setup, count, redraws), sampling_options, prefix, off)


def at_temperatures(
    snapshot: Snapshot,
    temperatures: list[float],
    sampling_options: SamplingOptions,
    count: int,
    redraws: int,
    prefix: str,
    off: HeadsOff,
) -> dict[float, Samples]:
    return {
        t: samples(snapshot, sampling_options._replace(temperature=t), count, redraws, prefix, off)
        for t in temperatures
    }


def shown_samples(
    snapshot: Snapshot, temperature: float, count: int = FINAL_SAMPLES, redraws: int = 0, comparing: bool = False
) -> Samples:
    """As `samples`, except that a finished run shows the original's final twenty, which differ from run to run."""
    if snapshot.done and not redraws and not comparing:
        return _written(snapshot, final_draws(snapshot), SamplingOptions(temperature))
    return samples(snapshot, SamplingOptions(temperature), count, redraws)


def _written(
    snapshot: Snapshot, draws: Floats, sampling_options: SamplingOptions, prefix: str = "", off: HeadsOff = frozenset()
) -> Samples:
    tokenizer = snapshot.setup.corpus.tokenizer
    texts = tokenizer.decode(scratch_network(snapshot, off).sample(draws, sampling_options, tokenizer.encode(prefix)))
    return Samples(snapshot.step, [Sample(text, _mark(snapshot, text)) for text in texts])


def _mark(snapshot: Snapshot, text: str) -> Mark:
    corpus = snapshot.setup.corpus
    if corpus.task:
        return Mark.RIGHT if corpus.task.is_right(text) else Mark.WRONG
    if (place := corpus.first_index.get(text)) is None:
        return Mark.NEW
    return Mark.TRAINED if place < min(corpus.n_train, snapshot.schedule.document(snapshot.step)) else Mark.IN_DATA
