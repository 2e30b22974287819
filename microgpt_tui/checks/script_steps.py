"""Judge what a script's own training steps did."""

import math
import re
import time
import types

import numpy as np

from ..scripts.observer import Forward, Observer, Step
from ..scripts.variables import document_lists
from . import behaviour
from .behaviour import Place
from .findings import Finding, Severity

OWN_STEPS = 2  # that read the script's own documents; all later ones read one document
TRACED_STEPS = OWN_STEPS + 2  # enough to see that they do
MAX_STEPS = 40
FAIR_TRIAL = 8  # steps, after which a loss should have fallen
MAX_SECONDS = 5.0
FREEZING = re.compile(r"froz|freez|trainable", re.IGNORECASE)
ADAPTER = re.compile(r"lora|adapter|[._][ab]$", re.IGNORECASE)


def go_on(observer: Observer, frame: types.FrameType) -> bool:
    """Let a script take a few steps of its own, and then steps on one short document until it has learned that."""
    n_steps = len(observer.steps)
    if n_steps == OWN_STEPS - 1:
        for documents in document_lists(frame):
            shortest = min(documents[:200], key=lambda document: (len(document) < 3, len(document)))
            documents[:] = [shortest] * len(documents)
    is_late = n_steps > 1 and time.process_time() - observer.began_training > MAX_SECONDS
    losses = [step.loss for step in _on_one_document(observer.steps)]
    is_hopeless = n_steps >= TRACED_STEPS and not losses
    return not (is_late or is_hopeless or n_steps >= MAX_STEPS or behaviour.has_learned(losses))


def _on_one_document(steps: list[Step]) -> list[Step]:
    """Return the steps after the script's own, if they all read the same."""
    documents = [[(each.numbers, each.target) for each in step.predictions] for step in steps[OWN_STEPS:TRACED_STEPS]]
    return steps[OWN_STEPS:] if documents and documents[0] and documents[0] == documents[-1] else []


def by_heart(steps: list[Step]) -> list[Finding]:
    place = Place("", steps[0].line)
    broken = next((number for number, step in enumerate(steps, start=1) if not math.isfinite(step.loss)), None)
    if broken:
        return [Finding(Severity.ERROR, *place, f"the loss is {steps[broken - 1].loss} at step {broken}")]
    losses = [step.loss for step in _on_one_document(steps)]
    is_stuck = len(losses) > FAIR_TRIAL and losses[-1] >= losses[0]
    if behaviour.has_learned(losses) or is_stuck or (losses and len(steps) == MAX_STEPS):
        return behaviour.by_heart(losses, place)
    why = "its steps are too few or too slow" if losses or len(steps) <= OWN_STEPS else "it reads no list of documents"
    return [Finding(Severity.UNCHECKED, "", None, f"whether it learns one document by heart, because {why}")]


def first_loss(step: Step) -> list[Finding]:
    logits = np.array([each.logits for each in step.predictions])
    targets = [each.target for each in step.predictions]
    with np.errstate(all="ignore"):
        loss = np.mean(np.logaddexp.reduce(logits, axis=1) - logits[np.arange(len(targets)), targets])
    return behaviour.first_loss(float(loss), logits.shape[1], Place("", step.line))


def peeking(steps: list[Step], forward: Forward) -> list[Finding]:
    """Find a loss that asks for the token that the model was just given."""
    predictions = [each for step in steps[:OWN_STEPS] for each in step.predictions]
    if not all(each.target == each.numbers[forward.token] for each in predictions):
        return []
    text = (
        f"the model is given the token that it must predict: at all {len(predictions)} positions of the first steps, "
        f"the loss asks for {forward.token} itself, and not for the token after it"
    )
    return [Finding(Severity.ERROR, forward.call.code.co_name, steps[0].line, text)]


def old_gradients(steps: list[Step]) -> list[Finding]:
    if len(steps) < 2:
        return [Finding(Severity.UNCHECKED, "", None, "whether gradients are cleared, because it took only one step")]
    if not steps[1].has_old_gradients:
        return []
    text = "gradients are never cleared: the second step's backward adds to those of the first; set each .grad to 0"
    return [Finding(Severity.ERROR, "", steps[1].line, text)]


def left_out(observer: Observer, source: str) -> list[Finding]:
    """Find the matrices that get gradients and never move."""
    still = [name for name in observer.weights if name in observer.with_gradient - observer.moved]
    if len(observer.steps) < 2:
        return [Finding(Severity.UNCHECKED, "", None, "whether every matrix moves, because it took only one step")]
    text = f"the optimiser leaves this out: it had a gradient, but did not move in {len(observer.steps)} steps"
    frozen = [name for name in still if _is_frozen_on_purpose(name, observer.moved, source)]
    kinds = {Severity.ERROR: [name for name in still if name not in frozen], Severity.REMARK: frozen}
    return [Finding(kind, listed(names), line_naming(names[0], source), text) for kind, names in kinds.items() if names]


def _is_frozen_on_purpose(matrix: str, moved: set[str], source: str) -> bool:
    """Tell whether only adapters train, or this matrix has one, or a line that speaks of freezing names it."""
    trains_only_adapters = bool(moved) and all(ADAPTER.search(name) for name in moved)
    has_adapter = any(name.startswith(matrix) and ADAPTER.search(name) for name in moved)
    own_name = re.sub(r"(\.\d+)+$", "", matrix).rpartition(".")[2]
    is_named = any(own_name in line and FREEZING.search(line) for line in source.split("\n"))
    return trains_only_adapters or has_adapter or is_named


def listed(names: list[str], most: int = 4) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def line_naming(matrix: str, source: str) -> int | None:
    """Find the first line that makes a matrix, by the end of its name, which may be put together from parts."""
    pieces = re.split(r"\d+", matrix.rpartition(".")[2])
    for pattern in (re.escape(matrix.rpartition(".")[2]), r"(\d+|\{\w+\})".join(map(re.escape, pieces))):
        if found := re.search(rf"""^[^#\n]*\b{pattern}(["'](\] *=[^=]| *[:,)])| *=[^=])""", source, re.MULTILINE):
            return source.count("\n", 0, found.start()) + 1
    return None
