"""Judge what any model does, whether it is a script's or a file's."""

import math
import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from .findings import Finding, Severity

WEIGHT_STD = 0.3  # of the weights that experiments use, since a matrix of zeros would hide what lies behind it
SAME = 1e-9
FAR_FROM_GUESSING = 1.25
VERY_FAR_FROM_GUESSING = 2.0
LEARNED = 0.5  # of the first loss
HARDLY_MOVED = 0.99

# What the checks are called.
ATTENTION = "attention adds up to 1"
ORDER = "order matters"
FIRST_LOSS = "the first loss"
BY_HEART = "one document is learned by heart"
REACHED = "the loss reaches every matrix"
NO_PEEKING = "no look at the answer"


class Place(NamedTuple):
    subject: str
    line: int | None


def order(last_logits: Callable[[list[int]], Sequence[float]], vocab_size: int, place: Place) -> list[Finding]:
    """Find a model that cannot tell "abc" from "bac". `last_logits` runs it on four tokens."""
    rng = random.Random(0)
    sees_earlier = False
    for _ in range(3):
        a, b = rng.sample(range(vocab_size), 2)
        first, last = rng.choices(range(vocab_size), k=2)
        logits = last_logits([first, a, b, last])
        if not np.allclose(logits, last_logits([first, b, a, last]), rtol=SAME, atol=SAME):
            return []
        sees_earlier |= not np.allclose(logits, last_logits([first, a, a, last]), rtol=SAME, atol=SAME)
    if not sees_earlier:
        text = "it looks at no earlier token: changing one changes no logit. That is right for a bigram model"
        return [Finding(Severity.REMARK, *place, text)]
    text = "it is blind to order: swapping two earlier tokens changes no logit; give it positions, or rotate q and k"
    return [Finding(Severity.ERROR, *place, text)]


def adds_up(total: float) -> bool:
    return math.isclose(total, 1, abs_tol=1e-4)


def attention_sum(total: float, n_shares: int, place: Place, is_meant_to: bool) -> list[Finding]:
    if adds_up(total):
        return []
    text = f"attention over {n_shares} tokens adds up to {total:.3f}, and not to 1"
    return [Finding(Severity.ERROR if is_meant_to else Severity.REMARK, *place, text)]


def first_loss(loss: float, vocab_size: int, place: Place) -> list[Finding]:
    guessing = math.log(vocab_size)
    if guessing / FAR_FROM_GUESSING <= loss <= guessing * FAR_FROM_GUESSING:
        return []
    is_very_far = not guessing / VERY_FAR_FROM_GUESSING <= loss <= guessing * VERY_FAR_FROM_GUESSING
    advice = "an untrained model cannot know that much" if loss < guessing else "are the first weights too large?"
    text = f"the first loss is {loss:.2f}, but guessing among {vocab_size} tokens gives {guessing:.2f}; {advice}"
    return [Finding(Severity.ERROR if is_very_far else Severity.REMARK, *place, text)]


def has_learned(losses: Sequence[float]) -> bool:
    return len(losses) > 1 and losses[-1] < LEARNED * losses[0]


def by_heart(losses: Sequence[float], place: Place) -> list[Finding]:
    """Judge the losses of steps that all train on one document. A slow fall may be only a low rate."""
    if has_learned(losses):
        return []
    course = f"in {len(losses) - 1} steps on one document, its loss went from {losses[0]:.2f} to {losses[-1]:.2f}"
    if losses[-1] < HARDLY_MOVED * losses[0]:
        return [Finding(Severity.REMARK, *place, f"it learns slowly: {course}")]
    return [Finding(Severity.ERROR, *place, f"it does not learn: {course}")]
