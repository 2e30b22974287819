"""`microgpt-tui sample`"""

import sys
import unicodedata
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from ..data.tokenizer import Tokenizer
from ..errors import UserError
from ..model.choosing import Choosing
from ..model.recording import tape_for
from ..probes.samples import generator
from ..training import checkpoint
from ..training.checkpoint import Checkpoint
from ..training.plan import find_text
from .common import printable

DRAWS_AT_ONCE = 1 << 21
PATIENCE = 20_000  # samples in a row with nothing new, before giving up


def main(arguments: Namespace) -> int:
    saved, choices = checkpoint.read(Path(arguments.file)), arguments.choices
    prefix = unicodedata.normalize("NFC", arguments.prefix)
    if unknown := Tokenizer(saved.symbols).unknown(prefix):
        raise UserError(f"--prefix has {unknown!r}, which the model has never seen")
    if len(prefix) >= saved.settings.block_size:
        raise UserError(f"--prefix must be shorter than the model's context of {saved.settings.block_size}")
    seen = set(find_text(saved, choices).lines) | {""} if arguments.new_only else None
    choosing = Choosing(choices.get("temperature", saved.settings.temperature), arguments.top_k, arguments.top_p)
    left, fruitless = arguments.count, 0
    size = left if seen is None else max(left, 256)
    for texts in _batches(saved, choosing, prefix, choices.get("seed", saved.settings.seed), size):
        if seen is not None:
            fruitless += len(texts)
            texts = [text for text in dict.fromkeys(texts) if text not in seen]
            seen.update(texts)
            fruitless *= not texts
        sys.stdout.write(printable(texts[:left]))
        if (left := left - len(texts)) <= 0:
            break
        if fruitless >= PATIENCE:
            raise UserError(f"found only {arguments.count - left:,} new samples; try a higher --temperature")
    return 0


def _batches(saved: Checkpoint, choosing: Choosing, prefix: str, seed: int, size: int) -> Iterator[list[str]]:
    from ..model.network import Network  # after the checks, so that a mistake is answered at once

    network, tokenizer, block = Network(tape_for(saved.shape)), Tokenizer(saved.symbols), saved.settings.block_size
    network.weights[:] = saved.state.weights
    rng = generator(seed)
    while True:
        draws = rng.random((min(size, DRAWS_AT_ONCE // block), block))
        yield tokenizer.decode(network.sample(draws, choosing, tokenizer.encode(prefix)))
