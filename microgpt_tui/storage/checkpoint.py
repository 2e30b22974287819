"""A run as one safetensors file. docs/checkpoints.md describes the format."""

from __future__ import annotations

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from ..api import Shape
from ..arrays import DTYPES, Floats
from ..data.overlap import Overlap
from ..errors import UserError
from ..files import write_whole
from ..model.optimizers import OWN
from ..model.recording.layout import WeightLayout
from ..model.recording.training_rules import Optimizer, built_in_optimizer
from ..model.runtime.fingerprint import MAX_TOKENS, Fingerprint, outputs_at
from ..settings.settings import Choices, Settings, checked
from ..training.best import best_weights
from ..training.history import Evaluation, ParentLoss, best_of
from ..training.parent import Ancestor, Parent
from ..training.schedule import FORKABLE, Schedule, Segment
from ..training.snapshot import Best, Snapshot, State
from .rule_fingerprints import RATES, UPDATE, rule_fingerprints

FORMAT = "microgpt-tui"
VERSION = 3
BEST = "best."
OUTPUTS = "model.outputs"
PARENT = "model.parent."
PARENT_LOSS = "history.parent_loss"
OVERLAP = "history.overlap."
HASHES = ("parent_sha256", "script_sha256")  # settings that no flag gives
NOT_STATE = ("history.", "model.", BEST)

# Version 1 says nothing of its model, which was the original. This is what that computes.
VERSION_1_FINGERPRINT = Fingerprint(
    Shape(vocab_size=5, n_layer=2, n_embd=4, n_head=2, block_size=3),
    np.array([[0.901323688829, 0.82524795571], [1.976740081067, -0.737607090472], [2.327508722935, -2.571608072872]]),
)


