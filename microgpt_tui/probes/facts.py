"""The figures that a tour's captions can quote."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..model.sampling_options import HeadsOff
from ..training.snapshot import Snapshot
from .reading import evaluation_at_step, held_out
from .samples import Mark, shown_samples


class Given(NamedTuple):
    snapshot: Snapshot
    temperature: float
    redraws: int
    off: HeadsOff
    playing: bool  # then the latest test will do


def percent(share: float) -> str:
    """Rounded down, so that 100% means all."""
    return "–" if math.isnan(share) else f"{math.floor(share * 100 + 1e-9)}%"


def _evaluation(given: Given) -> tuple[float, float]:
    if not given.snapshot.setup.corpus.held_out.size:
        return math.nan, math.nan
    if given.off:
        return held_out(given.snapshot, given.off)
    evaluation = (
        given.snapshot.history.evaluation_at(given.snapshot.step)
        if given.playing
        else evaluation_at_step(given.snapshot)
    )
    return (evaluation.loss, evaluation.accuracy) if evaluation else (math.nan, math.nan)


def _marked(given: Given, *marks: Mark) -> str:
    samples = shown_samples(given.snapshot, given.temperature, redraws=given.redraws).items
    return str(sum(sample.mark in marks for sample in samples))


def _baseline(name: str) -> Callable[[Given], str]:
    return lambda given: f"{given.snapshot.setup.corpus.baselines[name]:.2f}"


FACTS: dict[str, Callable[[Given], str]] = {
    "step": lambda given: f"{given.snapshot.step:,}",
    "documents": lambda given: f"{len(given.snapshot.setup.corpus.texts):,}",
    "trained": lambda given: f"{given.snapshot.setup.corpus.n_train:,}",
    "held": lambda given: f"{given.snapshot.setup.corpus.held_out.size:,}",
    "tokens": lambda given: f"{given.snapshot.setup.shape.vocab_size:,}",
    "parameters": lambda given: f"{len(given.snapshot.setup.weights):,}",
    "guessing": _baseline("guessing"),
    "letter_counts": _baseline("letter counts"),
    "letter_pairs": _baseline("letter pairs"),
    "loss": lambda given: f"{given.snapshot.history.smoothed_at(step):.2f}" if (step := given.snapshot.step) else "–",
    "held_out": lambda given: f"{_evaluation(given)[0]:.2f}".replace("nan", "–"),
    "accuracy": lambda given: percent(_evaluation(given)[1]),
    "spread": lambda given: f"{given.snapshot.state.weights.std():.2f}",
    "first_spread": lambda given: f"{given.snapshot.setup.weights.std():.2f}",
    "temperature": lambda given: f"{given.temperature:g}",
    "copies": lambda given: _marked(given, Mark.TRAINED),
    "new": lambda given: _marked(given, Mark.NEW),
}


def facts(
    snapshot: Snapshot, names: Iterable[str], temperature: float, redraws: int, off: HeadsOff, playing: bool
) -> dict[str, str]:
    return {name: FACTS[name](Given(snapshot, temperature, redraws, off, playing)) for name in names}
