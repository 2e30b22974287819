"""What goes on inside the model as it reads a word."""

from typing import NamedTuple

import numpy as np

from ..arrays import Documents, Flags, Floats, Ints
from ..model.context_window import window_start
from ..model.recording.labels import LOGITS, PartsOff
from ..model.recording.sight import Grid
from ..model.sampling_options import SamplingOptions
from ..training.evaluation import evaluate
from ..training.history import Evaluation
from ..training.setup import RunSetup
from ..training.snapshot import Snapshot
from .passages import draws_after
from .scratch import ALL_ON, scratch_network


class ForwardPass(NamedTuple):
    word: str
    labels: list[str]  # [position] Each names the token that is read there.
    losses: Floats  # [position] Each is the loss on the token that follows.
    attention: Floats  # [head, position, earlier position] It is zero where the head cannot see.
    is_visible: Flags  # [head, position, earlier position]

    def grid(self, head: int | slice) -> Grid:
        return Grid(self.attention[head], self.is_visible[head])


class NextLetter(NamedTuple):
    raw: Floats  # [token] These are the model's own probabilities.
    shaped: Floats  # [token] These are the probabilities after temperature, top-k and top-p.
    draw: float
    token: int  # The draw falls on this token.


def known_letters(setup: RunSetup, text: str) -> str:
    return "".join(char for char in text if char in setup.corpus.tokenizer.alphabet)


def readable(setup: RunSetup, word: str) -> str:
    """Drop what the model cannot read at once from a word: unknown letters, and those past the context."""
    return known_letters(setup, word)[: setup.shape.block_size - 1]


def forward_pass(snapshot: Snapshot, word: str, off: PartsOff = ALL_ON) -> ForwardPass:
    """Run the model on a word, starting from the boundary before it."""
    word = readable(snapshot.setup, word)
    return _pass(snapshot, snapshot.setup.corpus.tokenizer.enclosed(word), off)


def last_window_pass(snapshot: Snapshot, text: str, off: PartsOff = ALL_ON) -> ForwardPass:
    """Run the model on as much of a text as is in the context at its last letter."""
    setup = snapshot.setup
    first = window_start(len(text), setup.shape.block_size)
    return _pass(snapshot, setup.corpus.tokenizer.enclosed(text)[first:], off)


def training_pass(snapshot: Snapshot) -> ForwardPass:
    """Run the model on the first document of the update that led to this step."""
    first = snapshot.schedule.document(max(0, snapshot.step - 1))
    return _pass(snapshot, snapshot.setup.corpus.training_documents(first, 1).tokens_of(0), ALL_ON)


def _pass(snapshot: Snapshot, tokens: Ints, off: PartsOff) -> ForwardPass:
    setup = snapshot.setup
    tokenizer = setup.corpus.tokenizer
    network = scratch_network(snapshot, off)
    losses = network.losses(Documents.single(tokens))
    size = len(losses)
    attention = np.zeros((len(setup.recording.heads), size, size))
    is_visible = np.zeros(attention.shape, bool)
    for i, head in enumerate(setup.recording.heads):
        shares = network.values[network.tape.slot[head.sight.nodes_until(size)]]
        attention[i], is_visible[i] = head.sight.grid(shares, size)
    labels = [tokenizer.label(token) for token in tokens[:size].tolist()]
    return ForwardPass(tokenizer.text(tokens[1:size]), labels, losses, attention, is_visible)


def next_letter(snapshot: Snapshot, prefix: str, options: SamplingOptions, redraws: int, off: PartsOff) -> NextLetter:
    """Draw the next letter of the first sample that continues `prefix`, whose letters the model must know."""
    setup = snapshot.setup
    tokens = setup.corpus.tokenizer.enclosed(prefix)
    window = tokens[window_start(len(prefix), setup.shape.block_size) :]
    draws = draws_after(prefix, 1, redraws)
    network = scratch_network(snapshot, off)
    network.losses(Documents.single(window))
    logits = network.named(LOGITS, len(window) - 2)
    return NextLetter(
        raw=network.distribution(logits, SamplingOptions(temperature=1.0)),
        shaped=network.distribution(logits, options),
        draw=float(draws[0]),
        token=int(network.write(tokens[:-1], draws, options)[-1]),
    )


def held_out(snapshot: Snapshot, off: PartsOff = ALL_ON) -> Evaluation:
    """Evaluate the model at this very step, unless the run's history has that evaluation already."""
    latest = snapshot.history.evaluation_at(snapshot.step)
    if latest and latest.step == snapshot.step and not off:
        return latest
    return evaluate(scratch_network(snapshot, off), snapshot.setup.corpus, snapshot.step, is_last=snapshot.done)
