"""Notice the random numbers that a model draws while it is recorded. They would be the same for every document.

This changes `random` and `numpy.random` for good, so it is only for the process in which a user's model runs.
"""

import contextlib
import functools
import pickle
import random
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ...engine.graph import RecordingError
from ...engine.value import recorder

FROZEN = (
    "a random number that is drawn while losses runs would be drawn only once, and stay the same for every document "
    "and step; for a fixed one, draw it at the top level of the file"
)
SOURCES_OF_RANDOM = ("random", "getrandbits", "gauss", "randbytes")  # every other method calls one of these
NOT_DRAWS = ("seed", "get_state", "set_state", "bit_generator", "spawn")


def seed() -> None:
    """Make what a file draws at its top level the same each time, or no run could resume."""
    random.seed(0)
    np.random.seed(0)


@functools.cache
def refuse_draws() -> None:
    """Make the generators of Python and NumPy raise while a graph is recorded. Call it before the model's imports."""
    for kind in (random.Random, random.SystemRandom):
        for name in SOURCES_OF_RANDOM:
            setattr(kind, name, _guarded(getattr(kind, name)))
    for name in SOURCES_OF_RANDOM:  # the module's functions were bound before that
        setattr(random, name, _guarded(getattr(random, name)))
    for name in _draws_of(np.random.RandomState):
        if hasattr(np.random, name):
            setattr(np.random, name, _guarded(getattr(np.random, name)))
    generator = _guarded_subclass(np.random.Generator)
    default_rng = np.random.default_rng
    replacements = {
        "Generator": generator,
        "RandomState": _guarded_subclass(np.random.RandomState),
        "default_rng": lambda seed=None: generator(default_rng(seed).bit_generator),
    }
    vars(np.random).update(replacements)


@contextlib.contextmanager
def noticing_draws(on_draw: Callable[[], object]) -> Iterator[None]:
    """Call `on_draw` at the end if another library has drawn from a shared generator, as SciPy and PyTorch do."""
    before = _shared_states()
    yield
    if _shared_states() != before:
        on_draw()


def _shared_states() -> list[bytes]:
    states = [pickle.dumps(np.random.get_state())]
    if torch := sys.modules.get("torch"):
        states.append(bytes(torch.get_rng_state()))
    return states


def _guarded(draw: Callable[..., Any]) -> Callable[..., Any]:
    def guarded(*arguments: Any, **keywords: Any) -> Any:
        if recorder.get():
            raise RecordingError(FROZEN)
        return draw(*arguments, **keywords)

    return guarded


def _guarded_subclass(kind: type) -> type:
    """Make a subclass whose draws are guarded, since NumPy's compiled classes cannot be changed in place."""
    return type(kind.__name__, (kind,), {name: _guarded(getattr(kind, name)) for name in _draws_of(kind)})


def _draws_of(kind: type) -> list[str]:
    return [name for name in dir(kind) if not name.startswith("_") and name not in NOT_DRAWS]
