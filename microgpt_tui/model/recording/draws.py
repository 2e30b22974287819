"""Turn the random numbers that a model draws while it is recorded into noise, so that they are not fixed in its graph.

This changes `random` and `numpy.random` for good, so it is only for the process in which a user's model runs.
"""

import contextlib
import math
import pickle
import random
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NoReturn, TypeVar

import numpy as np

from ...engine import noise
from ...engine.choices import where
from ...engine.graph import RecordingError
from ...engine.value import Value, recorder, total

T = TypeVar("T")

FROZEN = (
    "this would be drawn only once, and stay the same for every document and step; within losses, draw with dropout "
    "or with random's random, uniform, gauss, randint or choice, and draw fixed numbers at the top level of the file"
)
SEEDED = "a seed would make every document's draws alike; for fixed numbers, draw at the top level of the file"
NOT_DRAWS = ("seed", "get_state", "set_state", "bit_generator", "spawn")


def seed() -> None:
    """Make what a file draws at its top level the same each time, or no run could resume."""
    random.seed(0)
    np.random.seed(0)


def as_noise(work: Callable[[], T]) -> T:
    """Do `work`, while draws within a recording become noise in its graph, or raise where they cannot."""
    _redirect_python()
    _guard_numpy()
    return work()


def _redirect_python() -> None:
    stand_ins: dict[str, Callable[..., Any]] = {
        "random": lambda _: noise.uniform(),  # `uniform` calls this, and `shuffle` and `sample` call `getrandbits`
        "gauss": _normal,
        "normalvariate": _normal,
        "randrange": _whole_number,
        "randint": lambda generator, a, b: _whole_number(generator, a, b + 1),
        "choice": _choice,
        "getrandbits": _refuse,
        "randbytes": _refuse,
        "seed": _seed,
    }
    shared = random.getstate.__self__  # type: ignore[attr-defined]
    for name, stand_in in stand_ins.items():
        for kind in (random.SystemRandom, random.Random):
            setattr(kind, name, _guarded(getattr(kind, name), stand_in))
        setattr(random, name, getattr(shared, name))  # the module's functions were bound before that


def _normal(_: random.Random, mu: float = 0.0, sigma: float = 1.0) -> Value:
    return mu + sigma * noise.normal()


def _whole_number(_: random.Random, start: int, stop: int | None = None, step: int = 1) -> Value:
    numbers = range(start) if stop is None else range(start, stop, step)
    return numbers[0] + numbers.step * math.floor(noise.uniform() * len(numbers))


def _choice(generator: random.Random, seq: Sequence[Any]) -> Value:
    if not all(isinstance(each, Value | int | float) for each in seq):
        raise RecordingError("within losses, random.choice can choose only among numbers")
    index = _whole_number(generator, len(seq))
    return total([where(index == i, each, 0) for i, each in enumerate(seq)])


def _seed(_: random.Random, a: object = None, version: int = 2) -> None:
    if a is not None:
        raise RecordingError(SEEDED)


def _refuse(*_: object, **_keywords: object) -> NoReturn:
    raise RecordingError(FROZEN)


def _guard_numpy() -> None:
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


def _guarded(draw: Callable[..., Any], stand_in: Callable[..., Any] = _refuse) -> Callable[..., Any]:
    def guarded(*arguments: Any, **keywords: Any) -> Any:
        return (stand_in if recorder.get() else draw)(*arguments, **keywords)

    return guarded


def _guarded_subclass(kind: type) -> type:
    """Make a subclass whose draws are guarded, since NumPy's compiled classes cannot be changed in place."""
    return type(kind.__name__, (kind,), {name: _guarded(getattr(kind, name)) for name in _draws_of(kind)})


def _draws_of(kind: type) -> list[str]:
    return [name for name in dir(kind) if not name.startswith("_") and name not in NOT_DRAWS]
