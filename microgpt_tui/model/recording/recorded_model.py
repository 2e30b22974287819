"""A model that is recorded in a way of its own, and so brings its tape along."""

from dataclasses import dataclass, field
from typing import Any

from ..model import Model
from .source_to_tape import RecordedSource


@dataclass(frozen=True, kw_only=True)
class RecordedModel(Model):
    recorded: RecordedSource = field(repr=False)

    def traced_lines(self, n_positions: int) -> Any:
        """Return what `trace_lines` does for a model's file, or raise `Mistake`."""
        raise NotImplementedError
