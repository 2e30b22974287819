"""When and how a model is tested on its held-out documents."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from ..data.corpus import Corpus
from .origin import Origin
from .schedule import Schedule

if TYPE_CHECKING:
    from ..model.network import Network

SHARE_OF_RUN, SHORT_RUN_SECONDS, FEWEST, MOST = 0.035, 0.25, 2, 100


def exam_steps(origin: Origin, schedule: Schedule) -> list[int]:
    """As many as cost a small share of the run, closer together early on."""
    held = origin.corpus.held
    if not held.size:
        return []
    cost, steps = origin.seconds_per_token * min(len(held.tokens), held.size * origin.shape.block_size), set()
    for segment, end in schedule.spans():
        length = segment.last_step - segment.first_step
        seconds = origin.seconds_per_step(segment.batch_size) * length
        count = min(MOST, max(FEWEST, int(max(SHARE_OF_RUN * seconds, SHORT_RUN_SECONDS - seconds / 4) / cost)))
        grid = (segment.first_step + math.ceil(length * (i / count) ** 2) for i in range(count + 1))
        steps |= {step for step in grid if step <= end}
    return sorted(steps)


def examine(network: Network, corpus: Corpus) -> tuple[float, float]:
    """The mean loss per token and, on a task, the share of answers that are exactly right when chosen greedily."""
    if not corpus.task:
        return float(network.losses(corpus.held).mean()), math.nan
    losses, guesses = network.examine(corpus.held, guess=True)
    length = len(corpus.held_texts[0]) + 1  # every case of a task is as long as the next
    if len(guesses) < corpus.held.size * length:  # the context is too short to hold an answer
        return float(losses.mean()), 0.0
    right = (guesses == corpus.held.tokens[1:]).reshape(-1, length)[:, corpus.held_texts[0].index("=") + 1 :]
    return float(losses.mean()), float(np.all(right, axis=1).mean())
