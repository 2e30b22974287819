"""The evaluation that goes with the step shown."""

from ...probes.forward import held_out
from ...training.history import Evaluation
from ..core.context import ViewContext
from ..core.questions import Question, question


def ask(context: ViewContext) -> Question[Evaluation] | None:
    """Ask for an evaluation of the paused step, which may lie between two of the run's own."""
    if context.status.playing or not context.corpus.held_out.size:
        return None
    return question(held_out).slow()


def shown(context: ViewContext) -> Evaluation | None:
    """Return the evaluation of the step shown or, until that has come, the latest one before it."""
    evaluation = context.answer_if_ready(ask)
    if evaluation is None or evaluation.step != context.step:
        return context.history.evaluation_at(context.step)
    return evaluation
