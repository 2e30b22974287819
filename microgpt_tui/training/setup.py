"""Everything that follows from the data and the settings, before any step is taken."""

from __future__ import annotations

import random
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Floats
from ..data.corpus import Corpus
from ..data.text import Text
from ..engine.tape import Tape
from ..model import weights
from ..model.fingerprint import Fingerprint, fingerprint
from ..model.model import Model
from ..model.recording import tape_for
from ..model.shape import Shape
from .settings import Settings

if TYPE_CHECKING:
    from ..model.network import Network

FINAL_SAMPLES = 20


@dataclass(frozen=True, eq=False)
class RunSetup:
    model: Model
    settings: Settings
    corpus: Corpus
    shape: Shape
    tape: Tape
    weights: Floats
    draws: Floats  # the random numbers that the original would spend on its final samples

    @classmethod
    def build(cls, model: Model, settings: Settings, text: Text) -> RunSetup:
        rng = random.Random(settings.seed)
        shape = settings.shape(text.symbols)  # one generator, as in the original
        corpus = Corpus(text, rng, settings.holdout, settings.block_size, settings.split)
        first = weights.initial(shape, rng)
        draws = np.array([rng.random() for _ in range(FINAL_SAMPLES * shape.block_size)])
        return cls(model, settings, corpus, shape, tape_for(model, shape), first, draws)

    def network(self) -> Network:
        from ..model.network import Network  # here, so that Numba loads after the first frame

        return Network(self.tape)

    @cached_property
    def fingerprint(self) -> Fingerprint:
        return fingerprint(self.model, self.shape)

    @property
    def seconds_per_token(self) -> float:
        """A forward pass on a typical machine. It spaces out work, which must never depend on a real clock."""
        return 7e-11 * (len(self.weights) + 4000)

    def seconds_per_step(self, batch_size: int) -> float:
        train = self.corpus.train
        length = min(len(train.tokens) / train.size, self.shape.block_size)
        return self.seconds_per_token * (3 * length * batch_size + 8)
