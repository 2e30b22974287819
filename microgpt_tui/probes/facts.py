"""The figures that a tour's captions can quote."""

import math
from collections.abc import Callable
from typing import NamedTuple

from ..model.recording.labels import PartsOff
from ..training.history import Evaluation
from ..training.snapshot import Snapshot
from .forward import held_out
from .samples import Mark, shown_samples

UNKNOWN = "–"


class Conditions(NamedTuple):
    temperature: float
    redraws: int
    off: PartsOff
    playing: bool  # While the run plays, its latest evaluation will do.


Fact = Callable[[Snapshot, Conditions], str]


def percent(share: float) -> str:
    """Format a share as a percentage that is rounded down, so that 100% means all."""
    return UNKNOWN if math.isnan(share) else f"{math.floor(share * 100 + 1e-9)}%"


def _evaluation(snapshot: Snapshot, conditions: Conditions) -> Evaluation | None:
    if not snapshot.setup.corpus.held_out.size:
        return None
    if conditions.playing and not conditions.off:
        return snapshot.history.evaluation_at(snapshot.step)
    return held_out(snapshot, conditions.off)


def _held_out_loss(snapshot: Snapshot, conditions: Conditions) -> str:
    evaluation = _evaluation(snapshot, conditions)
    return f"{evaluation.loss:.2f}" if evaluation else UNKNOWN


def _accuracy(snapshot: Snapshot, conditions: Conditions) -> str:
    evaluation = _evaluation(snapshot, conditions)
    return percent(evaluation.accuracy) if evaluation else UNKNOWN


def _trained_accuracy(snapshot: Snapshot, conditions: Conditions) -> str:
    evaluation = _evaluation(snapshot, conditions)
    return percent(evaluation.trained_accuracy) if evaluation else UNKNOWN


def _training_loss(snapshot: Snapshot, _: Conditions) -> str:
    return f"{snapshot.history.smoothed_at(snapshot.step):.2f}" if snapshot.step else UNKNOWN


def _parent_loss(snapshot: Snapshot, _: Conditions) -> str:
    measured = snapshot.history.until(snapshot.step).parent_losses
    return f"{measured[-1].loss:.2f}" if measured else UNKNOWN


def _count_of(mark: Mark) -> Fact:
    def count(snapshot: Snapshot, conditions: Conditions) -> str:
        if snapshot.setup.corpus.is_prose:
            return UNKNOWN
        samples = shown_samples(snapshot, conditions.temperature, redraws=conditions.redraws)
        return str(sum(sample.mark is mark for sample in samples.items))

    return count


def _baseline(name: str) -> Fact:
    return lambda snapshot, _: f"{snapshot.setup.corpus.baselines[name]:.2f}"


FACTS: dict[str, Fact] = {
    "step": lambda snapshot, _: f"{snapshot.step:,}",
    "documents": lambda snapshot, _: f"{snapshot.setup.corpus.sizes.whole:,}",
    "trained": lambda snapshot, _: f"{snapshot.setup.corpus.sizes.trained:,}",
    "held": lambda snapshot, _: f"{snapshot.setup.corpus.sizes.held_out:,}",
    "tokens": lambda snapshot, _: f"{snapshot.setup.shape.vocab_size:,}",
    "parameters": lambda snapshot, _: f"{snapshot.setup.layout.size:,}",
    "guessing": _baseline("guessing"),
    "letter_counts": _baseline("letter counts"),
    "letter_pairs": _baseline("letter pairs"),
    "loss": _training_loss,
    "held_out": _held_out_loss,
    "parent_loss": _parent_loss,
    "accuracy": _accuracy,
    "accuracy_before": lambda snapshot, conditions: _accuracy(snapshot, conditions._replace(off=frozenset())),
    "trained_accuracy": _trained_accuracy,
    "spread": lambda snapshot, _: f"{snapshot.state.weights.std():.2f}",
    "first_spread": lambda snapshot, _: f"{snapshot.setup.initial_weights.std():.2f}",
    "temperature": lambda _, conditions: f"{conditions.temperature:g}",
    "copies": _count_of(Mark.TRAINED),
    "new": _count_of(Mark.NEW),
}


def facts(snapshot: Snapshot, names: tuple[str, ...], conditions: Conditions) -> dict[str, str]:
    return {name: FACTS[name](snapshot, conditions) for name in names}
