"""Run a script's first steps as they are, to find its parts and to have something to compare with."""

import types
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..model.recording.mistakes import FILE_NAME, Mistake
from . import sandbox
from .observer import Forward, Observer, Step
from .sandbox import Launch
from .variables import document_lists, variables_of
from .vocabulary import Vocabulary, find_vocabulary

PROVED_STEPS = 2
NO_MODEL = (
    "no function of this file was found that turns one token and its position into a list of logits, "
    "as gpt does in the original"
)


class ModelFunction(NamedTuple):
    """Where the script's model is, by which a later run of the script finds it at once."""

    name: str
    line: int
    token: str  # the names of those two parameters
    position: str

    def is_code(self, code: types.CodeType) -> bool:
        return (code.co_filename, code.co_name, code.co_firstlineno) == (FILE_NAME, self.name, self.line)


@dataclass(frozen=True)
class Anatomy:
    function: ModelFunction
    vocabulary: Vocabulary
    lists: dict[str, list[str]]  # of documents, by name
    numbers: dict[str, int]  # its variables that hold whole numbers, by the ends of their names in lower case
    batch_size: int
    seed: int
    first_document: list[int]  # its tokens
    first_logits: list[list[float]]  # at each position of that
    losses: list[float]  # of its first steps
    weights: list[dict[str, list[float]]]  # before each of those, and after the last if it got there
    left_out: frozenset[str]  # the matrices that had a gradient and did not move


def anatomy_of(launch: Launch) -> Anatomy:
    """Raises `Mistake` for a script that fails, or whose parts cannot be found."""
    weights: list[dict[str, list[float]]] = []
    variables: list[tuple[str, Any]] = []
    lists: list[list[Any]] = []

    def go_on(observer: Observer, frame: types.FrameType) -> bool:
        if not weights:
            variables.extend(variables_of(frame))
            lists.extend(document_lists(frame))
        weights.append(observer.numbers())
        return len(observer.steps) < PROVED_STEPS

    observer = Observer(go_on, traced_steps=PROVED_STEPS)
    observer.run(launch)
    forward = observer.forward
    if observer.crash and len(weights) <= PROVED_STEPS and not (forward and observer.numbers() != weights[-1]):
        raise observer.crash
    if not observer.steps:
        raise Mistake("it ended without a call of backward, so there is no training to show")
    if forward is None or forward.call.code.co_filename != FILE_NAME:
        raise Mistake(NO_MODEL, [observer.steps[0].line])
    texts = {name: thing for name, thing in variables if any(thing is each for each in lists) and type(thing[0]) is str}
    first = observer.steps[0]
    documents = _documents(first, forward)
    code = forward.call.code
    return Anatomy(
        function=ModelFunction(code.co_name, code.co_firstlineno, forward.token, forward.position),
        vocabulary=find_vocabulary(variables, documents[0], len(first.predictions[0].logits), texts, first.line),
        lists=texts,
        numbers={name.rpartition(".")[2].lower(): thing for name, thing in reversed(variables) if type(thing) is int},
        batch_size=len(documents),
        seed=sandbox.first_seed(),
        first_document=documents[0],
        first_logits=[each.logits for each in first.predictions[: len(documents[0]) - 1]],
        losses=[step.loss for step in observer.steps],
        weights=weights,
        left_out=frozenset(
            observer.with_gradient & observer.weights.keys() - observer.moved if len(weights) > 1 else ()
        ),
    )


def _documents(step: Step, forward: Forward) -> list[list[int]]:
    """Return the tokens of each document of a step, from the first that is read to the last that is predicted."""
    documents: list[list[int]] = []
    for prediction in step.predictions:
        if prediction.numbers[forward.position] == 0 or not documents:
            documents.append([-1])
        documents[-1][-1:] = [prediction.numbers[forward.token], prediction.target]
    return documents
