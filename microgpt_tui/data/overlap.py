"""The parts of a text that a run's parent has trained on, and that the run therefore must not hold out."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Documents, Flags, Ints, ranges
from .repeats import new_stretches, without_repeats
from .text import Text
from .tokenizer import Tokenizer


@dataclass(frozen=True, eq=False)
class Overlap:
    """Stretches of a text, as places alone, so that a checkpoint can keep them without holding any data.

    A place is the number of a line in a list, and of a character in prose, whose files are counted end to end.
    """

    edges: Ints  # The first stretch starts at the first edge and ends before the second, and so on.

    @classmethod
    def of(cls, flags: Flags) -> Overlap:
        return cls(np.flatnonzero(np.diff(flags, prepend=False, append=False)))

    def covers(self, places: Ints) -> Flags:
        is_within: Flags = np.searchsorted(self.edges, places, side="right") % 2 == 1
        return is_within

    def lines_of(self, text: Text) -> set[str]:
        """Return the lines of a list that lie in the overlap."""
        if not len(self.edges):
            return set()
        return set(itertools.compress(text.documents, self.covers(np.arange(len(text.documents)))))

    def removed_from(self, scored: Documents, held: Documents, text: Text) -> Documents:
        """Return the stretches of `scored` that lie outside the overlap.

        They are parts of `held`, which has the end of each file of the prose, one after another.
        """
        if not len(self.edges):
            return scored
        sizes = held.lengths + 1
        file_ends = np.cumsum([len(file) for file in text.documents])
        first = int(held.starts[0])
        is_new = np.zeros(sizes.sum(), bool)
        is_new[ranges(scored.starts - first, scored.lengths + 1)] = True
        is_new &= ~self.covers(ranges(file_ends - sizes, sizes))
        starts, ends = new_stretches(is_new, held.starts[sizes > 0] - first)
        return Documents(held.tokens, first + starts, first + ends - 1)


NO_OVERLAP = Overlap(np.empty(0, np.int64))


def repeats_of_lines(text: Text, trained: Iterable[str], block_size: int) -> Flags:
    """Tell for each place of a text whether its line is one of `trained`, as far as the context reaches."""
    reach = max(1, block_size - 1)
    known = {line.strip()[:reach] for line in trained}
    lines: Sequence[str] = text.documents
    if text.is_prose:
        lines = [line for file in text.documents for line in file.split("\n")[:-1]]
    is_known = np.array([line.strip()[:reach] in known for line in lines], bool)
    return np.repeat(is_known, [len(line) + 1 for line in lines]) if text.is_prose else is_known


def repeats_of_passages(text: Text, trained: Ints) -> Flags:
    """Tell for each character of prose whether it lies in a long passage of `trained`, which has the same tokenizer."""
    tokens = Tokenizer(text.symbols, is_prose=True).tokens("".join(text.documents))
    ends = np.cumsum([len(file) for file in text.documents])
    new = without_repeats(trained, Documents(tokens, np.append(0, ends[:-1]), ends - 1))
    is_repeat = np.ones(len(tokens), bool)
    for start, end in zip(new.starts.tolist(), new.ends.tolist()):
        is_repeat[start : end + 1] = False
    return is_repeat
