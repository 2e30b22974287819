"""The form that forks the run at the step shown."""

from ...errors import UserError
from ...screen.core.context import ViewContext
from ...training.commands import Fork
from ...training.settings import MAX_STEPS, Choices
from ...training.snapshot import Snapshot
from .form import Form

ABOUT = "The fork shares the run up to here. Its rate falls from the one given to 0 at its last step."


def fork_form(context: ViewContext) -> Form:
    step = context.step
    defaults = _going_on(context.snapshot)

    def check(typed: Choices) -> Fork:
        changes = defaults | typed
        if changes["steps"] <= step:
            raise UserError(f"steps counts from the very start, so it must be more than {step}")
        return Fork(context.run.id, step, changes)

    values = {name: f"{value:.8g}" for name, value in defaults.items()}
    return Form(f"Fork at step {step}", ABOUT, values, hints=lambda _: values, check=check)


def _going_on(snapshot: Snapshot) -> Choices:
    """What changes nothing or, at the end, trains as long again at half the rate."""
    schedule = snapshot.schedule
    segment = schedule.at(snapshot.step)
    if snapshot.done:
        return segment.choices | {"lr": segment.lr / 2, "steps": min(2 * snapshot.step, MAX_STEPS)}
    [rate] = segment.rates(snapshot.step, snapshot.step + 1).tolist()  # any warm-up goes on in the fork
    return segment.choices | {"lr": rate, "steps": schedule.steps}
