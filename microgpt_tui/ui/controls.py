"""What the user has chosen to look at. None of it touches the run."""

from dataclasses import dataclass, field

from ..model.sampling_options import HeadsOff, SamplingOptions
from ..probes.nodes import LOSS

MAX_TEMPERATURE = 2.0
TEMPERATURE_STEP = 0.05


@dataclass
class Controls:
    temperature: float
    view: str = "live"
    zoom: int = 0  # the number of the pane that fills the view, or 0
    redraws: int = 0
    comparing: bool = False  # once runs have been switched between
    typing: str = ""  # the name of the field that keys go into
    typed_step: str = ""
    help_line: int | None = None  # the first in sight, while the help is open

    # Loss
    smoothing: float = 1.0
    log_steps: bool = False

    # Attention
    word: str | None = None  # None is the data's own example; empty follows the document being trained on
    absolute: bool | None = None  # None is absolute for tasks only
    one_head: bool = False
    first_head: int = 0  # counted through all layers
    heads_in_sight: int = 1
    scroll: tuple[int, int] = (0, 0)

    # Data
    vocabulary_page: int = 0

    # Prompt
    prefix: str | None = None  # None is the start of the data's example
    letters_back: int = 0  # from the last letter to the chosen one
    head: int = 0
    off: HeadsOff = frozenset()
    top_k: int = 0
    top_p: float = 1.0

    # Weights
    matrix: int = 0
    showing: str = "values"
    cell: tuple[int, int] = (0, 0)

    # Graph
    trail: list[int] = field(default_factory=lambda: [LOSS])
    link: int = 0
    among_consumers: bool = False
    member: int = 0  # of the batch

    @property
    def sampling_options(self) -> SamplingOptions:
        return SamplingOptions(self.temperature, self.top_k, self.top_p)

    def set_temperature(self, temperature: float) -> None:
        self.temperature = round(
            min(MAX_TEMPERATURE, max(0, round(temperature / TEMPERATURE_STEP) * TEMPERATURE_STEP)), 2
        )

    def for_another_model(self) -> "Controls":
        """Keeps the choices that mean the same whatever the data and the shape."""
        kept = (
            "temperature",
            "view",
            "zoom",
            "redraws",
            "comparing",
            "smoothing",
            "log_steps",
            "top_k",
            "top_p",
            "showing",
        )
        return Controls(**{name: getattr(self, name) for name in kept})
