"""What an edited model changed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import UserError
from ..experiments.sameness import computes_the_same
from ..model.recording.findings import Finding
from ..model.recording.mistakes import Mistake
from ..model.recording.training_rules import RATE_AT, UPDATE_WEIGHT
from ..plan import Plan
from ..training.history import Evaluation
from ..training.own_mask import notes_on_own_mask
from ..training.run import Run, divergence_message
from ..training.setup import RunSetup
from .status import Notice

MAX_PRINTED = 80
MAX_NOTES = 3


def check_reload(plan: Plan) -> None:
    """Record a saved model, and raise `UserError` if it has a mistake or does not fit the run's settings."""
    recording = plan.recording
    try:
        plan.first_snapshot(recording)
    except UserError as error:
        for function in (UPDATE_WEIGHT, RATE_AT):
            found = re.search(rf"^(def )?{function}\b", plan.model.source, re.MULTILINE)
            if found and function in str(error):
                line = plan.model.source.count("\n", 0, found.start()) + 1
                reason = f"{error}; remove that, or start a run without the flag"
                raise Mistake(reason, [line]).in_file(plan.model.name) from None
        raise


def in_short(notes: Sequence[str]) -> list[str]:
    """Keep as many notes on a model as a message has room for. The page of the model's differences has them all."""
    return (
        [*notes[: MAX_NOTES - 1], f"M lists {len(notes) - MAX_NOTES + 1} more"] if len(notes) > MAX_NOTES else [*notes]
    )


@dataclass(frozen=True)
class Comparison:
    """A reloaded run and the held-out loss before the reload, to be compared once it reaches the same step."""

    run: Run
    before: Evaluation | None
    shown: RunSetup  # This is the setup of the run that was shown before the reload.
    is_same: bool
    findings: tuple[Finding, ...]

    @classmethod
    def of(cls, run: Run, before: Evaluation | None, shown: RunSetup) -> "Comparison":
        """Compare the two models, which takes some replays of each."""
        is_same = computes_the_same(run.setup, run.schedule, shown.recording)
        return cls(run, before, shown, is_same, run.setup.recording.findings)

    def notice(self) -> Notice:
        run = self.run
        setup = run.setup
        if run.diverges_at == run.step + 1:
            why = divergence_message(run.step + 1, run.schedule.steps)
            return Notice(f"Reloaded {setup.model.title}, but {why}.", is_bad=True)
        text = f"Reloaded {setup.model.title}."
        after = run.evaluation()
        if self.is_same:
            text += " It computes the same as before."
        elif self.before and after and after.step == self.before.step > 0:
            text += f" Held-out loss at step {after.step:,}: {self.before.loss:.3f} → {after.loss:.3f}."
        if self.findings:
            notes = [
                f"Line {each.line}: {each.reason}" if each.line else f"But {each.reason}" for each in self.findings
            ]
            text += f" {'. '.join(in_short(notes))}."
        if (notes := notes_on_own_mask(setup)) and not notes_on_own_mask(self.shown):
            return Notice(f"Reloaded. {notes[0]}.")  # Its held-out loss would only mislead.
        if printed := setup.recording.printed.strip():
            text += f" It printed, last: {printed.splitlines()[-1][:MAX_PRINTED]}"
        return Notice(text)
