"""The form that forks the run at the step shown."""

from ...screen.core.context import ViewContext
from ...settings.settings import Choices
from ...worker.commands import Fork
from .form import Form

ABOUT = "The fork shares the run up to here. Its rate falls from the one given to 0 at its last step."


def fork_form(context: ViewContext) -> Form:
    step = context.step
    schedule = context.snapshot.schedule
    defaults = schedule.going_on(step)

    def check(typed: Choices) -> Fork:
        changes = defaults | typed
        schedule.forked(step, changes)  # This raises for a mistake, so that the form shows it.
        return Fork(context.run.id, step, changes)

    values = {name: f"{value:.8g}" for name, value in defaults.items()}
    return Form(f"Fork at step {step}", ABOUT, values, hints=lambda _: values, check=check)
