"""Open a script: all that a run needs of it, found in three quick runs. This is a child process's job."""

import hashlib
from typing import Any

import numpy as np

from ..api import Shape
from ..engine.lowering import lower
from ..engine.recorder import record
from ..model.recording import contract
from ..model.recording.mistakes import Mistake
from ..model.recording.parts.found_labels import with_found_labels
from ..model.recording.source_to_tape import RecordedSource
from .anatomy import Anatomy, anatomy_of
from .dry_run import DryRun, dry_run
from .model_graph import ScriptProgram, SharingRecorder
from .reading_order import ReadingOrder, reading_order
from .sandbox import Launch
from .script import Script
from .updates import NotFollowed, Rule, rule_of

CONTEXT_NAMES = ("block_size", "context", "context_length", "max_seq_len", "seq_len", "n_ctx")


def open_script(launch: Launch) -> Script:
    """Raises `Mistake`."""
    anatomy = anatomy_of(launch)
    loop = dry_run(launch, anatomy)
    rule, why_not_followed = _rule(loop)
    vocabulary = anatomy.vocabulary
    read = [] if loop.problem else [vocabulary.decoded(tokens) for tokens in loop.documents]
    order = reading_order(read, anatomy.lists)
    program = ScriptProgram(launch, anatomy.function, vocabulary, list(anatomy.weights[-1]))
    if program.first_weights != program.flat(anatomy.weights[0]):
        raise Mistake("its first weights differ each time that it runs, so no run could be repeated; give it a seed")
    shape = _shape(anatomy, order, program.sizes)
    notes = SharingRecorder()
    graph = record(program.program(notes), program.sizes, shape.block_size + 1, notes)
    if breach := contract.find_breach(graph, shape):
        raise Mistake(breach.reason, [anatomy.function.line])
    graph = with_found_labels(graph, shape, program.sizes)
    choices: dict[str, Any] = {"batch_size": anatomy.batch_size, "seed": anatomy.seed}
    if rule:
        choices |= {"steps": len(loop.updates), "lr": rule.lr, "clip": rule.clip}
    if loop.second_loop:
        order.notes.append(f"a second loop, which calls backward on line {loop.second_loop}, is left out")
    if wrong := program.stand_in.wrong_slopes:
        order.notes.append(
            f"{', '.join(wrong)} trains with its own slope, which is not the true one; see microgpt-tui check"
        )
    first_weights = np.array(program.first_weights)
    facts = launch.source, launch.arguments, order.trained, order.held_out
    return Script(
        sha256=hashlib.sha256(repr(facts).encode() + first_weights.tobytes()).hexdigest(),
        recorded=RecordedSource(program.matrices, lower(graph), rule and rule.optimizer, rule and rule.rate_at),
        shape=shape,
        function=anatomy.function,
        vocabulary=vocabulary,
        documents=order.trained + order.held_out,
        holdout=len(order.held_out),
        choices=choices,
        first_weights=first_weights,
        frozen=anatomy.left_out & loop.not_listed if loop.not_listed else anatomy.left_out,
        random_state=loop.random_state,
        first_document=[vocabulary.as_input.index(token) for token in anatomy.first_document],
        own_logits=np.array(anatomy.first_logits)[:, vocabulary.as_output],
        own_losses=anatomy.losses,
        own_weights=[np.array(program.flat(numbers)) for numbers in anatomy.weights[1:]],
        why_not_followed=why_not_followed,
        notes=order.notes,
        held_out_note=order.held_out_note,
        is_reseeded=launch.seed is not None,
    )


def _rule(loop: DryRun) -> tuple[Rule | None, str]:
    """Return the script's update, or else why it could not be followed."""
    if loop.problem or not loop.updates:
        return None, loop.problem or "the first weight of its list never moves"
    try:
        return rule_of(loop.updates, loop.state_names, loop.first_state), ""
    except NotFollowed as reason:
        return None, str(reason)


def _shape(anatomy: Anatomy, order: ReadingOrder, sizes: dict[str, tuple[int, int]]) -> Shape:
    """Work out the context. The other sizes only describe the run, and go by their usual names."""
    numbers = anatomy.numbers
    vocab_size = len(anatomy.vocabulary.as_input)
    longest = max(map(len, order.trained + order.held_out)) + 1
    context = order.longest_read or next((numbers[name] for name in CONTEXT_NAMES if name in numbers), longest)
    width = next((columns for rows, columns in sizes.values() if rows == vocab_size), 1)
    n_head = numbers.get("n_head", 1)
    return Shape(
        vocab_size, max(1, numbers.get("n_layer", 1)), width, n_head if n_head and width % n_head == 0 else 1, context
    )