@dataclass(frozen=True, eq=False)
class Checkpoint:
    settings: Settings
    schedule: Schedule
    symbols: str
    data_sha256: str
    model_source: str | None  # for people to read; it never runs. Version 1 has none
    fingerprint: Fingerprint
    outputs: Floats | None  # what the model computes from the saved weights. Versions 1 and 2 have none
    rule_fingerprints: dict[str, Floats]  # of the model's own optimiser and schedule, if it has them
    optimizer_arrays: tuple[str, ...]  # how the names of the optimiser's tensors begin
    state_tensors: dict[str, Floats]  # the weights and the optimiser's state, by name
    best_tensors: dict[str, Floats]  # the weights at the best evaluation, by name; none if they were not at hand
    losses: Floats
    totals: Floats | None  # as in `History`. Version 1 has none
    evaluations: tuple[Evaluation, ...]
    shown_step: int  # where the dashboard stood, if it had been wound back
    parent: Parent | None = None  # of a fine-tuned run
    parent_losses: tuple[ParentLoss, ...] = ()

    @classmethod
    def of(cls, snapshot: Snapshot, shown_step: int | None = None) -> Checkpoint:
        setup = snapshot.setup
        state = snapshot.state
        history = snapshot.history.until(state.step)
        state_tensors = {}
        for prefix, flat in zip(("", *_arrays_of(setup.optimizer)), (state.weights, *state.optimizer)):
            for name, matrix in setup.layout.matrices(flat).items():
                state_tensors[prefix + name] = matrix
        best = best_weights(snapshot)
        return cls(
            settings=setup.settings,
            schedule=snapshot.schedule,
            symbols=setup.corpus.text.symbols,
            data_sha256=setup.corpus.text.sha256,
            model_source=setup.model.source,
            fingerprint=setup.fingerprint,
            outputs=outputs_at(setup.recording, state.weights),
            rule_fingerprints=rule_fingerprints(setup.recording, snapshot.schedule),
            optimizer_arrays=_arrays_of(setup.optimizer),
            state_tensors=state_tensors,
            best_tensors=setup.layout.matrices(best.weights) if best else {},
            losses=history.losses,
            totals=history.totals,
            evaluations=history.evaluations,
            shown_step=state.step if shown_step is None else min(state.step, shown_step),
            parent=setup.parent,
            parent_losses=history.parent_losses,
        )

    @property
    def step(self) -> int:
        return len(self.losses)

    @property
    def shape(self) -> Shape:
        return self.settings.shape(self.symbols)

    @property
    def matrices(self) -> dict[str, Floats]:
        """Return the weights by name, without the optimiser's state."""
        return {name: each for name, each in self.state_tensors.items() if not name.startswith(self.optimizer_arrays)}

    def state(self, layout: WeightLayout) -> State | None:
        """Return the saved state, or None if its matrices are not those of `layout`."""
        flats = _flattened(self.state_tensors, ["", *self.optimizer_arrays], layout)
        return None if flats is None else State(self.step, weights=flats[0], optimizer=flats[1:])

    def best(self, layout: WeightLayout) -> Best | None:
        evaluation = best_of(self.evaluations)
        if evaluation is None:
            return None
        if evaluation.step == self.step:
            state = self.state(layout)
            return Best(self.step, state.weights) if state else None
        flats = _flattened(self.best_tensors, [""], layout)
        return None if flats is None else Best(evaluation.step, flats[0])

    def leads_to(self, later: Checkpoint) -> bool:
        """Tell whether `later` is this very run, at this step or a later one. Only the losses can show that."""
        return (
            self.settings.recipe() == later.settings.recipe()
            and self.schedule == later.schedule
            and self.data_sha256 == later.data_sha256
            and _overlap_edges(self) == _overlap_edges(later)
            and np.array_equal(self.losses, later.losses[: self.step])
        )

    def write(self, path: Path, private: bool = False) -> None:
        assert self.totals is not None, "a checkpoint of version 1 is written anew from its run"
        tensors = self.state_tensors | {BEST + name: matrix for name, matrix in self.best_tensors.items()}
        tensors |= {
            "history.loss": self.losses,
            "history.token_totals": self.totals,
            "history.held_out": np.array(self.evaluations, np.float64).reshape(-1, len(Evaluation._fields)),
            "model.fingerprint": self.fingerprint.values,
        }
        tensors |= self.rule_fingerprints
        if self.outputs is not None:
            tensors[OUTPUTS] = self.outputs
        facts = {
            "version": VERSION,
            "step": self.step,
            "shown_step": self.shown_step,
            "settings": asdict(self.settings),
            "schedule": [segment._asdict() for segment in self.schedule.segments],
            "optimizer_arrays": self.optimizer_arrays,
            "vocabulary": list(self.symbols),
            "data_sha256": self.data_sha256,
            "model_source": self.model_source,
        }
        if self.parent:
            tensors |= _tensors_of(self.parent)
            tensors[PARENT_LOSS] = np.array(self.parent_losses, np.float64).reshape(-1, len(ParentLoss._fields))
            facts |= _facts_of(self.parent)
        metadata = {"format": FORMAT} | {key: json.dumps(value) for key, value in facts.items()}
        metadata["checksum"] = _checksum(metadata, tensors)
        write_whole(path, safetensors.numpy.save(tensors, metadata), private)


def _overlap_edges(saved: Checkpoint) -> list[int]:
    return saved.parent.overlap.edges.tolist() if saved.parent else []


def _tensors_of(parent: Parent) -> dict[str, Floats]:
    tensors = {PARENT + name: matrix for name, matrix in parent.matrices.items()}
    overlaps = [parent.overlap, *(ancestor.overlap for ancestor in parent.lineage)]
    return tensors | {f"{OVERLAP}{i}": overlap.edges.astype(np.float64) for i, overlap in enumerate(overlaps)}


def _facts_of(parent: Parent) -> dict[str, object]:
    lineage = [
        {
            "settings": asdict(ancestor.settings),
            "vocabulary": list(ancestor.symbols),
            "data_sha256": ancestor.data_sha256,
            "was_checked": generation not in parent.unchecked,
        }
        for generation, ancestor in enumerate(parent.lineage)
    ]
    return {"lineage": lineage}


