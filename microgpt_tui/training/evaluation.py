"""When and how a model is evaluated on its held-out documents."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Documents, Floats, Ints, ranges
from ..data.corpus import Corpus
from ..data.list_corpus import ListCorpus, as_list
from .history import Evaluation
from .schedule import Schedule
from .setup import RunSetup

if TYPE_CHECKING:
    from ..model.runtime.network import Network

FEWEST = 2
MOST = 100
SHARE_OF_RUN = 0.035
SHORT_RUN_SECONDS = 0.25  # nobody waits for this, so a short run may spend more than its share
SMOOTH_CURVE = 25  # with fewer, steady progress looks like a jump
SMOOTH_CURVE_SHARE = 1 / 3  # of the run: the most that a smooth curve is worth


def evaluation_steps(setup: RunSetup, schedule: Schedule, most: int = MOST) -> list[int]:
    """Choose the steps at which the held-out documents are evaluated."""
    return steps_to_score(setup.corpus.held_out, setup, schedule, most)


def steps_to_score(documents: Documents | None, setup: RunSetup, schedule: Schedule, most: int = MOST) -> list[int]:
    """Choose as many steps to score some documents at as cost a small share of the run, closer together early on."""
    if documents is None or not documents.size:
        return []
    steps = set()
    for segment, end in schedule.spans():
        length = segment.last_step - segment.first_step
        count = min(most, _affordable(documents, setup, setup.seconds_per_step(segment.batch_size) * length))
        grid = (segment.first_step + math.ceil(length * (i / count) ** 2) for i in range(count + 1))
        steps |= {step for step in grid if step <= end}
    return sorted(steps)


def _affordable(held_out: Documents, setup: RunSetup, run_seconds: float) -> int:
    seconds_each = setup.seconds_per_token * min(
        int(held_out.lengths.sum()) + 1, held_out.size * setup.shape.block_size
    )
    budget = max(SHARE_OF_RUN * run_seconds, SHORT_RUN_SECONDS - run_seconds / 4)
    fewest = SMOOTH_CURVE if SMOOTH_CURVE * seconds_each <= SMOOTH_CURVE_SHARE * run_seconds else FEWEST
    return max(fewest, int(budget / seconds_each))


def evaluate(network: Network, corpus: Corpus, step: int, is_last: bool) -> Evaluation:
    losses, guesses = network.evaluate(corpus.held_out, guess=corpus.task is not None)
    loss = float(_scored(losses, corpus.held_out, corpus.block_size).mean())
    if corpus.task:
        return _with_accuracies(Evaluation(step, loss, part_loss=loss), network, as_list(corpus), guesses)
    error = _standard_error(losses, corpus.held_out.lengths.clip(max=corpus.block_size))
    if is_last and corpus.final_held_out is not corpus.held_out:
        all_losses, _ = network.evaluate(corpus.final_held_out, guess=False)
        return Evaluation(step, float(all_losses.mean()), error=error, part_loss=loss)
    return Evaluation(step, loss, error=error, part_loss=loss)


def _scored(losses: Floats, documents: Documents, block_size: int) -> Floats:
    """Keep those of the documents' token losses that count, which may be only the answers'."""
    first, counts = documents.scored_ranges(block_size)
    lengths = first + counts
    return losses[ranges(lengths.cumsum() - counts, counts)]


def mean_loss(network: Network, documents: Documents) -> float:
    losses, _ = network.evaluate(documents, guess=False)
    return float(_scored(losses, documents, network.recording.shape.block_size).mean())


def _with_accuracies(evaluation: Evaluation, network: Network, corpus: ListCorpus, guesses: Ints) -> Evaluation:
    are_right = corpus.held_out_cases.are_right(guesses)
    _, trained_guesses = network.evaluate(corpus.trained_cases.documents, guess=True)
    return evaluation._replace(
        accuracy=float(are_right.mean()),
        trained_accuracy=float(corpus.trained_cases.are_right(trained_guesses).mean()),
        error=float(are_right.std()) / math.sqrt(len(are_right)),
    )


def _standard_error(losses: Floats, lengths: Ints) -> float:
    """Return the standard error of the mean loss per token. Documents are the unit, since their tokens go together."""
    with np.errstate(all="ignore"):  # a diverged run's losses may be anything
        surplus = np.add.reduceat(losses - losses.mean(), lengths.cumsum() - lengths)
        return float(np.sqrt(np.sum(surplus**2)) / len(losses))
