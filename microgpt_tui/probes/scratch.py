"""A network of the calling thread's own, to run a snapshot's weights in."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING

from ..model.recording.labels import PartsOff
from ..training.snapshot import Snapshot

if TYPE_CHECKING:
    from ..model.runtime.network import Network

ALL_ON: PartsOff = frozenset()
_local = threading.local()


def scratch_network(snapshot: Snapshot, off: PartsOff = ALL_ON) -> Network:
    """Load a snapshot's weights into this thread's network, which is valid until the thread asks for it again."""
    network: Network | None = getattr(_local, "network", None)
    if (
        network is None
        or network.recording is not snapshot.setup.recording
        or network.weights.dtype != snapshot.state.weights.dtype
    ):
        network = snapshot.setup.network()
        _local.network = network
    network.weights[:] = snapshot.state.weights
    network.switch_off(off)
    return network


def release_scratch_network() -> None:
    """Free this thread's network, and with it the model that it was made for."""
    _local.network = None
