"""The names under which a run and its stored states are kept.

Each name is a hash of a text that is spelled out here. Users have files under these names, so the texts and the
tables below must never change. A field that is in no table counts only where it differs from its default, so a new
setting renames nothing, as long as its default is what runs did without it.
"""

import dataclasses
import hashlib
from collections.abc import Mapping, Sequence

from ..model.model import Model
from ..settings.settings import OPTIONS, Settings
from ..training.schedule import Schedule, Segment
from ..training.snapshot import Snapshot

RUN_DIGITS = 10
STATE_DIGITS = 16

SETTINGS = (
    "data", "prose", "column", "whole_rows", "encoding", "answer_after", "n_layer", "n_embd", "n_head", "block_size",
    "steps", "lr", "batch_size", "model", "optimizer", "precision", "weight_decay", "warmup", "init_std", "seed",
    "split_seed", "holdout", "temperature", "split",
)  # fmt: skip
BLANK_SETTINGS = ("data", "whole_rows", "encoding", "model", "temperature")  # A resumed run may change these.
SCHEDULE = ("segments", "warmup")
SEGMENT = ("first_step", "last_step", "lr", "batch_size", "first_document", "weight_decay")

# A built-in model goes by the hash of its source in 0.2.0, so that rewording gpt.py renames nothing.
BUILT_IN_MODELS = {
    "original": "0b2d44fe27607531a32f720e05b3b755f9fa53f372d4097072381b5d015bb7a5",
    "no-position": "db9499731c32e75957dbe7e335fa2aad47009161a79721162efeab95e78f135e",
    "no-attention": "e4b70a1272ba56c303788f9c467fa8004edafe61a684eb5540de7746605cb801",
    "no-mlp": "94c126814940012552fa9c85accb6399f232750c11962e06d791c28f93a6bd5f",
    "no-residual": "21ff118732d238328eeb67de49384a05091fd5e351bffd1e0a477fbe973bb38a",
    "no-norm": "859156959f792bc0ee260e85713863cc37f2749ab15df8fab2df65d813283b3e",
    "bigram": "6b749299401d2ec8d600ae3087addf0c8841eb33c01731b9b3f55f559261837d",
    "gelu": "ff7d502fa1f33f73a9904c07109a1f768781003fb8d287b163e48bc6ae292715",
}


def of_run(model: Model, settings: Settings, schedule: Schedule, data_sha256: str) -> str:
    """Return the digits of a run's id, which every repeat of the run shares."""
    texts = [repr(_model_key(model)), settings_text(settings), _schedule_text(schedule), repr(data_sha256)]
    return _digest(texts)[:RUN_DIGITS]


def of_states(settings: Settings, data_sha256: str) -> str:
    """Return the name of the folder of stored states that a run shares with its forks."""
    return _digest([settings_text(settings), repr(data_sha256)])[:STATE_DIGITS]


def of_state(snapshot: Snapshot, step: int) -> str:
    """Return a hash of what led to the state at `step`.

    The losses vouch for all updates but the last, so that one's rate and decay count too.
    """
    history = snapshot.history
    segment = snapshot.schedule.at(step - 1)
    losses = history.losses[step - 1].item(), history.totals[step].tolist()
    later_fields = _later_fields(segment._asdict(), segment._field_defaults, SEGMENT)
    last_update = snapshot.schedule.rate(step - 1), segment.weight_decay, *later_fields.items()
    return _digest([repr(_model_key(snapshot.setup.model)), repr(losses), repr(last_update)])[:STATE_DIGITS]


def settings_text(settings: Settings) -> str:
    """Spell out the settings that make a run what it is."""
    free = {name for name, option in OPTIONS.items() if option.free_on_resume}
    values = {name: value for name, value in vars(settings).items() if name not in free and name != "is_legacy"}
    return _text("Settings", values | dict.fromkeys(BLANK_SETTINGS), _defaults(settings), SETTINGS)


def _schedule_text(schedule: Schedule) -> str:
    segments = tuple(_Verbatim(_segment_text(segment)) for segment in schedule.segments)
    return _text("Schedule", vars(schedule) | {"segments": segments, "rate_at": None}, _defaults(schedule), SCHEDULE)


def _segment_text(segment: Segment) -> str:
    return _text("Segment", segment._asdict(), segment._field_defaults, SEGMENT)


class _Verbatim(str):
    """A text that appears without quotation marks inside another."""

    def __repr__(self) -> str:
        return str(self)


def _text(title: str, values: Mapping[str, object], defaults: Mapping[str, object], table: Sequence[str]) -> str:
    counted = {name: values[name] for name in table} | _later_fields(values, defaults, table)
    fields = [f"{name}={value!r}" for name, value in counted.items()]
    return f"{title}({', '.join(fields)})"


def _later_fields(
    values: Mapping[str, object], defaults: Mapping[str, object], table: Sequence[str]
) -> dict[str, object]:
    """Return the fields that are not in `table` and not at their defaults, in the order of their names."""
    later = sorted(values.keys() - table)
    return {name: values[name] for name in later if values[name] != defaults.get(name)}


def _defaults(instance: Settings | Schedule) -> dict[str, object]:
    return {field.name: field.default for field in dataclasses.fields(instance)}


def _model_key(model: Model) -> str:
    return BUILT_IN_MODELS.get(model.name, model.name) if model.is_built_in else model.sha256


def _digest(texts: list[str]) -> str:
    return hashlib.sha256(f"({', '.join(texts)})".encode()).hexdigest()
