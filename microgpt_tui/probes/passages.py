"""What a model of prose writes, and how it reads a text of any length."""

from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Documents, Floats
from ..data.prose_corpus import as_prose
from ..model.context_window import window_start
from ..model.recording.labels import PartsOff
from ..model.sampling_options import SamplingOptions
from ..training.snapshot import Snapshot
from .samples import generator
from .scratch import ALL_ON, scratch_network

FINAL_LENGTH = 500
CHUNK = 64  # This many characters are written between checks of the room that is left.


class Passage(NamedTuple):
    step: int
    text: str  # The prefix is not part of it.
    is_copied: NDArray[np.bool_]  # [character] Each tells whether it lies in a long copy of the training text.


class Room(NamedTuple):
    """The space for a passage on the screen. Writing stops once it is full."""

    width: int
    rows: int


def draws_after(prefix: str, count: int, redraws: int) -> Floats:
    """Return the random draws that follow a prefix.

    Each place in a text has its own, which is the same in every run.
    """
    return generator(0, redraws).random(len(prefix) + count)[len(prefix) :]


def passage(
    snapshot: Snapshot,
    options: SamplingOptions,
    length: int = FINAL_LENGTH,
    redraws: int = 0,
    prefix: str = "",
    off: PartsOff = ALL_ON,
    room: Room | None = None,
) -> Passage:
    corpus = as_prose(snapshot.setup.corpus)
    network = scratch_network(snapshot, off)
    draws = draws_after(prefix, length, redraws)
    tokens = corpus.tokenizer.enclosed(prefix)[:-1]
    first = len(tokens)
    for start in range(0, length, CHUNK):
        tokens = network.write(tokens, draws[start : start + CHUNK], options)
        if room and _rows(corpus.tokenizer.text(tokens[first:]), room.width) > room.rows:
            break
    return Passage(snapshot.step, corpus.tokenizer.text(tokens[first:]), corpus.copies.are_copied(tokens[first:]))


def passages(
    snapshot: Snapshot, columns: tuple[SamplingOptions, ...], length: int, redraws: int, prefix: str, off: PartsOff
) -> dict[float, Passage]:
    """Write a passage with each of the options, and return them by temperature."""
    return {options.temperature: passage(snapshot, options, length, redraws, prefix, off) for options in columns}


def _rows(text: str, width: int) -> int:
    """Count the rows that a text takes at the least."""
    return sum(max(1, ceil(len(line) / width)) for line in text.split("\n"))


def surprises(snapshot: Snapshot, text: str, off: PartsOff = ALL_ON) -> Floats:
    """Return the loss at each character of a text, with the context that sampling would have had there."""
    block_size = snapshot.setup.shape.block_size
    tokens = snapshot.setup.corpus.tokenizer.enclosed(text)
    positions = np.arange(len(text))
    firsts = np.array([window_start(position, block_size) for position in range(len(text))], np.int64)
    starts, window = np.unique(firsts, return_inverse=True)
    windows = Documents(tokens, starts, np.minimum(starts + block_size, len(text)))
    losses = scratch_network(snapshot, off).losses(windows)
    offsets = windows.lengths.cumsum() - windows.lengths
    found: Floats = losses[(offsets - windows.starts)[window] + positions]
    return found
