"""When and how a model is tested on its held-out documents."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from ..data.corpus import Corpus
from .schedule import Schedule
from .setup import RunSetup

if TYPE_CHECKING:
    from ..model.network import Network

FEWEST = 2
MOST = 100
SHARE_OF_RUN = 0.035
SHORT_RUN_SECONDS = 0.25  # nobody waits for this, so a short run may spend more than its share
SMOOTH_CURVE = 25  # with fewer, steady progress looks like a jump
SMOOTH_CURVE_SHARE = 1 / 3  # of the run: the most that a smooth curve is worth


def evaluation_steps(setup: RunSetup, schedule: Schedule) -> list[int]:
    """As many as cost a small share of the run, closer together early on."""
    if not setup.corpus.held_out.size:
        return []
    steps = set()
    for segment, end in schedule.spans():
        length = segment.last_step - segment.first_step
        count = _affordable(setup, setup.seconds_per_step(segment.batch_size) * length)
        grid = (segment.first_step + math.ceil(length * (i / count) ** 2) for i in range(count + 1))
        steps |= {step for step in grid if step <= end}
    return sorted(steps)


def _affordable(setup: RunSetup, run_seconds: float) -> int:
    held = setup.corpus.held_out
    seconds_each = setup.seconds_per_token * min(len(held.tokens), held.size * setup.shape.block_size)
    budget = max(SHARE_OF_RUN * run_seconds, SHORT_RUN_SECONDS - run_seconds / 4)
    fewest = SMOOTH_CURVE if SMOOTH_CURVE * seconds_each <= SMOOTH_CURVE_SHARE * run_seconds else FEWEST
    return min(MOST, max(fewest, int(budget / seconds_each)))


def evaluate(network: Network, corpus: Corpus, in_halves: bool = False) -> tuple[float, float]:
    """The mean loss per token and, on a task, the share of answers that are exactly right when chosen greedily."""
    read = network.evaluate_in_halves if in_halves else network.evaluate
    losses, guesses = read(corpus.held_out, guess=bool(corpus.task))
    if not corpus.task:
        return float(losses.mean()), math.nan
    length = len(corpus.held_out_texts[0]) + 1  # every case of a task is as long as the next
    if len(guesses) < corpus.held_out.size * length:  # the context is too short to hold an answer
        return float(losses.mean()), 0.0
    right = (guesses == corpus.held_out.tokens[1:]).reshape(-1, length)[:, corpus.held_out_texts[0].index("=") + 1 :]
    return float(losses.mean()), float(np.all(right, axis=1).mean())
