"""All that a run needs of a script, so that it need never run again."""

from dataclasses import dataclass
from typing import Any

from ..api import Shape
from ..arrays import Floats
from ..model.recording.source_to_tape import RecordedSource
from .anatomy import ModelFunction
from .vocabulary import Vocabulary


@dataclass(frozen=True, eq=False)
class Script:
    sha256: str  # of its source, arguments, seed, documents and first weights
    recorded: RecordedSource
    shape: Shape
    function: ModelFunction
    vocabulary: Vocabulary
    documents: list[str]  # in the order in which it reads them, and then those that are held out
    holdout: int
    choices: dict[str, Any]  # its own steps, rate, batch, clipping and seed, by the names of the settings
    first_weights: Floats
    frozen: frozenset[str]  # the matrices that its optimiser leaves out
    random_state: Any  # of `random` after its last step, from which it draws its samples; None if that is not known
    first_document: list[int]  # its tokens
    own_logits: Floats  # [position, token] for that document, as the script computed them itself
    own_losses: list[float]  # of its first steps, as it took them itself
    own_weights: list[Floats]  # after each of those
    why_not_followed: str  # empty if its loop could be followed
    notes: list[str]
    held_out_note: str
    is_reseeded: bool  # whether it was given another seed than its own
