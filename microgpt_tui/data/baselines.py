"""The loss per token of three models that need no training, evaluated on the same text as the GPT."""

from typing import NamedTuple

import numpy as np

from ..arrays import Documents, Floats, Ints, ranges


class Pairs(NamedTuple):
    """Each token that the GPT is scored on, with the one before it."""

    before: Ints
    after: Ints


def baselines(train: Documents, held_out: Documents, vocab_size: int, block_size: int) -> dict[str, float]:
    """Return the loss of each baseline, counted on `train` and evaluated on `held_out`.

    If nothing is held out, each trained token is scored with its own count left out.
    """
    counted = _pairs(train, block_size)
    scored = _pairs(held_out, block_size) if held_out.size else counted
    own_count = 0 if held_out.size else 1
    unigram = _unigram(counted, scored, vocab_size, own_count)
    bigram = _bigram(counted, scored, vocab_size, own_count, unigram)
    return {
        "guessing": float(np.log(vocab_size)),
        "letter counts": float(-np.log(unigram).mean()),
        "letter pairs": float(-np.log(bigram).mean()),
    }


def _pairs(documents: Documents, block_size: int) -> Pairs:
    first, counts = documents.scored_ranges(block_size)
    places = ranges(documents.starts + first, counts)
    return Pairs(documents.tokens[places], documents.tokens[places + 1])


def _unigram(counted: Pairs, scored: Pairs, vocab_size: int, own_count: int) -> Floats:
    """Return the probability of each scored token, with add-one smoothing."""
    counts = np.bincount(counted.after, minlength=vocab_size)
    probabilities: Floats = (counts - own_count + 1) / (len(counted.after) - own_count + vocab_size)
    return probabilities[scored.after]


def _bigram(counted: Pairs, scored: Pairs, vocab_size: int, own_count: int, unigram: Floats) -> Floats:
    """Return the probability of each scored token given the one before it, with Witten-Bell smoothing.

    The more different tokens have followed that one, the more the estimate falls back on `unigram`.
    """
    known_pairs, pair_counts = np.unique(counted.before * vocab_size + counted.after, return_counts=True)
    scored_pairs = scored.before * vocab_size + scored.after
    places = np.searchsorted(known_pairs, scored_pairs).clip(max=len(known_pairs) - 1)
    is_known = known_pairs[places] == scored_pairs
    pair_count = np.where(is_known, pair_counts[places], 0) - own_count

    before_count = np.bincount(counted.before, minlength=vocab_size)[scored.before] - own_count
    followers = np.bincount(known_pairs // vocab_size, minlength=vocab_size)[scored.before]
    followers -= is_known & (pair_count == 0)  # This pair's only occurrence is the one that is left out.
    followers = followers.clip(min=1)
    return np.asarray((pair_count + followers * unigram) / (before_count + followers))
