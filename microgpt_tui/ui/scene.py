"""All that a pane or an action has to go on."""

from dataclasses import dataclass, replace

from ..data.corpus import Corpus
from ..model.shape import Shape
from ..probes.reading import readable
from ..training.history import History
from ..training.run import Run
from ..training.snapshot import Snapshot
from ..training.worker import Status, Worker
from .controls import Controls


@dataclass(frozen=True)
class Scene:
    status: Status
    run: Run
    snapshot: Snapshot
    controls: Controls
    worker: Worker
    on_tour: bool

    def frozen(self) -> "Scene":
        """For another thread, while the user goes on."""
        return replace(self, controls=replace(self.controls))

    @property
    def corpus(self) -> Corpus:
        return self.snapshot.setup.corpus

    @property
    def shape(self) -> Shape:
        return self.snapshot.setup.shape

    @property
    def history(self) -> History:
        """A tour has trained ahead, and must not give the ending away."""
        return self.snapshot.history.until(self.snapshot.step) if self.on_tour else self.snapshot.history

    @property
    def word(self) -> str:
        return self.controls.word or self.corpus.example

    @property
    def following(self) -> bool:
        """Whether attention is shown for the document being trained on, and not for the pinned word."""
        return self.controls.word == "" and self.controls.typing != "word" and self.controls.view == "live"

    @property
    def prefix(self) -> str:
        example = self.corpus.example
        start = example[: example.find("=") + 1] if self.corpus.task else example[:3]
        return start if self.controls.prefix is None else self.controls.prefix

    @property
    def letters(self) -> str:
        """Those of the prefix that the model can read."""
        return readable(self.snapshot.setup, self.prefix)

    @property
    def position(self) -> int:
        """Of the chosen letter of the prefix. The boundary before it is 0."""
        return max(0, len(self.letters) - self.controls.letters_back)

    @property
    def context(self) -> str:
        """What the model has read when it is at the chosen letter."""
        return self.letters[: self.position]

    @property
    def context_is_full(self) -> bool:
        """Whether the model could not read one more letter after the chosen one."""
        return self.position + 1 >= self.shape.block_size

    @property
    def absolute(self) -> bool:
        return bool(self.corpus.task) if self.controls.absolute is None else self.controls.absolute

    @property
    def n_heads(self) -> int:
        return self.shape.n_layer * self.shape.n_head

    @property
    def diverged(self) -> bool:
        """Whether the run can go no further than the step shown."""
        return self.run.diverges_at == self.snapshot.step + 1
