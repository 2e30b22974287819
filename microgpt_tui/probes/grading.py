"""Which cases of a task the model gets right, and what it answers to the others."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..caching import weak_lru_cache
from ..data.cases import Cases
from ..data.list_corpus import as_list
from ..model.sampling_options import SamplingOptions
from ..training.snapshot import Snapshot
from .samples import samples
from .scratch import scratch_network

GREEDY = SamplingOptions(temperature=0.0)
PAGE = 40
PAGES_AROUND = 1


class Grades(NamedTuple):
    step: int
    trained: NDArray[np.bool_]  # [case] Each tells whether the model's answer is right.
    held_out: NDArray[np.bool_]


class Mistakes(NamedTuple):
    step: int
    cases: list[str]  # The model gets these held-out cases wrong.
    given: dict[str, str]  # For some of them, this has what the model writes instead.


@weak_lru_cache(maxsize=1)
def grades(snapshot: Snapshot) -> Grades:
    corpus = as_list(snapshot.setup.corpus)
    network = scratch_network(snapshot)

    def graded(cases: Cases) -> NDArray[np.bool_]:
        _, guesses = network.evaluate(cases.documents, guess=True)
        return cases.are_right(guesses)

    return Grades(snapshot.step, graded(corpus.trained_cases), graded(corpus.held_out_cases))


def mistakes(snapshot: Snapshot, page: int) -> Mistakes:
    """List the held-out cases that the model gets wrong, with its answers on one page of them and the adjacent ones."""
    corpus = as_list(snapshot.setup.corpus)
    wrong = [text for text, is_right in zip(corpus.held_out_texts, grades(snapshot).held_out) if not is_right]
    page = min(page, len(wrong) // PAGE)
    near = wrong[max(0, page - PAGES_AROUND) * PAGE : (page + PAGES_AROUND + 1) * PAGE]
    return Mistakes(snapshot.step, wrong, {text: _greedy(snapshot, text) for text in near})


def _greedy(snapshot: Snapshot, text: str) -> str:
    setup = snapshot.setup
    assert setup.corpus.task, "only a task has questions"
    question = setup.corpus.task.question_of(text)[: setup.shape.block_size]
    return samples(snapshot, GREEDY, 1, prefix=question).items[0].text
