"""Every node's value as the model reads one letter of a word, and the gradient of that letter's loss."""

from typing import NamedTuple

from ..arrays import Floats, Ints
from ..caching import weak_lru_cache
from ..engine.graph import OUTPUT
from ..model.recording.labels import LOGITS, PartsOff
from ..model.sampling_options import SamplingOptions
from ..training.snapshot import Snapshot
from .forward import readable
from .scratch import ALL_ON, scratch_network


class Letter(NamedTuple):
    word: str
    position: int  # The boundary before the word is at position 0.
    off: PartsOff = ALL_ON


class LetterPass(NamedTuple):
    tokens: list[int]  # These are the whole word and both its boundaries.
    position: int
    values: Floats  # [node] Nodes of later positions are left out.
    grads: Floats
    logits: Ints  # This and `loss` hold the numbers of nodes, not their values.
    loss: int
    probabilities: Floats  # [token]

    @property
    def following(self) -> int:
        return self.tokens[self.position + 1]


@weak_lru_cache(maxsize=2)
def letter_pass(snapshot: Snapshot, letter: Letter) -> LetterPass:
    setup = snapshot.setup
    tape = setup.recording.tape
    tokens = setup.corpus.tokenizer.enclosed(readable(setup, letter.word))
    position = min(letter.position, len(tokens) - 2)
    network = scratch_network(snapshot, letter.off)
    network.backward_pass_at(tokens, position)
    slots = tape.slot[: tape.graph.n_made[position]]
    values = network.values[slots]
    logits = tape.graph.names[LOGITS][position]
    return LetterPass(
        tokens=tokens.tolist(),
        position=position,
        values=values,
        grads=network.grads[slots],
        logits=logits,
        loss=int(tape.graph.names[OUTPUT][position][0]),
        probabilities=network.distribution(values[logits], SamplingOptions(temperature=1.0)),
    )
