"""What goes on inside the model as it reads a word?"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..engine.graph import OUTPUT
from ..model.sampling_options import HeadsOff, SamplingOptions
from ..training.evaluation import evaluate
from ..training.history import Evaluation
from ..training.setup import RunSetup
from ..training.snapshot import Snapshot
from .samples import slot_draws
from .scratch import scratch_network


class Reading(NamedTuple):
    word: str
    labels: list[str]  # [position] the token read there, starting with the boundary
    losses: Floats  # [position] the surprise at the token that follows
    attention: Floats  # [layer, head, position, earlier position], zero above the diagonal


class NextLetter(NamedTuple):
    raw: Floats  # [token] probabilities
    shaped: Floats  # after temperature, top-k and top-p
    draw: float
    token: int  # where the draw falls


def readable(setup: RunSetup, word: str) -> str:
    """Without what the model cannot read: unknown letters, and those past the context."""
    return "".join(char for char in word if char in setup.corpus.text.symbols)[: setup.shape.block_size - 1]


def read_training_document(snapshot: Snapshot) -> Reading:
    """The first document of the update that led to this step."""
    corpus = snapshot.setup.corpus
    return read(snapshot, corpus.texts[snapshot.schedule.document(max(0, snapshot.step - 1)) % corpus.n_train])


def read(snapshot: Snapshot, word: str, off: HeadsOff = frozenset()) -> Reading:
    setup = snapshot.setup
    network = scratch_network(snapshot, off)
    word = readable(setup, word)
    tokenizer = setup.corpus.tokenizer
    losses = network.losses(tokenizer.documents([word]))
    size = len(losses)
    attention = np.zeros((setup.shape.n_layer, setup.shape.n_head, size, size))
    causal = np.tril_indices(size)
    for layer, head in np.ndindex(attention.shape[:2]):
        attention[layer, head][causal] = network.named(f"layer{layer}.head{head}.attention", *range(size))
    labels = [tokenizer.label(token) for token in (tokenizer.boundary, *tokenizer.encode(word))]
    return Reading(word, labels, losses, attention)


def activations(snapshot: Snapshot, word: str, position: int, off: HeadsOff) -> dict[str, Floats]:
    """The named vectors of one token, in the order in which they are computed, without those of single heads."""
    network = scratch_network(snapshot, off)
    losses = network.losses(snapshot.setup.corpus.tokenizer.documents([readable(snapshot.setup, word)]))
    names = (name for name, places in network.tape.graph.names.items() if position in places and ".head" not in name)
    return {name: network.named(name, min(position, len(losses) - 1)) for name in names if name != OUTPUT}


def next_letter(
    snapshot: Snapshot, prefix: str, sampling_options: SamplingOptions, redraws: int, off: HeadsOff
) -> NextLetter:
    """One step of the first sample that goes on from `prefix`."""
    setup = snapshot.setup
    network = scratch_network(snapshot, off)
    prefix = readable(setup, prefix)
    draws = slot_draws(setup, 1, redraws)
    network.losses(setup.corpus.tokenizer.documents([prefix]))
    logits = network.named("logits", len(prefix))
    token = network.sample(draws, sampling_options, setup.corpus.tokenizer.encode(prefix))[0, len(prefix)]
    raw, shaped = (network.distribution(logits, how) for how in (SamplingOptions(1.0), sampling_options))
    return NextLetter(raw, shaped, float(draws[0, len(prefix)]), int(token))


def held_out(snapshot: Snapshot, off: HeadsOff) -> tuple[float, float]:
    """Loss and accuracy with these heads switched off."""
    return evaluate(scratch_network(snapshot, off), snapshot.setup.corpus)


def evaluation_at_step(snapshot: Snapshot) -> Evaluation:
    """Of this very step: from the run's history if it was tested there."""
    latest = snapshot.history.evaluation_at(snapshot.step)
    if latest and latest.step == snapshot.step:
        return latest
    return Evaluation(snapshot.step, *held_out(snapshot, frozenset()))
