"""How functions are compiled, and where the machine code is kept between starts."""

import contextlib
import functools
import hashlib
import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite.binding
import numba
import numba.extending

from .. import folders

Function = TypeVar("Function", bound=Callable[..., Any])

# No fast-math flag that assumes finite numbers: a diverged run must show as NaN or infinity.
OPTIONS = {"error_model": "numpy", "fastmath": {"contract"}, "_nrt": False}
numba.config.LOOP_VECTORIZE = False  # the loops are short, and already in vectors where it pays
llvmlite.binding.set_option("", "-unroll-runtime=false")


def kernel(function: Function) -> Function:
    """A compiled function that only other compiled functions call."""
    return cast(Function, numba.extending.register_jitable(**OPTIONS)(function))


def inline(function: Function) -> Function:
    """A kernel that is small enough to be pasted into its callers."""
    return cast(Function, numba.extending.register_jitable(**OPTIONS, forceinline=True)(function))


def entry(function: Function) -> Function:
    """A compiled function that Python calls. It releases the GIL, and allocates nothing."""
    dispatchers = functools.cache(lambda cache: numba.njit(nogil=True, cache=cache, **OPTIONS)(function))
    return cast(Function, lambda *arguments: _with_cache(lambda cache: dispatchers(cache)(*arguments)))


@functools.cache
def routine(function: Callable[..., None], signature: Any) -> Any:
    """Compile a large function on its own, to be called by `.address`. Numba would optimise it anew in each caller."""
    return _with_cache(lambda cache: numba.cfunc(signature, cache=cache, **OPTIONS)(function))


def is_compiled() -> bool:
    return bool(_with_cache(lambda cache: cache and any(_cache_folder().glob("*/*.nbi"))))


_cache_works = True


def _with_cache(attempt: Callable[[bool], Any]) -> Any:
    global _cache_works
    if _cache_works:
        try:
            numba.config.CACHE_DIR = str(_cache_folder())
            return attempt(True)
        except Exception:  # kernels raise nothing, so the cache is damaged or cannot be written
            with contextlib.suppress(OSError):
                shutil.rmtree(_cache_folder())
            _cache_works = False
    return attempt(False)


@functools.cache
def _cache_folder() -> Path:
    """Named by all compiled sources, because Numba itself misses changes to a function in another file.

    What else makes Numba compile again is in the name too, so that `is_compiled` can tell beforehand.
    """
    package, digest = Path(__file__).parent.parent, hashlib.sha256(f"{numba.__version__} {sys.version}".encode())
    for path in sorted([*package.glob("engine/*.py"), *package.glob("model/*.py")]):
        if b"engine.jit" in (source := path.read_bytes()) or path.parent.name == "engine":
            digest.update(os.fsencode(f"{path} {path.stat().st_mtime}") + source)
    folder = folders.cache() / "compiled" / digest.hexdigest()[:16]
    folder.mkdir(parents=True, exist_ok=True)  # if this fails, Numba must not fall back on the package's folder
    return folder
