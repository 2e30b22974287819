"""Everything that follows from the model, the data and the settings, before any step is taken."""

from __future__ import annotations

import copy
import functools
import random
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from ..api import Shape
from ..arrays import DTYPES, Documents, Flags, Floats
from ..data.corpus import Corpus
from ..data.list_corpus import ListCorpus
from ..data.overlap import NO_OVERLAP, Overlap
from ..data.prose_corpus import ProseCorpus
from ..data.split import split_lines
from ..data.tasks import task_of
from ..data.text import Text
from ..model.model import Model
from ..model.optimizers import OWN
from ..model.recording.layout import WeightLayout
from ..model.recording.recording import Recording
from ..model.recording.training_rules import Optimizer, built_in_optimizer
from ..model.runtime.fingerprint import Fingerprint, fingerprint
from ..model.runtime.threads import usable_cores
from ..scripts.script import Script
from ..scripts.script_model import ScriptModel
from ..settings.settings import DataSettings, Settings
from . import overrides
from .fine_tuning import FineTuning
from .parent import Parent
from .schedule import Schedule

if TYPE_CHECKING:
    from ..model.runtime.network import Network

FINAL_SAMPLES = 20
SINGLE_SPEED = 3  # of float32, which mostly comes with batches and so with several cores
MAX_SHARDS = 64
FIRST_SHARDS = 4  # nearly any machine has cores for these, so they may be small
FIRST_SHARD_TOKENS = 48
SHARD_TOKENS = 128
SHARD_WORK = 100_000  # weights times tokens: enough to be worth handing over
MAX_SHARDED_WEIGHTS = 100_000_000


