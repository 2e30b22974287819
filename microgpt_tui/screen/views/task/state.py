"""The chosen mistake, and whether there is a task to show."""

from dataclasses import dataclass

from ....data import tasks
from ....data.tasks import Task
from ...core.context import ViewContext
from ...core.questions import Absent
from ...core.state import State

RENEWAL_SECONDS = 0.2  # how long an answer is kept while the run plays


@dataclass(frozen=True)
class TaskState(State):
    mistake: int = 0


def has_task(context: ViewContext) -> bool:
    return context.corpus.task is not None


def has_table(context: ViewContext) -> bool:
    return tasks.has_table(context.corpus.task)


def is_evaluated(context: ViewContext) -> bool:
    return has_task(context) and context.corpus.held_out.size > 0


def evaluated_task(context: ViewContext) -> Task:
    corpus = context.corpus
    if corpus.task is None:
        raise Absent("This data is not a task. --answer-after = makes one of lines such as question=answer.")
    if not corpus.held_out.size:
        raise Absent(f"No cases are held out to evaluate on: {corpus.why_none_held_out}.")
    return corpus.task
