"""What a fine-tuned run keeps of the run whose weights it starts from."""

from __future__ import annotations

import functools
import hashlib
import json
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Documents, Floats
from ..data.overlap import NO_OVERLAP, Overlap
from ..settings.settings import Settings


class Ancestor(NamedTuple):
    """A run that led to the parent's weights, with all that it takes to find its data and to split that again."""

    settings: Settings
    symbols: str
    data_sha256: str
    overlap: Overlap  # the parts of its data that its own ancestors trained on


@dataclass(frozen=True, eq=False)
class Parent:
    matrices: dict[str, Floats]  # its weights, by name
    lineage: tuple[Ancestor, ...]  # the parent itself, then its parent, and so on
    overlap: Overlap = NO_OVERLAP  # the parts of the new run's data that any of those trained on
    unchecked: tuple[int, ...] = ()  # the places in `lineage` of those whose data was not at hand to compare with
    # The loss on the parent's data is measured on these, in the new run's tokens. They are data, and never saved.
    documents: Documents | None = None

    @property
    def settings(self) -> Settings:
        return self.lineage[0].settings

    @property
    def symbols(self) -> str:
        return self.lineage[0].symbols

    @functools.cached_property
    def sha256(self) -> str:
        """Hash the weights and the letters that their rows stand for, and nothing of where they came from."""
        names = sorted(self.matrices)
        sizes = {name: self.matrices[name].shape for name in names}
        digest = hashlib.sha256(json.dumps([self.symbols, sizes]).encode())
        for name in names:
            digest.update(self.matrices[name].astype(np.float64).tobytes())
        return digest.hexdigest()
