"""When and how a model is tested on its held-out documents."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from ..data.corpus import Corpus
from ..data.list_corpus import as_list
from .history import Evaluation
from .schedule import Schedule
from .setup import RunSetup

if TYPE_CHECKING:
    from ..model.network import Network

IN_HALVES_FROM = 20_000_000  # weights times held-out tokens
FEWEST = 2
MOST = 100
SHARE_OF_RUN = 0.035
SHORT_RUN_SECONDS = 0.25  # nobody waits for this, so a short run may spend more than its share
SMOOTH_CURVE = 25  # with fewer, steady progress looks like a jump
SMOOTH_CURVE_SHARE = 1 / 3  # of the run: the most that a smooth curve is worth


def evaluation_steps(setup: RunSetup, schedule: Schedule, most: int = MOST) -> list[int]:
    """As many as cost a small share of the run, closer together early on."""
    if not setup.corpus.held_out.size:
        return []
    steps = set()
    for segment, end in schedule.spans():
        length = segment.last_step - segment.first_step
        count = min(most, _affordable(setup, setup.seconds_per_step(segment.batch_size) * length))
        grid = (segment.first_step + math.ceil(length * (i / count) ** 2) for i in range(count + 1))
        steps |= {step for step in grid if step <= end}
    return sorted(steps)


def _affordable(setup: RunSetup, run_seconds: float) -> int:
    held_out = setup.corpus.held_out
    seconds_each = setup.seconds_per_token * min(
        int(held_out.lengths.sum()) + 1, held_out.size * setup.shape.block_size
    )
    budget = max(SHARE_OF_RUN * run_seconds, SHORT_RUN_SECONDS - run_seconds / 4)
    fewest = SMOOTH_CURVE if SMOOTH_CURVE * seconds_each <= SMOOTH_CURVE_SHARE * run_seconds else FEWEST
    return max(fewest, int(budget / seconds_each))


def evaluate(network: Network, corpus: Corpus, step: int, is_last: bool) -> Evaluation:
    held_out = corpus.final_held_out if is_last else corpus.held_out
    in_halves = len(network.weights) * held_out.lengths.sum() >= IN_HALVES_FROM
    run_forward = network.evaluate_in_halves if in_halves else network.evaluate
    losses, guesses = run_forward(held_out, guess=corpus.task is not None)
    if not corpus.task:
        return Evaluation(step, float(losses.mean()))
    corpus = as_list(corpus)
    _, trained_guesses = run_forward(corpus.trained_cases.documents, guess=True)
    return Evaluation(
        step=step,
        loss=float(losses.mean()),
        accuracy=float(corpus.held_out_cases.are_right(guesses).mean()),
        trained_accuracy=float(corpus.trained_cases.are_right(trained_guesses).mean()),
    )
