"""A run as one safetensors file. docs/checkpoints.md describes the format."""

from __future__ import annotations

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import safetensors
import safetensors.numpy

from ..arrays import Floats
from ..errors import UserError
from ..files import write_whole
from ..model import gpt, weights
from ..model.shape import Shape
from .history import Exam, History, Journal
from .options import OPTIONS, checked
from .schedule import Schedule, Segment
from .settings import Settings
from .snapshot import Snapshot, State

FORMAT, VERSION = "microgpt-tui", 1
PARTS = ("", "adam.m.", "adam.v.")


@dataclass(frozen=True, eq=False)
class Checkpoint:
    settings: Settings
    schedule: Schedule
    symbols: str
    data_sha256: str
    state: State
    history: History
    shown_step: int  # where the dashboard stood, if it had been wound back

    @classmethod
    def of(cls, snapshot: Snapshot, shown_step: int | None = None) -> Checkpoint:
        origin, text, step = snapshot.origin, snapshot.origin.corpus.text, snapshot.step
        history, shown = snapshot.history.until(step), step if shown_step is None else min(step, shown_step)
        return cls(origin.settings, snapshot.schedule, text.symbols, text.sha256, snapshot.state, history, shown)

    @property
    def shape(self) -> Shape:
        return self.settings.shape(self.symbols)

    def write(self, path: Path, private: bool = False) -> None:
        tensors = {"history.loss": self.history.losses, "history.held_out": np.reshape(self.history.exams, (-1, 3))}
        for prefix, flat in zip(PARTS, (self.state.weights, self.state.m, self.state.v)):
            tensors |= {prefix + name: matrix for name, matrix in weights.by_name(self.shape, flat).items()}
        facts = {
            "version": VERSION,
            "step": self.state.step,
            "shown_step": self.shown_step,
            "settings": asdict(self.settings),
            "schedule": [segment._asdict() for segment in self.schedule.segments],
            "vocabulary": list(self.symbols),
            "data_sha256": self.data_sha256,
        }
        metadata = {"format": FORMAT} | {key: json.dumps(value) for key, value in facts.items()}
        write_whole(
            path, safetensors.numpy.save(tensors, metadata | {"checksum": _checksum(metadata, tensors)}), private
        )


def read(path: Path) -> Checkpoint:
    try:
        if not path.is_file():
            raise UserError(f"{path}: no such file")
        with safetensors.safe_open(path, "np") as file:
            metadata = file.metadata() or {}
            if metadata.get("format") != FORMAT:
                raise UserError(f"{path} is a safetensors file, but not a checkpoint of microgpt-tui")
            if (version := int(metadata["version"])) > VERSION:
                raise UserError(f"{path} has format version {version}, and this release reads {VERSION}; upgrade")
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if metadata.pop("checksum") != _checksum(metadata, tensors):
            raise ValueError("its checksum does not match")
        return _parse(metadata, tensors)
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror or error}") from None
    except safetensors.SafetensorError:
        raise UserError(f"{path} is not a checkpoint, or is cut off") from None
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise UserError(f"{path} is damaged: {f'it lacks {error}' if isinstance(error, KeyError) else error}") from None


def _checksum(metadata: dict[str, str], tensors: dict[str, Floats]) -> str:
    digest = hashlib.sha256(json.dumps(metadata, sort_keys=True).encode())
    for name in sorted(tensors):
        digest.update(tensors[name].tobytes())
    return digest.hexdigest()


def _parse(metadata: dict[str, str], tensors: dict[str, Floats]) -> Checkpoint:
    """Checks everything that the compiled loops rely on, because they check nothing."""
    facts = {key: json.loads(value) for key, value in metadata.items() if key != "format"}
    given, symbols, step = facts["settings"], "".join(facts["vocabulary"]), int(facts["step"])
    try:
        settings = Settings(split=bool(given.pop("split")), **checked(given))
        settings.check(symbols)
    except UserError as error:
        raise ValueError(error) from None
    if not symbols or list(symbols) != sorted(set(symbols) - {"\n", "\0"}):
        raise ValueError("its vocabulary is not a sorted list of characters")
    symbols.encode()
    sizes, flats = gpt.matrices(settings.shape(symbols)), []
    for prefix in PARTS:
        if any(tensors[prefix + name].shape != size for name, size in sizes.items()):
            raise ValueError("its weights do not fit the model")
        flats.append(np.concatenate([tensors[prefix + name].ravel() for name in sizes], dtype=np.float64))
    schedule, shown = _schedule(facts["schedule"]), int(facts["shown_step"])
    if not 0 <= shown <= step <= schedule.steps or tensors["history.loss"].shape != (step,):
        raise ValueError("its step does not fit its history")
    journal = Journal(step)
    journal.extend(tensors["history.loss"])
    journal.exams += [Exam(int(at), loss, accuracy) for at, loss, accuracy in tensors["history.held_out"].tolist()]
    return Checkpoint(
        settings, schedule, symbols, str(facts["data_sha256"]), State(step, *flats), journal.history(), shown
    )


def _schedule(segments: list[dict[str, object]]) -> Schedule:
    schedule = Schedule(())
    for given in segments:
        first = int(str(given["first_step"]))
        last, lr = OPTIONS["steps"].parse(given["last_step"]), OPTIONS["lr"].parse(given["lr"])
        earlier = schedule.segments[-1:]
        if first >= last or not (earlier[0].first_step < first <= earlier[0].last_step if earlier else first == 0):
            raise ValueError("its schedule is out of order")
        document = schedule.document(first) if earlier else 0
        segment = Segment(first, last, lr, OPTIONS["batch_size"].parse(given["batch_size"]), document)
        schedule = Schedule((*schedule.segments, segment))
    if not segments:
        raise ValueError("its schedule is empty")
    return schedule