def _flattened(tensors: dict[str, Floats], prefixes: list[str], layout: WeightLayout) -> Floats | None:
    """Join the tensors as [prefix, weight], or return None if they are not those of `layout`."""
    needed = {prefix + name: size for prefix in prefixes for name, size in layout.sizes.items()}
    if needed != {name: tensor.shape for name, tensor in tensors.items()}:
        return None
    flats = np.empty((len(prefixes), layout.size), next(iter(tensors.values())).dtype)
    for prefix, flat in zip(prefixes, flats):
        for name, matrix in layout.matrices(flat).items():
            matrix[:] = tensors[prefix + name]
    return flats


def _arrays_of(optimizer: Optimizer) -> tuple[str, ...]:
    return tuple(f"{optimizer.name}.{array.name}." for array in optimizer.state)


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
        try:
            return _parse(metadata, tensors)
        except UserError as error:  # about a setting
            raise ValueError(error) from None
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror or error}") from None
    except safetensors.SafetensorError:
        raise UserError(f"{path} is not a checkpoint, or is cut off") from None
    except KeyError as error:
        raise UserError(f"{path} is damaged: it lacks {error}") from None
    except RecursionError:
        raise UserError(f"{path} is damaged: its metadata is nested too deeply") from None
    except (TypeError, ValueError, AttributeError, OverflowError) as error:
        raise UserError(f"{path} is damaged: {error}") from None


def _checksum(metadata: dict[str, str], tensors: dict[str, Floats]) -> str:
    digest = hashlib.sha256(json.dumps(metadata, sort_keys=True).encode())
    for name in sorted(tensors):
        digest.update(tensors[name].tobytes())
    return digest.hexdigest()


def _parse(metadata: dict[str, str], tensors: dict[str, Floats]) -> Checkpoint:
    """Build a checkpoint, and check everything that the compiled loops rely on, because they check nothing."""
    facts = {key: json.loads(value) for key, value in metadata.items() if key != "format"}
    symbols = _symbols(facts["vocabulary"])
    settings = _settings(facts["settings"], symbols)
    parent = _parent(facts["lineage"], tensors, symbols) if settings.parent_sha256 else None
    for name, tensor in tensors.items():
        precision = 64 if name.startswith(("history.", "model.")) else settings.precision
        if parent and name.startswith(PARENT):
            precision = parent.settings.precision
        if tensor.dtype != DTYPES[precision]:
            raise ValueError(f"its {name} is not float{precision}")
    schedule = _schedule(facts["schedule"], settings.warmup, curve=OWN if RATES in tensors else settings.schedule)
    optimizer_arrays = facts.get("optimizer_arrays", _arrays_of(built_in_optimizer(settings.optimizer)))
    step = int(facts["step"])
    shown_step = int(facts["shown_step"])
    if not 0 <= shown_step <= step <= schedule.steps:
        raise ValueError("its step does not fit its schedule")
    if facts["version"] == 1:
        model_source = None
        fingerprint = VERSION_1_FINGERPRINT
        totals = None
        n_figures = 3
    else:
        model_source = str(facts["model_source"])
        model_source.encode()  # refuses half of a surrogate pair
        values = _tensor(tensors, "model.fingerprint", settings.block_size, 2)
        fingerprint = Fingerprint(settings.shape(symbols), values)
        totals = _tensor(tensors, "history.token_totals", step + 1, 2)
        n_figures = len(Evaluation._fields)
    held_out = _tensor(tensors, "history.held_out", len(tensors["history.held_out"]), n_figures)
    return Checkpoint(
        settings=settings,
        schedule=schedule,
        symbols=symbols,
        data_sha256=str(facts["data_sha256"]),
        model_source=model_source,
        fingerprint=fingerprint,
        outputs=_outputs(tensors, settings.block_size),
        rule_fingerprints={name: tensors[name] for name in (UPDATE, RATES) if name in tensors},
        optimizer_arrays=tuple(map(str, optimizer_arrays)),
        state_tensors={name: tensor for name, tensor in tensors.items() if not name.startswith(NOT_STATE)},
        best_tensors={name.removeprefix(BEST): tensor for name, tensor in tensors.items() if name.startswith(BEST)},
        losses=_tensor(tensors, "history.loss", step),
        totals=totals,
        evaluations=tuple(Evaluation(int(at), *figures) for at, *figures in held_out.tolist()),
        shown_step=shown_step,
        parent=parent,
        parent_losses=tuple(ParentLoss(int(at), float(loss)) for at, loss in tensors[PARENT_LOSS]) if parent else (),
    )