@dataclass(frozen=True, eq=False)
class RunSetup:
    recording: Recording
    optimizer: Optimizer
    settings: Settings
    corpus: Corpus
    initial_weights: Floats
    final_draws: Floats  # the random numbers that the original would spend on its final samples
    parent: Parent | None = None  # the run whose weights this one starts from
    frozen: Flags | None = None  # for each weight, whether it holds still

    @classmethod
    def build(cls, recording: Recording, settings: Settings, text: Text, parent: Parent | None = None) -> RunSetup:
        overrides.check_settings(recording, settings)
        corpus, after_shuffle = corpus_of(text, settings, parent.overlap if parent else NO_OVERLAP)
        optimizer = recording.recorded.optimizer or built_in_optimizer(settings.optimizer)
        if isinstance(recording.model, ScriptModel):
            return cls._of_script(recording, optimizer, settings, corpus, recording.model.script)
        rng = copy.copy(after_shuffle)  # one generator for the shuffle, the weights and the draws, as in the original
        weights = recording.layout.initial(rng, settings.init_std).astype(DTYPES[settings.precision])
        draws = _final_draws(rng, settings)
        frozen = None
        if parent or settings.freeze:
            tuning = FineTuning(recording.model, settings, text.symbols, parent)
            tuning.inherit(recording.layout, weights)
            tuning.check_letters_kept(recording, weights)
            frozen = tuning.frozen(recording.layout)
        return cls(recording, optimizer, settings, corpus, weights, draws, parent, frozen)

    @classmethod
    def _of_script(
        cls, recording: Recording, optimizer: Optimizer, settings: Settings, corpus: Corpus, script: Script
    ) -> RunSetup:
        """Start from a script's own first weights, and draw the samples as it would."""
        rng = random.Random(settings.seed)
        if script.random_state:
            rng.setstate(script.random_state)
        draws = _final_draws(rng, settings)
        weights = script.first_weights.astype(DTYPES[settings.precision])
        sizes = recording.layout.sizes
        frozen = np.repeat(
            [name in script.frozen for name in sizes], [rows * columns for rows, columns in sizes.values()]
        )
        return cls(recording, optimizer, settings, corpus, weights, draws, frozen=frozen if script.frozen else None)

    @property
    def n_trainable(self) -> int:
        return self.layout.size - (0 if self.frozen is None else int(np.count_nonzero(self.frozen)))

    @property
    def overlap(self) -> Overlap:
        return self.parent.overlap if self.parent else NO_OVERLAP

    @property
    def parent_documents(self) -> Documents | None:
        """Return the documents on which the loss on the parent's data is measured, if it is."""
        return self.parent.documents if self.parent else None

    @property
    def model(self) -> Model:
        return self.recording.model

    @property
    def shape(self) -> Shape:
        return self.recording.shape

    @property
    def layout(self) -> WeightLayout:
        return self.recording.layout

    def with_own_curve(self, schedule: Schedule) -> Schedule:
        """Give a schedule the curve that this run's rate follows, which its model may define."""
        rate_at = self.recording.recorded.rate_at
        return replace(schedule, curve=OWN if rate_at else self.settings.schedule, rate_at=rate_at)

    def is_like(self, other: RunSetup) -> bool:
        """Tell whether both have the same shape and data, so that a word means the same in each."""
        ours, theirs = self.corpus.text, other.corpus.text
        return (self.shape, ours.sha256, ours.symbols) == (other.shape, theirs.sha256, theirs.symbols)

    def network(self, n_threads: int | None = None) -> Network:
        from ..model.runtime.network import Network  # here, so that Numba loads after the first frame

        return Network(self.recording, self.settings.precision, n_threads or usable_cores(), self.settings.seed)

    def n_shards(self, batch_size: int) -> int:
        """Count the cores that can share a batch. It follows from the settings alone, so that the numbers do too.

        A shard has a gradient of its own, so it needs enough tokens to pay for that.
        """
        tokens = batch_size * self.corpus.tokens_per_document
        by_tokens = max(2, min(FIRST_SHARDS, tokens / FIRST_SHARD_TOKENS), tokens / SHARD_TOKENS)
        by_work = tokens * self.layout.size / SHARD_WORK
        by_memory = MAX_SHARDED_WEIGHTS / self.layout.size
        even = range(2, int(min(batch_size, MAX_SHARDS, by_tokens, by_work, by_memory)) + 1, 2)
        return max([count for count in even if batch_size % count == 0] or even or [1])

    @functools.cached_property
    def fingerprint(self) -> Fingerprint:
        return fingerprint(self.recording)

    @property
    def seconds_per_token(self) -> float:
        """Estimate a forward pass on a typical machine. This spaces out work, which must never depend on a clock."""
        by_weights = 7e-11 * (self.layout.size + 4000)
        by_nodes = 2e-10 * (len(self.recording.tape.blank) - self.layout.size) / self.shape.block_size
        speed = SINGLE_SPEED if self.settings.precision == 32 else 1
        return max(by_weights, by_nodes) / speed  # the second for a model that does much with few weights

    def seconds_per_step(self, batch_size: int) -> float:
        """Estimate a step, as three forward passes for each token and about eight for the update."""
        return self.seconds_per_token * (3 * self.corpus.tokens_per_document * batch_size + 8)


def _final_draws(rng: random.Random, settings: Settings) -> Floats:
    return np.array([rng.random() for _ in range(FINAL_SAMPLES * settings.block_size)])


def corpus_of(text: Text, settings: Settings, overlap: Overlap) -> tuple[Corpus, random.Random]:
    """Return a run's corpus, and its generator as the shuffle has left it."""
    return _corpus(
        text,
        settings.data_settings,
        settings.block_size,
        settings.seed,
        settings.is_legacy,
        settings.answer_only,
        overlap,
    )


@functools.lru_cache(maxsize=1)
def _corpus(
    text: Text, settings: DataSettings, block_size: int, seed: int, is_legacy: bool, answer_only: bool, overlap: Overlap
) -> tuple[Corpus, random.Random]:
    """Build the corpus. The latest is kept, because an edited model trains on the same again."""
    if text.is_prose:
        return ProseCorpus(text, settings.holdout, block_size, seed, is_legacy, overlap), random.Random(seed)
    lines, rng = split_lines(text, settings.holdout, seed, settings.split_seed)
    task = task_of(text, settings.answer_after)
    return ListCorpus(text, lines, block_size, settings.split, task, answer_only, overlap), rng
