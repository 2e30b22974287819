"""Notice a model whose own loss leaves out the questions, although the curves and samples still cover them."""

from __future__ import annotations

import shlex
from typing import NamedTuple

import numpy as np

from .. import glyphs
from ..data.tasks import Task
from ..model.recording.labels import LOGITS
from .setup import RunSetup

N_DOCUMENTS = 16


class _Document(NamedTuple):
    text: str
    n_masked: int  # The loss sends no gradient to the logits of this many first positions.


def notes_on_own_mask(setup: RunSetup) -> list[str]:
    """Point a model that masks its questions to the flag that does so for the curves and samples too."""
    corpus = setup.corpus
    if corpus.is_prose or corpus.answer_only or setup.recording.trains_on_cross_entropy:
        return []
    documents = _documents_with_gradients(setup)
    if corpus.task:
        flags = "--answer-only" if _masks_questions(documents, corpus.task) else ""
    else:
        separator = _masked_until(documents)
        flags = separator and f"--answer-after {shlex.quote(glyphs.escape_controls(separator))} --answer-only"
    if not flags:
        return []
    return [f"{setup.model.title} masks the questions, but the curves and samples still cover them: use {flags}"]


def _documents_with_gradients(setup: RunSetup) -> list[_Document]:
    """Make a backward pass on each of the first documents, and leave out those that teach the model nothing."""
    network = setup.network(n_threads=1)
    network.weights[:] = setup.initial_weights
    batch = setup.corpus.training_documents(0, N_DOCUMENTS)
    logits = network.tape.table(LOGITS)
    documents = []
    for member, length in enumerate(batch.lengths.tolist()):
        network.backward_pass(batch, 0, member)
        has_gradient = np.any(network.grads[logits[:length]] != 0, axis=1)
        if has_gradient.any():
            text = setup.corpus.tokenizer.text(batch.tokens_of(member)[1:-1])
            documents.append(_Document(text, n_masked=int(has_gradient.argmax())))
    return documents


def _masks_questions(documents: list[_Document], task: Task) -> bool:
    """Tell whether no letter of a question is trained on. A mask may fall on either side of the separator."""
    n_letters = [len(text.partition(task.separator)[0]) for text, _ in documents]
    return any(n_letters) and all(document.n_masked >= count for document, count in zip(documents, n_letters))


def _masked_until(documents: list[_Document]) -> str:
    """Return the character up to whose first place every document is masked, or an empty text if there is none."""
    if len({document.text for document in documents}) < 2:
        return ""
    for offset in (-1, 0):  # The separator is the last character that is masked, or the first that is not.
        places = [document.n_masked + offset for document in documents]
        separator = documents[0].text[places[0] : places[0] + 1]
        if separator and max(places) > 0 and places == [document.text.find(separator) for document in documents]:
            return separator
    return ""
