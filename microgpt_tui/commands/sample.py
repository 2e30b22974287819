"""The `microgpt-tui sample` command."""

from __future__ import annotations

import itertools
import sys
from argparse import Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .. import urls
from ..arrays import Floats
from ..data.decoding import normalised
from ..data.list_corpus import as_list
from ..data.tasks import Task
from ..data.text import Text
from ..data.tokenizer import Tokenizer
from ..errors import UserError
from ..model.context_window import window_start
from ..model.model import Model
from ..model.recording.recording import record_model
from ..model.sampling_options import SamplingOptions
from ..probes.passages import FINAL_LENGTH
from ..probes.samples import continued, generator, in_random_order
from ..storage import checkpoint, saves
from ..storage.checkpoint import Checkpoint
from ..storage.restore import model_for, weights_for
from ..storage.saved_text import find_text, text_for
from ..training.setup import FINAL_SAMPLES, RunSetup
from .common import note_printed
from .printing import printable, printable_prose

if TYPE_CHECKING:
    from ..model.runtime.network import Network

DRAWS_AT_ONCE = 1 << 21
MAX_FRUITLESS = 20_000  # The command gives up after this many samples in a row with nothing new.
STREAMED_WORK = 50_000_000  # weights times characters between two writes: some hundredths of a second
BETWEEN_PASSAGES = "\n\n---\n\n"


def main(arguments: Namespace) -> int:
    path = saves.find(arguments.file)
    saved = checkpoint.read(path)
    choices = arguments.choices
    model = model_for(saved, path, choices.get("model"), arguments.script_arguments)
    prefix = normalised(arguments.prefix)
    tokenizer = Tokenizer(saved.symbols, saved.settings.prose)
    _check_letters(prefix, tokenizer)
    request = _request(arguments, saved, model, prefix)
    temperature = choices.get("temperature", saved.settings.temperature)
    sampler = Sampler(
        network=_network(saved, model, arguments.best),
        tokenizer=tokenizer,
        options=SamplingOptions(temperature, arguments.top_k, arguments.top_p),
        prefix=prefix,
        rng=generator(choices.get("seed", saved.settings.seed)),
    )
    request.write(sampler)
    return 0


def _request(arguments: Namespace, saved: Checkpoint, model: Model, prefix: str) -> _ProseRequest | _ListRequest:
    if saved.settings.prose:
        return _ProseRequest(arguments)
    if saved.settings.answer_only and _separator(saved) not in prefix:
        return _QuestionsRequest(arguments, saved, model, prefix)
    return _ListRequest(arguments, saved, model, prefix)


def _separator(saved: Checkpoint) -> str:
    return saved.settings.answer_after or Task.separator


def _check_letters(prefix: str, tokenizer: Tokenizer) -> None:
    if unknown := tokenizer.unknown(prefix):
        if urls.is_url(prefix):
            unknown = unknown[0]  # All of them together could spell out a password.
        raise UserError(f"--prefix has {unknown!r}, which the model has never seen")


def _network(saved: Checkpoint, model: Model, best: bool) -> Network:
    from ..model.runtime.network import Network  # It loads after the checks, so that a mistake is answered at once.

    recording = record_model(model, saved.shape)
    note_printed(recording)
    network = Network(recording, saved.settings.precision)
    network.weights[:] = weights_for(saved, recording, best)
    return network


