"""The settings of a run. Flags, forms, run labels, tours and checkpoints all follow from the fields here."""

from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field, fields, replace
from typing import Any, NamedTuple

from ..errors import UserError
from ..model.optimizers import OPTIMIZERS
from ..model.variants import ORIGINAL
from ..shape import MAX_RECORDING_BYTES, Shape
from .parsers import AnyText, Number, OneOf, OneOfNumbers, Parser, SomeTexts, WholeNumber, YesOrNo

Choices = dict[str, Any]  # by option name; what is absent follows from the rest

MAX_STEPS = 20_000_000
MAX_LR = 1_000_000
BASE_LR = 0.01
MIN_CONTEXT = 16
MAX_CONTEXT = 128
MAX_HOLDOUT = 1000
DEFAULT_SEEDS = 5
SCHEDULES = ("linear", "cosine", "constant")
DEFAULT_FILE = "input.txt"
DEFAULT_DATA = "names"


@dataclass(frozen=True)
class Option:
    parser: Parser
    about: str
    default: Any = None
    derived: str = ""  # how the default follows from the rest, where there is no fixed one
    form_label: str = ""  # without one, it is not in the forms
    run_label: str = ""  # without one, it does not set runs apart in a legend
    is_optional: bool = False  # it may stay None
    is_for_cases: bool = False  # it decides what is held out, so compared runs must share it
    free_on_resume: bool = False  # it does not change the run, or is checked in another way

    @property
    def help(self) -> str:
        default = self.derived if self.default is None else self.default
        return self.about if default == "" or default is False else f"{self.about} ({default})"


def setting(parser: Parser, about: str, default: Any = None, *, label: str = "", **details: Any) -> Any:
    """Declare a field of `Settings`. `label` serves in forms and legends alike."""
    details.setdefault("form_label", label)
    details.setdefault("run_label", label)
    option = Option(parser, about, default, **details)
    return field(
        default=MISSING if default is None and not option.is_optional else default, metadata={"option": option}
    )


class DataSettings(NamedTuple):
    """The settings that decide, together with the text, which cases are held out."""

    holdout: int
    split_seed: int
    block_size: int
    split: bool
    answer_after: str | None


SEED = WholeNumber(-(2**63), 2**64)


@dataclass(frozen=True, kw_only=True)
class Settings:
    data: tuple[str, ...] = setting(
        SomeTexts(),
        "a file, folder, URL, built-in name, or - for standard input; it can be repeated",
        derived=f"{DEFAULT_FILE} if there is one, else {DEFAULT_DATA}",
        form_label="data",
        is_for_cases=True,
        free_on_resume=True,
    )
    prose: bool = setting(
        YesOrNo(),
        "train on the text as it runs, not on a list of lines; it has its own defaults and presets",
        False,
        form_label="prose",
        is_for_cases=True,
    )
    column: str | None = setting(
        AnyText(),
        "the column of a CSV or TSV file, by name or number, or the field of a JSONL file",
        form_label="column",
        is_optional=True,
        is_for_cases=True,
    )
    whole_rows: bool = setting(
        YesOrNo(), "read a CSV, TSV or JSONL file as plain lines", False, is_for_cases=True, free_on_resume=True
    )
    encoding: str = setting(
        AnyText(),
        "how the data's bytes are read",
        derived="a download's charset, else utf-8",
        is_for_cases=True,
        free_on_resume=True,
    )
    answer_after: str | None = setting(
        AnyText(),
        "makes a task of lines such as question=answer, with an accuracy",
        derived="none",
        is_optional=True,
        is_for_cases=True,
    )
    answer_only: bool = setting(
        YesOrNo(), "train and score a task on its answers alone, not on its questions", False, label="answer only"
    )
    parent: str | None = setting(
        AnyText(),
        "start from the weights of this checkpoint, or of this id of microgpt-tui runs",
        form_label="from",
        run_label="parent",
        is_optional=True,
        is_for_cases=True,
        free_on_resume=True,
    )
    freeze: tuple[str, ...] | None = setting(
        SomeTexts(),
        "hold still the matrices whose names match, such as 'layer0.*'; it can be repeated",
        form_label="freeze",
        run_label="frozen",
        is_optional=True,
    )
    n_layer: int = setting(WholeNumber(1, 1000), "layers", 1, label="layers")
    n_embd: int = setting(WholeNumber(1, 100_000), "width", 16, label="width")
    n_head: int = setting(WholeNumber(1, 100_000), "attention heads; must divide the width", 4, label="heads")
    block_size: int = setting(
        WholeNumber(1, 100_000),
        "context; longer lines are cut",
        derived=f"the longest line + 1, from {MIN_CONTEXT} to {MAX_CONTEXT}",
        label="context",
        is_for_cases=True,
    )
    steps: int = setting(WholeNumber(1, MAX_STEPS), "how many updates to make", 1000, label="steps")
    lr: float = setting(
        Number(0, MAX_LR),
        "learning rate at the start",
        derived=f"{BASE_LR}, adjusted to the shape and batch",
        form_label="rate",
        run_label="lr",
    )
    batch_size: int = setting(WholeNumber(1, 4096), "documents in each step", 1, label="batch")
    model: str = setting(
        AnyText(),
        "a model's file, your own microgpt.py, or a name from: microgpt-tui model --list",
        ORIGINAL,
        form_label="model",
        free_on_resume=True,
    )
    optimizer: str = setting(OneOf(tuple(OPTIMIZERS)), " or ".join(OPTIMIZERS), "adam", label="optimizer")
    precision: int = setting(
        OneOfNumbers((32, 64)),
        "bits of each number, 32 or 64",
        derived="64 for a list at a batch of 1, as in the original, else 32",
        run_label="precision",
    )
    weight_decay: float = setting(
        Number(0, 1000), "each step shrinks the weights by the rate times this", 0.0, label="decay"
    )
    warmup: int = setting(WholeNumber(0, MAX_STEPS), "steps over which the rate first rises", 0, label="warmup")
    schedule: str = setting(
        OneOf(SCHEDULES), "how the rate falls: linear, cosine or constant", SCHEDULES[0], run_label="schedule"
    )
    clip: float = setting(
        Number(0, MAX_LR), "the longest that a step's gradient may be; 0 is no limit", 0.0, run_label="clip"
    )
    init_std: float = setting(Number(0, 1000), "spread of the first weights", 0.08, label="init std")
    seed: int = setting(SEED, "for the shuffle, the first weights and the samples", 42, label="seed")
    split_seed: int | None = setting(
        SEED,
        "fixes which documents are held out, whatever the seed",
        derived="the seed",
        run_label="split seed",
        is_optional=True,
        is_for_cases=True,
    )
    holdout: int = setting(
        WholeNumber(0, 100_000_000),
        "documents kept out of training; of prose, characters",
        derived=f"a tenth, at most {MAX_HOLDOUT:,}",
        run_label="holdout",
        is_for_cases=True,
    )
    temperature: float = setting(Number(0, 100), "of the samples; 0 is greedy", 0.5, free_on_resume=True)
    split: bool  # lines that outgrow the context are split, not cut
    # Releases up to 0.2.0 read some data and drew some numbers differently, and the runs that they began keep to that.
    is_legacy: bool = field(default=False, repr=False)
    # A fine-tuned run goes by this hash of its parent's weights, since `parent` is only a name to show.
    parent_sha256: str | None = field(default=None, repr=False)
    script_sha256: str | None = field(default=None, repr=False)  # of all that was taken from a stand-alone script

    def shape(self, symbols: str) -> Shape:
        return Shape(len(symbols) + 1, self.n_layer, self.n_embd, self.n_head, self.block_size)

    @property
    def data_settings(self) -> DataSettings:
        if self.prose:  # nothing is shuffled, and any context is evaluated on the same characters
            return DataSettings(self.holdout, split_seed=0, block_size=0, split=False, answer_after=None)
        split_seed = self.seed if self.split_seed is None else self.split_seed
        return DataSettings(self.holdout, split_seed, self.block_size, self.split, self.answer_after)

    def recipe(self) -> "Settings":
        """Return these settings without those that a resumed run may change."""
        blanks: Choices = {name: None for name, option in OPTIONS.items() if option.free_on_resume}
        return replace(self, **blanks)

    def check(self, symbols: str) -> None:
        if self.n_embd % self.n_head:
            raise UserError(f"--n-head {self.n_head} does not divide the width, --n-embd {self.n_embd}")
        needed = self.shape(symbols).recording_bytes
        if needed > MAX_RECORDING_BYTES:
            raise UserError(
                f"recording this model would take about {needed / 1e9:,.1f} GB, over the limit of "
                f"{MAX_RECORDING_BYTES / 1e9:.0f} GB; lower --n-embd, --n-layer, --n-head or --block-size"
            )