def _parent(records: list[dict[str, Any]], tensors: dict[str, Floats], symbols: str) -> Parent:
    lineage = []
    for generation, record in enumerate(records, start=1):
        known = _symbols(record["vocabulary"])
        if not set(known) <= set(symbols):
            raise ValueError("its vocabulary lacks letters of its parent")
        settings = _settings(record["settings"], known)
        lineage.append(Ancestor(settings, known, str(record["data_sha256"]), _overlap(tensors, generation)))
    matrices = {name.removeprefix(PARENT): tensor for name, tensor in tensors.items() if name.startswith(PARENT)}
    if not (lineage and matrices) or any(matrix.ndim != 2 for matrix in matrices.values()):
        raise ValueError("it lacks the weights of its parent")
    unchecked = tuple(generation for generation, record in enumerate(records) if not record["was_checked"])
    return Parent(matrices, tuple(lineage), _overlap(tensors, 0), unchecked)


def _overlap(tensors: dict[str, Floats], generation: int) -> Overlap:
    return Overlap(np.array([int(edge) for edge in tensors[f"{OVERLAP}{generation}"].tolist()], np.int64))


def _tensor(tensors: dict[str, Floats], name: str, *shape: int) -> Floats:
    if tensors[name].shape != shape:
        raise ValueError(f"its {name} has the wrong size")
    return tensors[name]


def _outputs(tensors: dict[str, Floats], block_size: int) -> Floats | None:
    if OUTPUTS not in tensors:
        return None
    n_documents = min(max(1, len(tensors[OUTPUTS])), MAX_TOKENS)
    return _tensor(tensors, OUTPUTS, n_documents, block_size, 2)


def _symbols(vocabulary: list[str]) -> str:
    symbols = "".join(vocabulary)
    if not symbols or list(symbols) != sorted(set(symbols) - {"\n", "\0"}):
        raise ValueError("its vocabulary is not a sorted list of characters")
    symbols.encode()  # refuses half of a surrogate pair
    return symbols


def _settings(given: dict[str, Any], symbols: str) -> Settings:
    split = bool(given.pop("split"))
    is_legacy = bool(given.pop("is_legacy", True))  # versions 1 and 2 do not say
    hashes: Choices = {name: str(text) for name in HASHES if (text := given.pop(name, None))}
    choices = checked({"precision": 64} | given)  # version 1 has no other precision
    settings = Settings(split=split, is_legacy=is_legacy, **hashes | choices)
    settings.check(symbols)
    return settings


def _schedule(segments: list[dict[str, object]], warmup: int, curve: str) -> Schedule:
    if not segments:
        raise ValueError("its schedule is empty")
    schedule = Schedule((), warmup, curve)
    for given in segments:
        first_step = int(str(given["first_step"]))
        choices = checked({name: given[field] for name, field in FORKABLE.items() if field in given})
        choices.setdefault("weight_decay", 0.0)  # version 1 has none
        if schedule.segments:
            earlier = schedule.segments[-1]
            follows = earlier.first_step < first_step <= earlier.last_step
        else:
            follows = first_step == 0
        if not follows or first_step >= choices["steps"]:
            raise ValueError("its schedule is out of order")
        segment = Segment.of(choices, first_step, first_document=schedule.document(first_step) if first_step else 0)
        schedule = Schedule((*schedule.segments, segment), warmup, curve)
    return schedule
