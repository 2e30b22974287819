"""From a checkpoint to the parent of a new run, and the search for the data that the parent trained on."""

import functools
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..arrays import Documents, Flags
from ..data.corpus import Corpus
from ..data.list_corpus import as_list
from ..data.overlap import NO_OVERLAP, Overlap, repeats_of_lines, repeats_of_passages
from ..data.text import Text, name_of
from ..errors import UserError
from ..settings.recipes import resolve
from ..settings.settings import Choices, Settings
from ..training.parent import Ancestor, Parent
from ..training.setup import corpus_of
from . import checkpoint, saves
from .checkpoint import Checkpoint
from .saved_text import text_at_hand

MEASURED_TOKENS = 8192  # of the parent's training data, if it held nothing out


@dataclass(frozen=True, eq=False)
class ParentFile:
    """The checkpoint that `--from` names."""

    path: Path
    saved: Checkpoint

    @classmethod
    def read(cls, given: str) -> "ParentFile":
        path = saves.find(given)
        return cls(path, checkpoint.read(path))

    @property
    def name(self) -> str:
        return saves.short_id(self.path) if saves.is_own(self.path) else self.path.name

    @functools.cached_property
    def parent(self) -> Parent:
        """Return the run as a parent, which has not been compared with any data yet."""
        saved = self.saved
        matrices = saved.matrices
        if not matrices or any(matrix.ndim != 2 for matrix in matrices.values()):
            raise UserError(f"{self.path} is damaged: its weights are not matrices")
        if not all(np.isfinite(matrix).all() for matrix in matrices.values()):
            raise UserError(f"{self.path} has weights that are not finite, since its run diverged")
        earlier = saved.parent
        itself = Ancestor(saved.settings, saved.symbols, saved.data_sha256, earlier.overlap if earlier else NO_OVERLAP)
        return Parent(matrices, (itself, *(earlier.lineage if earlier else ())))


def settings_for(choices: Choices, text: Text, parent: Parent | None) -> Settings:
    """Work out the settings of a new run, which may have a parent."""
    if parent is None:
        return resolve(choices, text)
    split: Choices = {}
    if _is_data_of(parent.lineage[0], text):  # Any other split would hold out what the parent trained on.
        split["holdout"] = parent.settings.holdout
        if not text.is_prose:
            split["split_seed"] = parent.settings.data_settings.split_seed
    return replace(resolve(split | choices, text, parent.settings), parent_sha256=parent.sha256)


def compared_with(parent: Parent, text: Text) -> Parent:
    """Find the parts of a new run's text that the parent or its own ancestors trained on, if their data is at hand."""
    is_repeat = np.zeros(text.size if text.is_prose else len(text.documents), bool)
    unchecked = []
    documents = None
    for generation, ancestor in enumerate(parent.lineage):
        corpus = _corpus_at_hand(ancestor, text)
        if corpus is None:
            unchecked.append(generation)
            continue
        is_repeat |= _repeats(text, corpus)
        if generation == 0:
            documents = _measured(corpus, text)
    return replace(parent, overlap=Overlap.of(is_repeat), unchecked=tuple(unchecked), documents=documents)


def with_documents(parent: Parent, text: Text) -> Parent:
    """Let a resumed run go on measuring the loss on its parent's data, if that is still at hand."""
    corpus = _corpus_at_hand(parent.lineage[0], text)
    return replace(parent, documents=_measured(corpus, text) if corpus else None)


def notes_on(parent: Parent, text: Text) -> list[str]:
    """Say what could not be checked or measured, because some data was not at hand."""
    notes = []
    if parent.unchecked:
        names = ", ".join(name_of(parent.lineage[generation].settings.data) for generation in parent.unchecked)
        notes.append(f"not checked whether the parent trained on the held-out text: its data ({names}) was not at hand")
    if parent.documents is None and not _is_data_of(parent.lineage[0], text):
        why = "" if 0 in parent.unchecked else f", since {name_of(parent.settings.data)} is no longer at hand"
        notes.append(f"the loss on the parent's data is not measured{why}")
    return notes


def _is_data_of(ancestor: Ancestor, text: Text) -> bool:
    return (ancestor.data_sha256, ancestor.settings.prose) == (text.sha256, text.is_prose)


def _corpus_at_hand(ancestor: Ancestor, text: Text) -> Corpus | None:
    """Split an ancestor's data as it did, but with the tokens of `text`."""
    found = text if _is_data_of(ancestor, text) else text_at_hand(ancestor)
    if found is None:
        return None
    corpus, _ = corpus_of(found.with_symbols(text.symbols), ancestor.settings, ancestor.overlap)
    return corpus


def _repeats(text: Text, earlier: Corpus) -> Flags:
    """Tell for each line of a list, or each character of prose, whether an earlier corpus trains on it."""
    if not earlier.is_prose:
        return repeats_of_lines(text, as_list(earlier).texts[: earlier.sizes.trained], earlier.block_size)
    trained = earlier.tokens[: earlier.sizes.trained]
    if text.is_prose:
        return repeats_of_passages(text, trained)
    return repeats_of_lines(text, earlier.tokenizer.text(trained).split("\n"), earlier.block_size)


def _measured(corpus: Corpus, text: Text) -> Documents | None:
    """Choose what shows how much of a parent's corpus is forgotten. A run on that very data forgets none."""
    if (corpus.text.sha256, corpus.is_prose) == (text.sha256, text.is_prose):
        return None
    if corpus.held_out.size:
        return corpus.held_out
    count = min(corpus.sizes.trained, max(1, int(MEASURED_TOKENS / corpus.tokens_per_document)))
    return corpus.training_documents(0, count)