_FIELDS: dict[str, Option] = {each.name: each.metadata["option"] for each in fields(Settings) if each.metadata}
DEFAULTS: Choices = {name: option.default for name, option in _FIELDS.items() if option.default is not None}

_SMALL: Choices = {"n_layer": 2, "n_embd": 32, "n_head": 4, "batch_size": 32, "steps": 3000, "lr": 0.006}
_MEDIUM: Choices = {"n_layer": 4, "n_embd": 48, "n_head": 8, "batch_size": 32, "steps": 4200, "lr": 0.005}
_ORIGINAL: Choices = {name: (DEFAULTS | {"lr": BASE_LR})[name] for name in _SMALL}
PRESETS = {"original": _ORIGINAL, "small": _SMALL, "medium": _MEDIUM}

_PROSE: Choices = {
    "n_layer": 2,
    "n_embd": 48,
    "n_head": 4,
    "block_size": 32,
    "batch_size": 16,
    "steps": 2000,
    "lr": 0.01,
    "warmup": 100,
}
PROSE_PRESETS = {
    "original": _PROSE,
    "small": _PROSE | {"n_layer": 3, "n_embd": 64, "steps": 4000, "lr": 0.006},
    "medium": _PROSE | {"n_layer": 3, "n_embd": 64, "block_size": 64, "steps": 8000, "lr": 0.005, "warmup": 200},
}
_PRESET = Option(OneOf(tuple(PRESETS)), f"one of {', '.join(PRESETS)}; other flags override it", form_label="preset")

OPTIONS = {"data": _FIELDS["data"], "preset": _PRESET} | _FIELDS
"""All that a user may choose about a run, in the order in which it is offered."""

SHARED_BY_COMPARED = [
    *(name for name, option in OPTIONS.items() if option.is_for_cases),
    "seed",
    "temperature",
    "freeze",
]


def key_of(name: str) -> str:
    """Return what users call an option. Python reserves the word for one of them."""
    return "from" if name == "parent" else name


def flag(name: str) -> str:
    return "--" + key_of(name).replace("_", "-")


def checked(given: Mapping[str, object]) -> Choices:
    choices = {}
    for name, value in given.items():
        if value is None and OPTIONS[name].is_optional:
            continue
        try:
            choices[name] = OPTIONS[name].parser.parse(value)
        except ValueError as error:
            raise UserError(f"{flag(name)} {error}, not {value!r}") from None
    return choices
