"""`microgpt-tui sample`"""

import sys
import unicodedata
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from .. import urls
from ..data.tokenizer import Tokenizer
from ..errors import UserError
from ..model.model import Model
from ..model.recording import record_model
from ..model.sampling_options import SamplingOptions
from ..probes.samples import generator
from ..training import checkpoint
from ..training.checkpoint import Checkpoint
from ..training.plan import find_text
from ..training.restore import model_for, weights_for
from .common import note_printed
from .printing import printable

DRAWS_AT_ONCE = 1 << 21
MAX_FRUITLESS = 20_000  # samples in a row with nothing new, before giving up


def main(arguments: Namespace) -> int:
    path = Path(arguments.file)
    saved = checkpoint.read(path)
    choices = arguments.choices
    model = model_for(saved, path, choices.get("model"))
    prefix = unicodedata.normalize("NFC", arguments.prefix)
    _check_prefix(prefix, saved)
    temperature = choices.get("temperature", saved.settings.temperature)
    options = SamplingOptions(temperature, arguments.top_k, arguments.top_p)
    seed = choices.get("seed", saved.settings.seed)
    if arguments.new_only:
        known = find_text(saved, choices).lines
        batches = _only_new(_batches(saved, model, options, prefix, seed, max(arguments.count, 256)), known)
    else:
        batches = _batches(saved, model, options, prefix, seed, arguments.count)
    left = arguments.count
    for texts in batches:
        sys.stdout.write(printable(texts[:left]))
        left -= len(texts)
        if left <= 0:
            return 0
    raise UserError(f"found only {arguments.count - left:,} new samples; try a higher --temperature")


def _check_prefix(prefix: str, saved: Checkpoint) -> None:
    if unknown := Tokenizer(saved.symbols).unknown(prefix):
        if urls.is_url(prefix):
            unknown = unknown[0]  # all of them could spell out a password
        raise UserError(f"--prefix has {unknown!r}, which the model has never seen")
    if len(prefix) >= saved.settings.block_size:
        raise UserError(f"--prefix must be shorter than the model's context of {saved.settings.block_size}")


def _only_new(batches: Iterator[list[str]], known: list[str]) -> Iterator[list[str]]:
    """Ends once nothing new comes."""
    seen = {"", *known}
    fruitless = 0
    while fruitless < MAX_FRUITLESS:
        texts = next(batches)
        new = [text for text in dict.fromkeys(texts) if text not in seen]
        seen.update(new)
        fruitless = 0 if new else fruitless + len(texts)
        yield new


def _batches(
    saved: Checkpoint, model: Model, options: SamplingOptions, prefix: str, seed: int, size: int
) -> Iterator[list[str]]:
    from ..model.network import Network  # after the checks, so that a mistake is answered at once

    recording = record_model(model, saved.shape)
    note_printed(recording)
    network = Network(recording)
    network.weights[:] = weights_for(saved, recording)
    tokenizer = Tokenizer(saved.symbols)
    block_size = saved.settings.block_size
    rng = generator(seed)
    while True:
        draws = rng.random((min(size, DRAWS_AT_ONCE // block_size), block_size))
        yield tokenizer.decode(network.sample(draws, options, tokenizer.encode(prefix)))
