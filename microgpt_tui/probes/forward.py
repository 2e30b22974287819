"""What goes on inside the model as it reads a word?"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..model.labels import LOGITS, PartsOff
from ..model.sampling_options import SamplingOptions
from ..training.evaluation import evaluate
from ..training.history import Evaluation
from ..training.setup import RunSetup
from ..training.snapshot import Snapshot
from .samples import slot_draws
from .scratch import ALL_ON, scratch_network


class ForwardPass(NamedTuple):
    word: str
    labels: list[str]  # [position] the token read there, starting with the boundary
    losses: Floats  # [position] the surprise at the token that follows
    attention: Floats  # [head, position, earlier position], zero above the diagonal


class NextLetter(NamedTuple):
    raw: Floats  # [token] probabilities
    shaped: Floats  # after temperature, top-k and top-p
    draw: float
    token: int  # where the draw falls


def readable(setup: RunSetup, word: str) -> str:
    """Without what the model cannot read: unknown letters, and those past the context."""
    known = "".join(char for char in word if char in setup.corpus.text.symbols)
    return known[: setup.shape.block_size - 1]


def forward_pass(snapshot: Snapshot, word: str, off: PartsOff = ALL_ON) -> ForwardPass:
    setup = snapshot.setup
    tokenizer = setup.corpus.tokenizer
    word = readable(setup, word)
    network = scratch_network(snapshot, off)
    losses = network.losses(tokenizer.documents([word]))
    size = len(losses)
    attention = np.zeros((len(setup.recording.heads), size, size))
    causal = np.tril_indices(size)
    for grid, head in zip(attention, setup.recording.heads):
        grid[causal] = network.named(head.attention, *range(size))
    labels = [tokenizer.label(token) for token in (tokenizer.boundary, *tokenizer.encode(word))]
    return ForwardPass(word, labels, losses, attention)


def training_pass(snapshot: Snapshot) -> ForwardPass:
    """Of the first document of the update that led to this step."""
    corpus = snapshot.setup.corpus
    document = snapshot.schedule.document(max(0, snapshot.step - 1)) % corpus.n_train
    return forward_pass(snapshot, corpus.texts[document])


def next_letter(snapshot: Snapshot, prefix: str, options: SamplingOptions, redraws: int, off: PartsOff) -> NextLetter:
    """One step of the first sample that goes on from `prefix`."""
    setup = snapshot.setup
    tokenizer = setup.corpus.tokenizer
    prefix = readable(setup, prefix)
    position = len(prefix)
    draws = slot_draws(setup, 1, redraws)
    network = scratch_network(snapshot, off)
    network.losses(tokenizer.documents([prefix]))
    logits = network.named(LOGITS, position)
    sample = network.sample(draws, options, tokenizer.encode(prefix))[0]
    return NextLetter(
        raw=network.distribution(logits, SamplingOptions(temperature=1.0)),
        shaped=network.distribution(logits, options),
        draw=float(draws[0, position]),
        token=int(sample[position]),
    )


def held_out(snapshot: Snapshot, off: PartsOff = ALL_ON) -> Evaluation:
    """At this very step. It comes from the run's history if the same test is there."""
    latest = snapshot.history.evaluation_at(snapshot.step)
    if latest and latest.step == snapshot.step and not off:
        return latest
    return evaluate(scratch_network(snapshot, off), snapshot.setup.corpus, snapshot.step)
