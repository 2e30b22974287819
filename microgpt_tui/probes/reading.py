"""What goes on inside the model as it reads a word?"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..engine.graph import OUTPUT
from ..model.choosing import Choosing, HeadsOff
from ..training.exams import examine
from ..training.history import Exam
from ..training.origin import Origin
from ..training.snapshot import Snapshot
from .bench import network_of
from .samples import slot_draws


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


def readable(origin: Origin, word: str) -> str:
    """Without what the model cannot read: unknown letters, and those past the context."""
    return "".join(char for char in word if char in origin.corpus.text.symbols)[: origin.shape.block_size - 1]


def read_training_document(snapshot: Snapshot) -> Reading:
    """The first document of the update that led to this step."""
    corpus = snapshot.origin.corpus
    return read(snapshot, corpus.texts[snapshot.schedule.document(max(0, snapshot.step - 1)) % corpus.n_train])


def read(snapshot: Snapshot, word: str, off: HeadsOff = frozenset()) -> Reading:
    origin, network = snapshot.origin, network_of(snapshot, off)
    word, tokenizer = readable(origin, word), origin.corpus.tokenizer
    losses = network.losses(tokenizer.documents([word]))
    size = len(losses)
    attention = np.zeros((origin.shape.n_layer, origin.shape.n_head, size, size))
    causal = np.tril_indices(size)
    for layer, head in np.ndindex(attention.shape[:2]):
        attention[layer, head][causal] = network.named(f"layer{layer}.head{head}.attention", *range(size))
    labels = [tokenizer.label(token) for token in (tokenizer.boundary, *tokenizer.encode(word))]
    return Reading(word, labels, losses, attention)


def activations(snapshot: Snapshot, word: str, position: int, off: HeadsOff) -> dict[str, Floats]:
    """The named vectors of one token, in the order in which they are computed, without those of single heads."""
    network = network_of(snapshot, off)
    losses = network.losses(snapshot.origin.corpus.tokenizer.documents([readable(snapshot.origin, word)]))
    names = (name for name, places in network.tape.graph.names.items() if position in places and ".head" not in name)
    return {name: network.named(name, min(position, len(losses) - 1)) for name in names if name != OUTPUT}


def next_letter(snapshot: Snapshot, prefix: str, choosing: Choosing, redraws: int, off: HeadsOff) -> NextLetter:
    """One step of the first sample that goes on from `prefix`."""
    origin, network = snapshot.origin, network_of(snapshot, off)
    prefix, draws = readable(origin, prefix), slot_draws(origin, 1, redraws)
    network.losses(origin.corpus.tokenizer.documents([prefix]))
    logits = network.named("logits", len(prefix))
    token = network.sample(draws, choosing, origin.corpus.tokenizer.encode(prefix))[0, len(prefix)]
    raw, shaped = (network.distribution(logits, how) for how in (Choosing(1.0), choosing))
    return NextLetter(raw, shaped, float(draws[0, len(prefix)]), int(token))


def held_out(snapshot: Snapshot, off: HeadsOff) -> tuple[float, float]:
    """Loss and accuracy with these heads switched off."""
    return examine(network_of(snapshot, off), snapshot.origin.corpus)


def evaluation(snapshot: Snapshot) -> Exam:
    """Of this very step: from the run's history if it was tested there."""
    latest = snapshot.history.exam_at(snapshot.step)
    if latest and latest.step == snapshot.step:
        return latest
    return Exam(snapshot.step, *held_out(snapshot, frozenset()))
