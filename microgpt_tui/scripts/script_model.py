"""A script that has been opened, as the model of a run."""

import functools
from dataclasses import dataclass, field, replace
from typing import Any

from ..data.text import Text, from_documents
from ..model.recording.mistakes import Mistake
from ..model.recording.recorded_model import RecordedModel
from .child import launch_of, run_script_job
from .script import Script


@dataclass(frozen=True, kw_only=True)
class ScriptModel(RecordedModel):
    script: Script = field(repr=False)
    is_faithful: bool = True  # whether the run is known to be the script's own
    proof: str = ""  # what comparing the two has shown

    @property
    def title(self) -> str:
        return super().title if self.is_faithful else f"≈ {super().title}"

    @property
    def text(self) -> Text:
        return _text_of(self.script, self.setting)

    @property
    def notes(self) -> list[str]:
        notes = self.proof, *self.script.notes, self.script.held_out_note
        return [note for note in notes if note]

    def holding_out(self, held: list[str]) -> "ScriptModel":
        """Return the same script with these documents in place of its own held-out ones, and never trained on."""
        script = self.script
        context = script.shape.block_size  # Documents that agree so far are the same to the model.
        unwanted = {document[:context] for document in held}
        own = script.documents[: len(script.documents) - script.holdout]
        trained = [document for document in own if document[:context] not in unwanted]
        return replace(self, script=replace(script, documents=trained + held, holdout=len(held), held_out_note=""))

    def traced_lines(self, n_positions: int) -> Any:
        from .script_lines import trace_script  # so that a run which never shows its lines does not load it

        if self.path is None:
            raise Mistake("a script runs only when you name it, so give it with --model")
        script = self.script
        facts = script.function, script.vocabulary, list(script.recorded.matrices), script.shape.block_size + 1
        seed = script.choices["seed"] if script.is_reseeded else None
        return run_script_job(functools.partial(trace_script, *facts, n_positions), launch_of(self, seed))


def as_plain_list(text: Text) -> Text:
    """Return a script's documents as data for another model. Only a copy can give them again, as for a pipe."""
    return replace(from_documents(text.sources, sorted(text.documents)), transient=True)


@functools.lru_cache(maxsize=1)
def _text_of(script: Script, source: str) -> Text:
    """Return the script's documents, with all of its symbols, whether they occur or not."""
    return replace(from_documents([source], script.documents), symbols=script.vocabulary.symbols, is_ordered=True)
