"""States along a long run, kept on disk, so that another process can look back without training it all again.

They only spare a replay, so any may be dropped. A name holds the step, a hash of what led there, and a checksum.
"""

import contextlib
import io
import shutil
import zlib
from collections.abc import Container
from pathlib import Path

import numpy as np

from .. import files, folders
from ..errors import UserError
from ..training.schedule import Schedule
from ..training.setup import RunSetup
from ..training.snapshot import Snapshot, State
from . import identity
from .saves import private_folder

STATES = "states"
PER_RUN = 20
RUN_BYTES = 500_000_000
ALL_BYTES = 2_000_000_000


def steps_to_store(schedule: Schedule, state: State) -> list[int]:
    count = min(PER_RUN, RUN_BYTES // state.bytes + 1)
    return sorted({schedule.steps * i // count for i in range(1, count)} - {0})


class Writer:
    """The writer of one run's states, which makes room for them all before the first."""

    def __init__(self) -> None:
        self._has_made_room = False

    def store(self, snapshot: Snapshot) -> None:
        if not self._has_made_room:
            _make_room(min(RUN_BYTES, PER_RUN * snapshot.state.bytes))
            self._has_made_room = True
        _store(snapshot)


def _store(snapshot: Snapshot) -> None:
    content = io.BytesIO()
    stacked = np.vstack([snapshot.state.weights, snapshot.state.optimizer])
    np.save(content, stacked)
    with contextlib.suppress(UserError, OSError):
        private_folder(STATES)
        folder = _folder(snapshot.setup)
        folder.mkdir(exist_ok=True)
        name = f"{_stem(snapshot, snapshot.step)}-{zlib.crc32(stacked.data)}.npy"
        files.write_whole(folder / name, content.getvalue(), private=True, durable=False)


def _make_room(n_bytes: int) -> None:
    """Remove the oldest states of all runs until `n_bytes` more fit."""
    with contextlib.suppress(OSError):
        stored = {path: path.stat() for path in (folders.state() / STATES).glob("*/*.npy")}
        total = n_bytes + sum(status.st_size for status in stored.values())
        for path in sorted(stored, key=lambda path: stored[path].st_mtime):
            if total > ALL_BYTES:
                path.unlink()
                total -= stored[path].st_size


def load(snapshot: Snapshot, known_steps: Container[int] = ()) -> list[State]:
    """Load the stored states that lead to this snapshot. They are mapped, so they take no memory of their own."""
    shape = (1 + len(snapshot.state.optimizer), len(snapshot.state.weights))
    states = []
    for path in _folder(snapshot.setup).glob("*.npy"):
        with contextlib.suppress(OSError, ValueError, EOFError):
            stem, _, checksum = path.stem.rpartition("-")
            step = int(stem.partition("-")[0])
            if 0 < step < snapshot.step and step not in known_steps and stem == _stem(snapshot, step):
                stacked = np.asarray(np.load(path, mmap_mode="r"))
                if stacked.shape == shape and zlib.crc32(stacked.data) == int(checksum):
                    states.append(State(step, stacked[0], stacked[1:]))
    return states


def size_of(name: str) -> int:
    with contextlib.suppress(OSError):
        return sum(path.stat().st_size for path in (folders.state() / STATES / name).glob("*.npy"))
    return 0


def remove(name: str) -> None:
    shutil.rmtree(folders.state() / STATES / name, ignore_errors=True)


def _folder(setup: RunSetup) -> Path:
    return folders.state() / STATES / identity.of_states(setup.settings, setup.corpus.text.sha256)


def _stem(snapshot: Snapshot, step: int) -> str:
    return f"{step}-{identity.of_state(snapshot, step)}"
