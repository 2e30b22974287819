"""How functions are compiled."""

import functools
import hashlib
from collections.abc import Callable
from typing import Any, TypeVar, cast

import llvmlite.binding
import numba
import numba.extending
import numpy as np
from numba.core import codegen, compiler
from numba.core.ccallback import CFunc

from . import cache

Function = TypeVar("Function", bound=Callable[..., Any])

# No fast-math flag that assumes finite numbers: a diverged run must show as NaN or infinity.
OPTIONS = {"error_model": "numpy", "fastmath": {"contract"}, "_nrt": False}
numba.config.LOOP_VECTORIZE = False  # the loops are short, and already in vectors where it pays
llvmlite.binding.set_option("", "-unroll-runtime=false")


class _ForLinking(codegen.JITCodeLibrary):  # type: ignore[misc]
    """A library that is only linked.

    Numba would optimise each kernel and make machine code of it, and then do both again in each caller.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _KernelCompiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _ForLinking(self.state.targetctx.codegen(), function.__name__)
        self.state.flags.no_compile = True
        compiled = super().compile_extra(function)
        key = [].clear  # in place of an entry point: it is never called, but must be a built-in function of its own
        self.state.targetctx.insert_user_function(key, compiled.fndesc, [compiled.library])
        return compiled._replace(entry_point=key)


def kernel(function: Function) -> Function:
    """Compile a function that only other compiled functions call."""
    return cast(Function, numba.extending.register_jitable(**OPTIONS, pipeline_class=_KernelCompiler)(function))


def inline(function: Function) -> Function:
    """Compile a kernel that is small enough to be pasted into its callers."""
    return cast(
        Function,
        numba.extending.register_jitable(**OPTIONS, pipeline_class=_KernelCompiler, forceinline=True)(function),
    )


def entry(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, and allocates nothing."""
    dispatcher = numba.njit(nogil=True, **OPTIONS)(function)
    dispatcher._cache = cache.Cache(function)
    return cast(Function, dispatcher)


@functools.cache
def routine(function: Callable[..., None], signature: Any, source: str | None = None) -> Any:
    """Compile a large function on its own, to be called by `.address`. Numba would optimise it anew in each caller."""
    compiled = CFunc(function, (signature.args, signature.return_type), locals={}, options=dict(OPTIONS))
    compiled._cache = cache.Cache(function, source)
    compiled.compile()
    return compiled


def routine_of(source: str, scope: dict[str, Any], signature: Any) -> Any:
    """Compile as `routine` does the function `generated`, from source that this package has written."""
    scope = dict(scope)
    exec(source, scope)
    function = scope["generated"]
    # Machine code is linked by name, so two functions from the cache must not share one.
    function.__qualname__ = f"generated_{hashlib.sha256(source.encode()).hexdigest()[:16]}"
    return routine(function, signature, source)


def pointer_to(dtype: Any) -> Any:
    return numba.types.CPointer(numba.from_dtype(np.dtype(dtype)))


def signature_of(*arguments: Any) -> Any:
    """Describe a routine that returns nothing. Its arguments are pointers, `int` or `float`."""
    kinds = {int: numba.types.int64, float: numba.types.float64}
    return numba.types.none(*(kinds.get(argument, argument) for argument in arguments))


def is_compiled() -> bool:
    return cache.is_filled()
