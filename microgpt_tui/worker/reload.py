"""What an edited model changed."""

from dataclasses import dataclass

from ..training.history import Evaluation
from ..training.own_mask import notes_on_own_mask
from ..training.run import Run, divergence_message
from .status import Notice

MAX_PRINTED = 80


@dataclass(frozen=True)
class Comparison:
    """A reloaded run and the held-out loss before the reload, to be compared once it reaches the same step."""

    run: Run
    before: Evaluation | None
    had_mask: bool  # whether the model masked its questions before, which has been said then

    def notice(self) -> Notice:
        run = self.run
        setup = run.setup
        if run.diverges_at == run.step + 1:
            why = divergence_message(run.step + 1, run.schedule.steps)
            return Notice(f"Reloaded {setup.model.title}, but {why}.", is_bad=True)
        text = f"Reloaded {setup.model.title}."
        after = run.evaluation()
        if self.before and after and after.step == self.before.step > 0:
            text += f" Held-out loss at step {after.step:,}: {self.before.loss:.3f} → {after.loss:.3f}."
        if not self.had_mask and (notes := notes_on_own_mask(setup)):
            return Notice(f"Reloaded. {notes[0]}.")  # Its held-out loss would only mislead.
        if printed := setup.recording.printed.strip():
            text += f" It printed, last: {printed.splitlines()[-1][:MAX_PRINTED]}"
        return Notice(text)