class Sampler(NamedTuple):
    network: Network
    tokenizer: Tokenizer
    options: SamplingOptions
    prefix: str
    rng: np.random.Generator

    def batches(self, size: int) -> Iterator[list[str]]:
        """Yield batches of a list's samples, without end."""
        while True:
            tokens = self.network.sample(self._draws(size), self.options, self.tokenizer.encode(self.prefix))
            yield self.tokenizer.decode(tokens)

    def answers(self, questions: list[str], size: int) -> Iterator[list[str]]:
        """Yield batches of these questions with the model's answers, without end."""
        asked = in_random_order(questions, self.rng)
        while True:
            draws = self._draws(size)
            starts = list(itertools.islice(asked, len(draws)))
            yield continued(self.network, self.tokenizer, starts, draws, self.options)

    def _draws(self, n_samples: int) -> Floats:
        block_size = self.network.recording.shape.block_size
        return self.rng.random((min(n_samples, DRAWS_AT_ONCE // block_size), block_size))

    def passage(self, length: int) -> Iterator[str]:
        """Yield a passage of prose piece by piece, so that it can be printed as it is written."""
        block_size = self.network.recording.shape.block_size
        piece = max(block_size, STREAMED_WORK // len(self.network.weights))
        tokens = self.tokenizer.enclosed(self.prefix)[:-1]
        yield self.prefix
        for start in range(0, length, piece):
            draws = self.rng.random(min(piece, length - start))
            tokens = tokens[window_start(len(tokens) - 1, block_size) :]
            tokens = self.network.write(tokens, draws, self.options)
            yield self.tokenizer.text(tokens[-len(draws) :])


class _ProseRequest:
    """The passages that the flags ask of a model of prose. Flags that do not suit one are refused."""

    def __init__(self, arguments: Namespace) -> None:
        if arguments.new_only:
            raise UserError("--new-only is for a list, and this model was trained on prose")
        self._count = 1 if arguments.count is None else arguments.count
        self._length = FINAL_LENGTH if arguments.length is None else arguments.length

    def write(self, sampler: Sampler) -> None:
        for number in range(self._count):
            sys.stdout.write(BETWEEN_PASSAGES if number else "")
            for piece in sampler.passage(self._length):
                print(printable_prose(piece), end="", flush=True)
        if self._count and sys.stdout.isatty():
            print()


class _ListRequest:
    """The samples that the flags ask of a model of a list. Flags that do not suit one are refused."""

    def __init__(self, arguments: Namespace, saved: Checkpoint, model: Model, prefix: str) -> None:
        if arguments.length is not None:
            raise UserError("--length is for a model that was trained with --prose; for this one, use --count")
        if len(prefix) >= saved.settings.block_size:
            raise UserError(f"--prefix must be shorter than the model's context of {saved.settings.block_size}")
        self._count = FINAL_SAMPLES if arguments.count is None else arguments.count
        self._known = text_for(saved, arguments.choices, model).documents if arguments.new_only else None

    def write(self, sampler: Sampler) -> None:
        left = self._count
        for texts in self._batches(sampler):
            sys.stdout.write(printable(texts[:left]))
            left -= len(texts)
            if left <= 0:
                return
        raise UserError(f"found only {self._count - left:,} new samples; try a higher --temperature")

    def _batches(self, sampler: Sampler) -> Iterator[list[str]]:
        if self._known is None:
            return sampler.batches(self._count)
        return _only_new(sampler.batches(max(self._count, 256)), self._known)


class _QuestionsRequest(_ListRequest):
    """The samples of a model that has learned only answers, when the prefix is no whole question."""

    def __init__(self, arguments: Namespace, saved: Checkpoint, model: Model, prefix: str) -> None:
        if arguments.new_only:
            raise UserError("--new-only would keep only the wrong answers of a model trained with --answer-only")
        super().__init__(arguments, saved, model, prefix)
        self._settings = saved.settings
        self._text = _text_with_questions(saved, arguments)

    def _batches(self, sampler: Sampler) -> Iterator[list[str]]:
        corpus = RunSetup.build(sampler.network.recording, self._settings, self._text).corpus
        return sampler.answers(as_list(corpus).questions.beginning_with(sampler.prefix), self._count)


def _text_with_questions(saved: Checkpoint, arguments: Namespace) -> Text:
    try:
        return find_text(saved, arguments.choices)
    except UserError as error:
        raise UserError(
            f"this model only answers questions: give one that ends in {_separator(saved)!r} as --prefix, "
            f"or let it read its data ({error})"
        ) from None


def _only_new(batches: Iterator[list[str]], known: list[str]) -> Iterator[list[str]]:
    """Leave out the samples that are known or have come before, and end once nothing new comes."""
    seen = {"", *known}
    fruitless = 0
    while fruitless < MAX_FRUITLESS:
        texts = next(batches)
        new = [text for text in dict.fromkeys(texts) if text not in seen]
        seen.update(new)
        fruitless = 0 if new else fruitless + len(texts)
        yield new
