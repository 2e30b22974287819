"""Everything that follows from the model, the data and the settings, before any step is taken."""

from __future__ import annotations

import random
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Floats
from ..data.corpus import Corpus
from ..data.text import Text
from ..model.fingerprint import Fingerprint, fingerprint
from ..model.layout import WeightLayout
from ..model.model import Model
from ..model.optimizers import ADAM, Optimizer
from ..model.recording import Recording, record_model
from ..model.shape import Shape
from .settings import Settings

if TYPE_CHECKING:
    from ..model.network import Network

FINAL_SAMPLES = 20


@dataclass(frozen=True, eq=False)
class RunSetup:
    recording: Recording
    optimizer: Optimizer
    settings: Settings
    corpus: Corpus
    initial_weights: Floats
    final_draws: Floats  # the random numbers that the original would spend on its final samples

    @classmethod
    def build(cls, model: Model, settings: Settings, text: Text) -> RunSetup:
        recording = record_model(model, settings.shape(text.symbols))
        rng = random.Random(settings.seed)  # one generator for all three, as in the original
        corpus = Corpus(text, rng, settings.holdout, settings.block_size, settings.split)
        weights = recording.layout.initial(rng)
        draws = np.array([rng.random() for _ in range(FINAL_SAMPLES * settings.block_size)])
        return cls(recording, ADAM, settings, corpus, weights, draws)

    @property
    def model(self) -> Model:
        return self.recording.model

    @property
    def shape(self) -> Shape:
        return self.recording.shape

    @property
    def layout(self) -> WeightLayout:
        return self.recording.layout

    def is_like(self, other: RunSetup) -> bool:
        """Whether both have the same model, shape and data, so that a head or a word means the same in each."""
        return (self.model, self.shape, self.corpus.text.sha256) == (other.model, other.shape, other.corpus.text.sha256)

    def network(self) -> Network:
        from ..model.network import Network  # here, so that Numba loads after the first frame

        return Network(self.recording.tape)

    @cached_property
    def fingerprint(self) -> Fingerprint:
        return fingerprint(self.recording)

    @property
    def seconds_per_token(self) -> float:
        """A forward pass on a typical machine. It spaces out work, which must never depend on a real clock."""
        return 7e-11 * (self.layout.size + 4000)

    @property
    def tokens_per_document(self) -> float:
        train = self.corpus.train
        return min(len(train.tokens) / train.size, self.shape.block_size)

    def seconds_per_step(self, batch_size: int) -> float:
        """A step costs three forward passes for each token, and the update about eight."""
        return self.seconds_per_token * (3 * self.tokens_per_document * batch_size + 8)
