"""The held-out test that goes with the step shown."""

from ...probes.forward import held_out
from ...training.history import Evaluation
from ..core.context import ViewContext
from ..core.questions import Question, question


def ask(context: ViewContext) -> Question[Evaluation] | None:
    """A paused step that lies between two tests gets one of its own."""
    if context.status.playing or not context.corpus.held_out.size:
        return None
    return question(held_out).slow()


def shown(context: ViewContext) -> Evaluation | None:
    """Until that has come, the latest."""
    evaluation = context.answer_if_ready(ask)
    if evaluation is None or evaluation.step != context.step:
        return context.history.evaluation_at(context.step)
    return evaluation
