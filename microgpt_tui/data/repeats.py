"""Find the long passages of held-out prose that are also trained on, word for word or lightly edited.

The trained text is cut into blocks, and those are looked for at every place in the held-out text. So a passage is
found wherever it starts.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ..arrays import Documents, Ints
from .blocks import BLOCK, FACTORS, HashIndex, block_hashes, window_hashes

LONG = 128  # This many matching characters make a passage. Stock phrases are shorter.
MIN_LONG = 3 * BLOCK  # Where a file holds out little, half of that part makes a passage, but never less than this.
MIN_SCRAP = 2 * LONG  # A stretch beside a repeat is scored only if it has this many unmatched characters.
MAX_GAP = 128  # This many characters may lie between two matching blocks of an edited passage.
MAX_DRIFT = 64  # Edits may shift one block against another by this many characters.
STOCK_DISTANCE = 128  # A block that recurs within this many blocks is indentation or a template, and not a copy.
CHUNK = 1 << 20
OVERLAP = 1024  # Chunks overlap, so that a passage is not missed where two of them meet.


class Matches(NamedTuple):
    """Stretches of held-out text, each with the number of its characters that match."""

    starts: Ints
    ends: Ints  # Each lies just past the stretch's last character.
    matched: Ints


def without_repeats(trained: Ints, held: Documents) -> Documents:
    """Return the stretches of `held` that do not repeat `trained`. The parts of `held` must follow each other."""
    first = int(held.starts[0])
    tokens = held.tokens[first:]
    part_starts = held.starts - first
    part_sizes = held.lengths + 1
    if len(tokens) < MIN_LONG:
        return held
    needed = (part_sizes // 2).clip(MIN_LONG, LONG)
    search = _Search(trained, group_size=int(needed.max()) // BLOCK)
    is_new = np.ones(len(tokens), bool)
    is_unmatched = np.ones(len(tokens), bool)  # A match that is too short to count clears this too.
    for at in range(0, len(tokens), CHUNK):
        for matches in search.matches(tokens[at : at + CHUNK + OVERLAP]):
            parts = np.searchsorted(part_starts, at + (matches.starts + matches.ends) // 2, side="right") - 1
            is_long = matches.matched >= needed[parts]
            for start, end, counts in zip(matches.starts.tolist(), matches.ends.tolist(), is_long.tolist()):
                is_unmatched[at + start : at + end] = False
                if counts:
                    is_new[at + start : at + end] = False
    if is_new.all():
        return held
    starts, ends = new_stretches(is_new, part_starts[part_sizes > 0])
    # A scrap beside a repeat is mostly the rest of that repeat, which no whole block happened to cover.
    is_whole_part = ends - starts == part_sizes[np.searchsorted(part_starts, starts, side="right") - 1]
    unmatched = np.array([np.count_nonzero(is_unmatched[start:end]) for start, end in zip(starts, ends)])
    is_kept = is_whole_part | (unmatched >= MIN_SCRAP)
    return Documents(held.tokens, first + starts[is_kept], first + ends[is_kept] - 1)


def new_stretches(is_new: NDArray[np.bool_], part_starts: Ints) -> tuple[Ints, Ints]:
    """Return the starts and ends of the runs of new characters. None reaches from one part into the next."""
    changes = np.flatnonzero(is_new[1:] != is_new[:-1]) + 1
    starts = np.union1d(changes, part_starts)
    ends = np.append(starts[1:], len(is_new))
    return starts[is_new[starts]], ends[is_new[starts]]


class _Search:
    """An index of the trained text's blocks and groups. A group is as many blocks in a row as make a passage."""

    def __init__(self, trained: Ints, group_size: int) -> None:
        self._hashes = block_hashes(trained)
        self._blocks = HashIndex(self._hashes)
        self._group_size = group_size

    @cached_property
    def _groups(self) -> HashIndex:
        return HashIndex(window_hashes(self._hashes, self._group_size))

    def matches(self, tokens: Ints) -> Iterator[Matches]:
        if len(tokens) < BLOCK:
            return
        hashes = window_hashes(tokens)
        places, ranks = self._blocks.find(hashes)
        yield self._word_for_word(hashes, places)
        is_telling = ~self._blocks.recur_within(ranks, STOCK_DISTANCE)
        places = places[is_telling]
        shifts = self._blocks.places(ranks[is_telling]) * BLOCK - places
        # The blocks of an edited passage keep their order and distances, so they share about one shift.
        for offset in (0, MAX_DRIFT // 2):  # A shift at the edge of one band lies in the middle of another.
            bands = (shifts + offset) // MAX_DRIFT
            yield _chains(places, bands, BLOCK, MAX_GAP)

    def _word_for_word(self, hashes: Ints, known: Ints) -> Matches:
        """Find the stretches that whole groups cover, wherever those stand. That catches repeats of a short period."""
        size = self._group_size
        span = (size - 1) * BLOCK
        is_known = np.zeros(len(hashes) + span, bool)
        is_known[known] = True
        candidates = np.flatnonzero(sliding_window_view(is_known, span + 1).T[::BLOCK].all(axis=0))
        if len(candidates):  # Most texts have none, and then the groups are never sorted.
            groups = sliding_window_view(hashes, span + 1)[candidates, ::BLOCK]
            found, _ = self._groups.find(groups @ FACTORS[:size])
            candidates = candidates[found]
        return _chains(candidates, np.zeros_like(candidates), size * BLOCK, max_gap=0)


def _chains(places: Ints, bands: Ints, length: int, max_gap: int) -> Matches:
    """Join the matches of one length that share a band and lie close together."""
    keys = np.sort((bands << 32) + places)
    steps = np.diff(keys, prepend=keys[:1] - (1 << 32))
    firsts = np.flatnonzero(steps > length + max_gap)
    lasts = np.append(firsts, len(keys))[1:] - 1
    covered = steps.clip(max=length).cumsum()
    places = keys & 0xFFFFFFFF
    matched = covered[lasts] - covered[firsts] + length
    is_of_use = matched >= MIN_LONG
    return Matches(places[firsts[is_of_use]], places[lasts[is_of_use]] + length, matched[is_of_use])
