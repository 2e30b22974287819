"""How functions are compiled, and where the machine code is kept between starts."""

import contextlib
import functools
import hashlib
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numba.extending
import platformdirs

Function = TypeVar("Function", bound=Callable[..., Any])

# No fast-math flag that assumes finite numbers: a diverged run must show as NaN or infinity.
OPTIONS = {"error_model": "numpy", "fastmath": {"contract"}, "_nrt": False}
numba.config.LOOP_VECTORIZE = False  # the loops are short, and already in vectors where it pays


def kernel(function: Function) -> Function:
    """A compiled function that only other compiled functions call."""
    return cast(Function, numba.extending.register_jitable(**OPTIONS)(function))


def inline(function: Function) -> Function:
    """A kernel that is small enough to be pasted into its callers."""
    return cast(Function, numba.extending.register_jitable(**OPTIONS, forceinline=True)(function))


def entry(function: Function) -> Function:
    """A compiled function that Python calls. It releases the GIL, and allocates nothing."""
    compiled = numba.njit(nogil=True, no_cfunc_wrapper=True, **OPTIONS)
    try:
        folder = _cache_folder()
        folder.mkdir(parents=True, exist_ok=True)
        numba.config.CACHE_DIR = str(folder)
        dispatcher = numba.njit(nogil=True, no_cfunc_wrapper=True, cache=True, **OPTIONS)(function)
    except (OSError, RuntimeError):  # nowhere to write
        return cast(Function, compiled(function))

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal dispatcher
        try:
            return dispatcher(*arguments)
        except Exception:  # kernels raise nothing, so the cache is damaged or the disk is full
            shutil.rmtree(folder, ignore_errors=True)
            dispatcher = compiled(function)
            return dispatcher(*arguments)

    return cast(Function, call)


@functools.cache
def _cache_folder() -> Path:
    """Named by all compiled sources, because Numba itself misses changes to a function in another file."""
    digest = hashlib.sha256()
    package = Path(__file__).parent.parent
    for source in sorted([*package.glob("engine/*.py"), *package.glob("model/*.py")]):
        with contextlib.suppress(OSError):
            text = source.read_bytes()
            if b"@kernel" in text or b"@inline" in text or b"@entry" in text or source.parent.name == "engine":
                digest.update(text)
    return platformdirs.user_cache_path("microgpt-tui") / "compiled" / digest.hexdigest()[:16]
