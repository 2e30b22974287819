"""Which lines are held out, and in which order the others are trained on."""

import functools
import random
from typing import NamedTuple

from .tasks import built_in_task, has_table, mirrored
from .text import Text


class Split(NamedTuple):
    trained: list[str]
    held: list[str]


def split_lines(text: Text, holdout: int, seed: int, split_seed: int) -> tuple[Split, random.Random]:
    """Split the lines, and return the generator of `seed` too, which goes on to draw the weights as in the original."""
    split, state = _split(text, holdout, split_seed)
    rng = random.Random(seed)
    if seed == split_seed or text.is_ordered:
        rng.setstate(state)
        return split, rng
    trained = split.trained.copy()
    rng.shuffle(trained)
    return Split(trained, split.held), rng


@functools.lru_cache(maxsize=1)
def _split(text: Text, holdout: int, seed: int) -> tuple[Split, tuple[object, ...]]:
    """Shuffle and split the lines. The result is cached, because the runs of an experiment share it."""
    rng = random.Random(seed)
    shuffled = text.documents.copy()
    if not text.is_ordered:
        rng.shuffle(shuffled)
    if has_table(built_in_task(text)):
        return _in_mirrored_pairs(shuffled, holdout), rng.getstate()
    n_train = len(shuffled) - holdout
    return Split(shuffled[:n_train], shuffled[n_train:]), rng.getstate()


def _in_mirrored_pairs(lines: list[str], holdout: int) -> Split:
    """Hold out a+b and b+a together.

    Otherwise half of the held-out sums would be trained ones the other way round, which are learned early.
    """
    held: set[str] = set()
    for line in reversed(lines):
        pair = {line, mirrored(line)}
        if len(held | pair) <= holdout:
            held |= pair
    return Split([line for line in lines if line not in held], [line for line in lines if line in held])
